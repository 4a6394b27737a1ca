package field

import (
	"slices"
	"strings"

	"kinjoin/engine/column"
	"kinjoin/engine/distance"
	"kinjoin/engine/text"
	"kinjoin/engine/view"
)

// Config is everything that determines the comparison levels of a field.
type Config struct {
	Type  *Type
	Scope Scope
	// IsTokenized is true if the caller also compares the field by weighted tokens. The
	// comparator then reports typos and conflicts only, and leaves shared words to the caller.
	IsTokenized bool
	Options     Options
	// Originals has each value in its own scripts if Options has Transliterate, and is nil otherwise.
	Originals *column.Strings
}

// IsExactOnly reports whether the field has serial numbers, dates, amounts or choices that tell
// entities apart. A value that is close to another is then simply a different one.
func (c Config) IsExactOnly() bool {
	return c.Scope == ScopeEvent || c.Scope == ScopeAttribute && !c.Type.HasWords
}

func (c Config) hasDocumentNumbers() bool { return c.Scope == ScopeEvent && c.Type == Identifier }

// Levels returns every level that the field can have except Missing, in ascending order.
func (c Config) Levels() []Level {
	levels := []Level{Different, Exact}
	if c.Options.Has(List) {
		levels = append(levels, SharedValue)
	}
	if c.hasDocumentNumbers() {
		levels = append(levels, Contained)
	} else if !c.IsExactOnly() {
		levels = append(levels, c.Type.levels...)
		if c.IsTokenized {
			levels = slices.DeleteFunc(append(levels, similarityLevels...), func(level Level) bool {
				return c.Type.HasWords && (level == Contained || level == OneEdit)
			})
		} else if c.Type.HasWords {
			levels = append(levels, Swapped)
		}
	}
	if c.Options.Has(KoreanNotations) && c.Type == Address {
		levels = append(levels, OtherNotation)
	}
	if c.Options.Has(Transliterate) && c.Type.HasWords {
		levels = append(append(levels, Transliteration), wordLevels...)
	}
	slices.Sort(levels)
	return slices.Compact(levels)
}

// A fieldIndex is what a comparator precomputes. It is immutable, and its slices are indexed by value.
type fieldIndex struct {
	Config
	values     *column.Strings
	compare    func(c *Comparator, x, y Cell) Result
	givenNames []givenNameInfo // This is set in a field of given names.
	attributes []attributes    // This is set in a field of free-text names.
	choices    []choices       // This is set in a field of free-text or company names.
	locators   []locator       // This is set in a field of Korean addresses.
	scripts    []text.Scripts  // This is set if the field has Originals.
	spellings  []uint32        // This has the hash of each spelling key in a field of given or family names.
	lists      *listIndex

	isCommonFamilyName []bool // This is set in a field of family names.
}

// Comparator compares the values of one field. Use Clone to get one for another goroutine.
type Comparator struct {
	fieldIndex
	elements *Comparator // This compares the elements of lists.

	edits       distance.Scratch
	aligner     text.HangulAligner
	keys        [2][]byte
	words       [2][]string
	allWords    [2][]string
	designators [2][]designator
}

// NewComparator returns a comparator for cells that index values.
func NewComparator(config Config, values *column.Strings) *Comparator {
	c := &Comparator{Config: config, values: values, compare: config.Type.compare}
	if config.Options.Has(List) {
		c.compare = compareLists
		c.lists, c.elements = indexLists(config, values)
		return c
	}
	if config.hasDocumentNumbers() {
		c.compare = compareDocumentNumbers
	} else if config.IsExactOnly() {
		c.compare = compareAsDifferent
	}
	if config.Originals != nil {
		c.scripts = findScriptsOfValues(config.Originals)
	}
	switch {
	case config.Type == GivenName:
		c.givenNames, c.spellings = lookUpGivenNames(values), hashSpellings(values, config.Type)
	case config.Type == FamilyName:
		c.isCommonFamilyName, c.spellings = findCommonFamilyNames(values), hashSpellings(values, config.Type)
	case config.Type == Address && config.Options.Has(KoreanNotations):
		c.locators = findLocators(values, config.Options)
	case config.Type == Text && config.Scope == ScopeName:
		c.attributes, c.choices = parseEach(values, parseAttributes), parseEach(values, parseChoices)
	case config.Type == Company && config.Scope == ScopeName:
		c.choices = parseEach(values, parseChoices)
	}
	return c
}

