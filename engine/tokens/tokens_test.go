package tokens

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"

	"kinjoin/engine/column"
	"kinjoin/engine/extract"
	"kinjoin/engine/work"
)

func TestMatchesRecordedSparkOutput(t *testing.T) {
	recorded, err := os.ReadFile("testdata/spark.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Text, Pattern   string
		MinLength       int
		Size            int32
		Tokens, Bigrams []string
		Sparse
	}
	if err := json.Unmarshal(recorded, &cases); err != nil || len(cases) == 0 {
		t.Fatal("no cases: ", err)
	}
	var vector Sparse
	for _, expected := range cases {
		pattern, err := extract.Compile(expected.Pattern)
		if err != nil {
			t.Fatal(err)
		}
		tokenizer := Tokenizer{Separator: pattern.NewMatcher(), MinLength: expected.MinLength}
		tokens := tokenizer.Split(expected.Text)
		bigrams, _ := AppendWordGrams(nil, tokens, 2)
		vector.HashTokens(tokens, expected.Size)
		if !slices.Equal(tokens, expected.Tokens) || !slices.Equal(bigrams, expected.Bigrams) ||
			!slices.Equal(vector.Indices, expected.Indices) || !slices.Equal(vector.Values, expected.Values) {
			t.Errorf("got %q, %q, %v; expected %+v", tokens, bigrams, vector, expected)
		}
	}
}

func TestSplitWords(t *testing.T) {
	tokenizer := Tokenizer{MinLength: 1}
	for text, expected := range map[string]string{
		"주문 실패 E42":                   "주문|실패|e42",
		"ERROR가 3건 발생!":               "error|가|3|건|발생",
		"Don't 'quote' __user_id__ x": "don't|quote|user_id|x",
		"コーヒーを飲む हिन्दी Café":         "コーヒー|を|飲|む|हिन्दी|café",
		"a''b ❤️ \u0301":              "a|b",
	} {
		if actual := strings.Join(tokenizer.Split(text), "|"); actual != expected {
			t.Errorf("%q gave %q, expected %q", text, actual, expected)
		}
	}
}

func TestSplitMatchesRegexp(t *testing.T) {
	word := regexp.MustCompile(`[a-zé0-9]+(?:(?:['’]_*|_+)[a-zé0-9]+)*|[가-힣]+(?:(?:['’]_*|_+)[가-힣]+)*`)
	characters := []rune("aZ9éÉ가힣 ,_'’★")
	random := rand.New(rand.NewPCG(3, 3))
	var tokenizer Tokenizer
	for range 20_000 {
		s := make([]rune, random.IntN(10))
		for i := range s {
			s[i] = characters[random.IntN(len(characters))]
		}
		if actual, expected := tokenizer.Split(string(s)), word.FindAllString(strings.ToLower(string(s)), -1); !slices.Equal(actual, expected) {
			t.Fatalf("%q gave %q, expected %q", string(s), actual, expected)
		}
	}
}

func TestStopwordsAreCaseInsensitive(t *testing.T) {
	characters := []rune("aAeEkK\u212aİéÉ\u0301가\u1100\u1161")
	random := rand.New(rand.NewPCG(4, 4))
	words := make([]string, 30_000)
	for i := range words {
		for range random.IntN(6) {
			words[i] += string(characters[random.IntN(len(characters))])
		}
	}
	lower := func(word string) string { return cases.Lower(language.Und).String(norm.NFC.String(word)) }
	stopwords, listed := NewStopwords(words[:1000]), map[string]bool{}
	for _, word := range words[:1000] {
		listed[lower(word)] = true
	}
	for _, word := range words {
		if actual := stopwords.MayHave(computeTail(word)) == 1 && stopwords.Has(word, computeTail(word)); actual != listed[lower(word)] {
			t.Fatalf("Has(%+q) = %t, expected %t", word, actual, !actual)
		}
	}
}

