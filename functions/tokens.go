package functions

import (
	"slices"

	"kinjoin/catalog"
	"kinjoin/catalog/binding"
	"kinjoin/catalog/call"
	"kinjoin/engine/branchless"
	"kinjoin/engine/errcode"
	"kinjoin/engine/scratch"
	"kinjoin/engine/text"
	"kinjoin/engine/tokens"
	"kinjoin/engine/work"
)

// maxGramSize bounds the total size of the grams of a string to a fixed multiple of its size.
const maxGramSize = 100

func init() {
	words := binding.ListOf(binding.Varchar)
	catalog.Register(catalog.Function{
		Name:  "strip_control",
		Topic: topicText,
		Doc: "Removes control characters, ANSI color codes and invisible marks such as a byte-order mark. " +
			"A tab or line break becomes a space.",
		Example: `SELECT kin.strip_control(chr(27) || '[31mERROR' || chr(27) || '[0m' || chr(9) || 'disk full' || chr(0)) AS clean`,
		Params:  []call.Param{{Name: "text"}},
		Kernels: newRewriteKernels(tokens.AppendWithoutControls),
	})
	catalog.Register(catalog.Function{
		Name:  "tokenize",
		Topic: topicText,
		Doc: "Splits a string into a list of lower-case words. A word is a run of letters and digits, with any apostrophe or " +
			"underscore inside it, and ends where the script changes.",
		Example: `SELECT kin.tokenize('ERROR가 발생: E42') AS words, kin.tokenize('A,b;;C', pattern := '[,;]') AS fields`,
		Params: []call.Param{
			{Name: "text"},
			{Name: "pattern", Default: call.Null, Doc: "A regular expression that matches the separators, as in Spark's `RegexTokenizer`. It is applied to the lower-cased string."},
			{Name: "min_length", Default: 1, Doc: "Tokens with fewer characters are dropped."},
		},
		Kernels: []binding.Kernel{{Args: []binding.Type{binding.Varchar, binding.Varchar, binding.BigInt}, Returns: words, ChecksTextSize: true, Run: runTokenize}},
	})
	catalog.Register(catalog.Function{
		Name:    "remove_stopwords",
		Topic:   topicText,
		Doc:     "Removes stop words from a list of tokens, ignoring case.",
		Example: `SELECT kin.remove_stopwords(kin.tokenize('The disk is full')) AS english, kin.remove_stopwords(['a', 'b'], ['A']) AS own`,
		Params: []call.Param{
			{Name: "tokens"},
			{Name: "language", Default: "english", Doc: "`'english'`, `'korean'`, or a list of the words to remove."},
		},
		Kernels: []binding.Kernel{
			{Args: []binding.Type{words, binding.Varchar}, Returns: words, Run: removeLanguageStopwords},
			{Args: []binding.Type{words, words}, Returns: words, Run: removeListedStopwords},
		},
	})
	catalog.Register(catalog.Function{
		Name:  "ngrams",
		Topic: topicText,
		Doc: "Returns the character n-grams of a string, or the token n-grams of a list. Tokens are joined by spaces, as in Spark's " +
			"`NGram`, and a list shorter than `n` has no grams. A string shorter than `n` is a single gram, as in `jaccard`.",
		Example: `SELECT kin.ngrams('김철수', 2) AS characters, kin.ngrams(['disk', 'is', 'full'], 2) AS words`,
		Params:  []call.Param{{Name: "text"}, {Name: "n", Default: 2, Doc: "The length of a gram, from 1 to 100."}},
		Kernels: []binding.Kernel{
			{Args: []binding.Type{binding.Varchar, binding.BigInt}, Returns: words, ChecksTextSize: true, Run: runCharacterGrams},
			{Args: []binding.Type{words, binding.BigInt}, Returns: words, Run: runWordGrams},
		},
	})
}

// tokenLists reads an argument of type VARCHAR[].
type tokenLists struct {
	spans  []binding.Span
	items  *binding.Vector
	tokens []string
	// These are buffers of writeWithoutStopwords.
	indexes, candidates []int
}

func readTokenLists(lists *binding.Vector) *tokenLists {
	spans, items := lists.Lists()
	return &tokenLists{spans: spans, items: items}
}

// getTokens returns the non-NULL tokens in the given row. They are valid until the next call.
func (l *tokenLists) getTokens(row int) []string {
	l.tokens = l.tokens[:0]
	for i, span := 0, l.spans[row]; i < span.Len; i++ {
		if !l.items.IsNull(span.Start + i) {
			l.tokens = append(l.tokens, l.items.Text(span.Start+i))
		}
	}
	return l.tokens
}

func setTextList(out *binding.Output, row int, list []string) {
	items, start := out.SetList(row, len(list))
	for i, token := range list {
		items.SetText(start+i, token)
	}
}