func parseEach[T any](values *column.Strings, parse func(string) T) []T {
	parsed := make([]T, values.Len())
	for i := range parsed {
		parsed[i] = parse(values.At(i))
	}
	return parsed
}

// Clone returns a comparator that shares only immutable state with c.
func (c *Comparator) Clone() *Comparator {
	clone := &Comparator{fieldIndex: c.fieldIndex}
	if c.elements != nil {
		clone.elements = c.elements.Clone()
	}
	return clone
}

// Compare compares two cells of the field.
func (c *Comparator) Compare(x, y Cell) Result {
	switch {
	case x.Value == 0 || y.Value == 0:
		return MissingResult
	case x.Value == y.Value:
		return ExactResult
	case c.DifferInScript(x, y):
		return c.compareAcrossScripts(x, y)
	}
	return c.compare(c, x, y)
}

// CompareSwapped compares the two values that remain when the others of two fields turn out to be swapped.
func (c *Comparator) CompareSwapped(a, b string) Result {
	if a == b {
		return SwappedResult
	}
	if areNicknames(getNicknameGroups(a), getNicknameGroups(b)) {
		return containedResult
	}
	if result := c.compareSpelling(a, b).Max(compareSharedWords(a, b)); result.Similarity < SwappedResult.Similarity {
		return result
	}
	return SwappedResult
}

func (c *Comparator) getTexts(x, y Cell) (a, b string) {
	return c.values.At(int(x.Value)), c.values.At(int(y.Value))
}

func compareAsDifferent(*Comparator, Cell, Cell) Result { return differentResult }

// Unrelated words reach an edit similarity of minEditSimilarity by chance, and sometimes of sureEditSimilarity.
const minEditSimilarity, sureEditSimilarity = 0.45, 0.6

// countEdits returns the Damerau-Levenshtein distance of a and b and the similarity that it
// implies. The similarity is 0 if chance explains it, and low if chance may.
func (c *Comparator) countEdits(a, b string) (edits int, similarity float32) {
	length := float32(max(len(a), len(b)))
	if float32(min(len(a), len(b))) < minEditSimilarity*length {
		return int(length), 0
	}
	edits = distance.DamerauLevenshtein(&c.edits, view.Bytes(a), view.Bytes(b))
	switch similarity = min(1-float32(edits)/length+1e-6, 0.99); {
	case similarity < minEditSimilarity:
		return edits, 0
	case similarity < sureEditSimilarity:
		return edits, 0.29
	}
	return edits, similarity
}

// wordLevels are the results of compareWords.
var wordLevels = append([]Level{Conflict, Contained, OneEdit}, similarityLevels...)

// compareWords is the comparison for names and free text.
func compareWords(c *Comparator, x, y Cell) Result {
	if c.choices != nil && c.choices[x.Value].conflictsWith(c.choices[y.Value]) && !areEqualExceptForSpaces(c.getTexts(x, y)) ||
		c.attributes != nil && c.attributes[x.Value].conflictsWith(c.attributes[y.Value]) {
		return conflictResult
	}
	if !MayBeSimilar(x.Signature, y.Signature) {
		return differentResult
	}
	a, b := c.getTexts(x, y)
	if c.Scope == ScopeName && c.areVariants(a, b) {
		return conflictResult
	}
	// areVariants has left the unshared words in c.words.
	if c.attributes != nil && len(c.words[0]) == 1 && len(c.words[1]) == 1 && strings.Count(a, " ") > 1 && c.haveReplacedWords(a, b) {
		return Result{OtherWord, 0.29}
	}
	return c.compareWordTexts(a, b)
}

func (c *Comparator) compareWordTexts(a, b string) Result {
	if c.IsTokenized {
		return c.compareTypos(a, b)
	}
	result := c.compareSpelling(a, b)
	if result.Similarity < containedResult.Similarity {
		result = result.Max(compareSharedWords(a, b))
	}
	return result
}