func TestWord2VecClustersTopicsAndIgnoresRowOrder(t *testing.T) {
	topics := [][]string{{"cat", "dog", "fur", "paw"}, {"서버", "오류", "로그", "배포"}, {"red", "blue", "green", "pink"}}
	random := rand.New(rand.NewPCG(1, 1))
	documents := []string{"", "rare"}
	for i := range 600 {
		topic := topics[i%len(topics)]
		random.Shuffle(len(topic), func(a, b int) { topic[a], topic[b] = topic[b], topic[a] })
		documents = append(documents, string(AppendDocument(nil, topic[:3])))
	}
	train := func(seed uint64) *WordVectors {
		options := Word2VecOptions{Dimensions: 18, Window: 5, MinCount: 2, Epochs: 5, Seed: seed}
		vectors, err := Word2Vec(work.NewRun(t.Context(), work.Limits{}), column.FromStrings(documents...), options)
		if err != nil {
			t.Fatal(err)
		}
		return vectors
	}
	vectors := train(1)
	slices.Reverse(documents)
	if len(vectors.Terms) != 12 {
		t.Fatalf("got the terms %v, expected 12", vectors.Terms)
	}
	if reversed := train(1); !slices.Equal(reversed.weights, vectors.weights) {
		t.Fatalf("reversed rows gave the weights %v, expected %v", reversed.weights, vectors.weights)
	}
	if slices.Equal(train(2).weights, vectors.weights) {
		t.Fatalf("seeds 1 and 2 both gave the weights %v, expected different ones", vectors.weights)
	}
	topicOf := func(term Term) int {
		return slices.IndexFunc(topics, func(topic []string) bool { return slices.Contains(topic, term.Word) })
	}
	for i, a := range vectors.Terms {
		for j, b := range vectors.Terms {
			x, y := vectors.Vector(i), vectors.Vector(j)
			cosine := float64(dotProduct(x, y)) / math.Sqrt(float64(dotProduct(x, x)*dotProduct(y, y)))
			if (cosine > 0.7) != (topicOf(a) == topicOf(b)) {
				t.Errorf("%s and %s have cosine %.2f, expected above 0.7 only within a topic", a.Word, b.Word, cosine)
			}
		}
	}
}

func dotProduct(a, b []float32) (sum float32) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

func TestSGDKernelsMatchPortableImplementations(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 2000 {
		length := lanes * (1 + random.IntN(5))
		actual := make([]float32, 10*length) // The first vector is the word, and the others are contexts.
		for i := range actual {
			actual[i] = float32(random.NormFloat64())
		}
		var offsets [targetCount]int
		for i := range offsets {
			offsets[i] = length * (1 + random.IntN(9))
		}
		expected := slices.Clone(actual)
		var actualDots, expectedDots [lanes]float32
		computeDots(actual[:length], actual, &offsets, &actualDots)
		computeDotsPortable(expected[:length], expected, &offsets, &expectedDots)
		applyGradients(actual[:length], actual, &offsets, &actualDots)
		applyGradientsPortable(expected[:length], expected, &offsets, &expectedDots)
		if !slices.Equal(actualDots[:targetCount], expectedDots[:targetCount]) || !slices.Equal(actual, expected) {
			t.Fatalf("got %v and %v, expected %v and %v", actualDots, actual, expectedDots, expected)
		}
	}
}

func TestAppendLowerMatchesUnicodeCaseMapping(t *testing.T) {
	check := func(s string) {
		expected := cases.Lower(language.Und).String(norm.NFC.String(s))
		if actual := string(appendLower([]byte("x"), s)); actual != "x"+expected || isLower(s) && s != expected {
			t.Fatalf("%+q gave %+q, expected %+q; isLower is %v", s, actual[1:], expected, isLower(s))
		}
	}
	for r := range rune(0x20000) {
		check("A" + string(r))
	}
	characters, random := []rune("@AZ[`az{ É가ЖΣσİ\u0301\u1100\u1161\u11a8\u212a"), rand.New(rand.NewPCG(4, 4))
	for range 20_000 {
		s, alphabetSize := make([]rune, random.IntN(30)), 1+random.IntN(len(characters))
		for i := range s {
			s[i] = characters[random.IntN(alphabetSize)]
		}
		check(string(s))
	}
}

func BenchmarkWords(b *testing.B) {
	for language, s := range map[string]string{"en": "Margaret O'Neil, 1204 North Main Street", "ko": "김철수, 서울특별시 강남구 테헤란로 12-3"} {
		b.Run(language, func(b *testing.B) {
			var tokenizer Tokenizer
			for b.Loop() {
				tokenizer.Split(s)
			}
		})
	}
}