// readBoundedInt returns the given row of arg, the BIGINT argument called name, which must be between minValue and
// maxValue inclusive.
func readBoundedInt(arg *binding.Vector, row int, name string, minValue, maxValue int64) (int, error) {
	value := binding.Values[int64](arg)[row]
	if value < minValue || value > maxValue {
		return 0, errcode.Errorf(errcode.InvalidArgument, "%s must be from %d to %d, not %d", name, minValue, maxValue, value).WithName(name)
	}
	return int(value), nil
}

func runTokenize(in *binding.Batch, out *binding.Output) error {
	var tokenizer tokens.Tokenizer
	return matcherCache.forEachRun(in.Args[1], in.Rows, func(m *matcher, rows []int) (err error) {
		for _, row := range rows {
			if tokenizer.MinLength, err = readBoundedInt(in.Args[2], row, "min_length", 0, 1<<30); err != nil {
				return err
			}
			if tokenizer.Separator = m.Matcher; in.Args[1].IsNull(row) {
				tokenizer.Separator = nil
			}
			words := tokenizer.Split(in.Args[0].TextWithPrefetch(row))
			out.SetSubstrings(row, tokenizer.Text(), words)
		}
		return nil
	})
}

var stopwordCache = newCompiledCache(tokens.LookUpStopwords)

func removeLanguageStopwords(in *binding.Batch, out *binding.Output) error {
	lists := readTokenLists(in.Args[0])
	return stopwordCache.forEachRun(in.Args[1], in.Rows, func(stopwords *tokens.Stopwords, rows []int) error {
		lists.writeWithoutStopwords(out, rows, stopwords)
		return nil
	})
}

func removeListedStopwords(in *binding.Batch, out *binding.Output) error {
	lists, stopwordLists := readTokenLists(in.Args[0]), readTokenLists(in.Args[1])
	for rows := in.Rows; len(rows) > 0; {
		span, listed, count := stopwordLists.spans[rows[0]], slices.Clone(stopwordLists.getTokens(rows[0])), 1
		// Every row of a constant list has the same span.
		for count < len(rows) && (stopwordLists.spans[rows[count]] == span || slices.Equal(stopwordLists.getTokens(rows[count]), listed)) {
			count++
		}
		lists.writeWithoutStopwords(out, rows[:count], tokens.NewStopwords(listed))
		rows = rows[count:]
	}
	return nil
}

// writeWithoutStopwords writes to out the tokens of each of rows that are neither NULL nor in stopwords. Stop words occur at
// unpredictable positions, so only the loop over the candidates branches on a token.
func (l *tokenLists) writeWithoutStopwords(out *binding.Output, rows []int, stopwords *tokens.Stopwords) {
	const removed = -1
	for _, row := range rows {
		span, count, candidateCount := l.spans[row], 0, 0
		indexes, candidates := scratch.Resize(&l.indexes, span.Len), scratch.Resize(&l.candidates, span.Len)
		for index := span.Start; index < span.Start+span.Len; index++ {
			if !l.items.IsNull(index) {
				indexes[count], candidates[candidateCount] = index, count
				count, candidateCount = count+1, candidateCount+stopwords.MayHave(l.items.TextTail(index))
			}
		}
		for _, position := range candidates[:candidateCount] {
			if index := indexes[position]; stopwords.Has(l.items.Text(index), l.items.TextTail(index)) {
				indexes[position] = removed
			}
		}
		keptCount := 0
		for _, index := range indexes[:count] {
			indexes[keptCount] = index
			keptCount += branchless.Int(index != removed)
		}
		items, start := out.SetList(row, keptCount)
		items.CopyTexts(start, l.items, indexes[:keptCount])
	}
}

func runCharacterGrams(in *binding.Batch, out *binding.Output) error {
	return writeGrams(in, out, func(grams []string, row, n int) ([]string, string) {
		composed := text.ToNFC(in.Args[0].TextWithPrefetch(row))
		return tokens.AppendCharacterGrams(grams, composed, n), composed
	})
}

func runWordGrams(in *binding.Batch, out *binding.Output) error {
	lists := readTokenLists(in.Args[0])
	return writeGrams(in, out, func(grams []string, row, n int) ([]string, string) {
		list, joinedSize := lists.getTokens(row), -1
		for _, token := range list {
			joinedSize += 1 + len(token)
		}
		if err := binding.CheckTextSize(joinedSize); err != nil {
			work.Abort(err)
		}
		return tokens.AppendWordGrams(grams, list, n)
	})
}

// writeGrams writes the grams of each row to out. appendGrams also returns the string that the grams are slices of.
func writeGrams(in *binding.Batch, out *binding.Output, appendGrams func(grams []string, row, n int) ([]string, string)) error {
	var grams []string
	var whole string
	for _, row := range in.Rows {
		n, err := readBoundedInt(in.Args[1], row, "n", 1, maxGramSize)
		if err != nil {
			return err
		}
		grams, whole = appendGrams(grams[:0], row, n)
		out.SetSubstrings(row, whole, grams)
	}
	return nil
}