func (c *Comparator) compareSpelling(a, b string) Result {
	edits, similarity := c.countEdits(a, b)
	if edits == 1 && similarity >= 0.7 {
		return Result{OneEdit, similarity}
	}
	return ResultOf(similarity)
}

const (
	maxSpelledWords = 6 // Longer values are compared by their tokens alone.
	lettersPerTypo  = 8 // The words that differ may have one typo, and one more for each run of this length.
)

// compareTypos returns the edit similarity if the words that differ are misspelled, and
// Different if they are other words. Shared words thus cannot hide a replaced one.
func (c *Comparator) compareTypos(a, b string) Result {
	if strings.Count(a, " ") >= maxSpelledWords || strings.Count(b, " ") >= maxSpelledWords {
		return differentResult
	}
	edits, similarity := c.countEdits(a, b)
	if edits > 1 && similarity > 0 {
		onlyA, onlyB := c.findUnsharedWords(a, b)
		countLetters := func(words []string) (count int) {
			for _, word := range words {
				count += len(word) + 1
			}
			return count
		}
		// Names that share no word are transliterations or are spaced differently, unless they are one word.
		hidesOtherWord := countLetters(onlyA) <= len(a) || len(onlyA) == 1 && len(onlyB) == 1
		if hidesOtherWord && !c.Type.hasFreeSpelling && edits > 1+(countLetters(onlyA)+countLetters(onlyB))/(2*lettersPerTypo) {
			return differentResult
		}
	}
	return ResultOf(similarity)
}

// minPrefixLength is the length from which a prefix stands for the whole value.
const minPrefixLength = 3

// compareSharedWords returns Contained if one value has all the words of the other, and
// otherwise a similarity that grows with the letters in the words that they share.
func compareSharedWords(a, b string) Result {
	if len(a) > len(b) {
		a, b = b, a
	}
	shared := 0
	for rest := a; rest != ""; {
		var word string
		if word, rest = text.CutFirstWord(rest); ContainsWords(b, word) {
			shared += len(word) + 1
		}
	}
	if shared == len(a)+1 || len(a) >= minPrefixLength && strings.HasPrefix(b, a) {
		return containedResult
	}
	return ResultOf(ContainmentScale * float32(shared) / float32(len(a)+1))
}

// codeLevels are the results of compareCodes.
var codeLevels = []Level{Similarity10, SeveralEdits, Similarity50, TwoEdits, OneEdit}

// compareCodes is the comparison for values in which every character counts, however long they are.
func compareCodes(c *Comparator, x, y Cell) Result {
	if !mayBeMistyped(x.Signature, y.Signature) {
		return differentResult
	}
	return c.compareCodeTexts(c.getTexts(x, y))
}

func (c *Comparator) compareCodeTexts(a, b string) Result {
	switch edits, similarity := c.countEdits(a, b); {
	case similarity < sureEditSimilarity || edits > 4:
		return ResultOf(min(similarity, 0.29))
	case edits > 2:
		return Result{SeveralEdits, 0.45}
	case similarity < 0.7:
		return ResultOf(similarity)
	case edits == 2:
		return Result{TwoEdits, 0.72}
	default:
		return Result{OneEdit, min(similarity, 0.9)}
	}
}

// findUnsharedWords returns the words that only a has and those that only b has. They are valid until the next call.
func (c *Comparator) findUnsharedWords(a, b string) (onlyA, onlyB []string) {
	for side, rest := range [2]string{a, b} {
		words := c.allWords[side][:0]
		for rest != "" {
			var word string
			word, rest = text.CutFirstWord(rest)
			words = append(words, word)
		}
		c.allWords[side] = words
	}
	for side, words := range c.allWords {
		unshared := c.words[side][:0]
		for _, word := range words {
			if !slices.Contains(c.allWords[1-side], word) {
				unshared = append(unshared, word)
			}
		}
		c.words[side] = unshared
	}
	return c.words[0], c.words[1]
}

// ContainsWords reports whether a normalized value has words, whole and consecutive.
func ContainsWords(value, words string) bool {
	for len(value) >= len(words) && value != "" {
		if value[:len(words)] == words && (len(value) == len(words) || value[len(words)] == ' ') {
			return true
		}
		_, value = text.CutFirstWord(value)
	}
	return false
}
