package tokens

import (
	"fmt"
	"math/bits"
	"strings"
	"sync"

	"kinjoin/engine/branchless"
	"kinjoin/engine/hashtable"
)

// Stopwords is a case-insensitive set of words.
type Stopwords struct {
	words map[string]struct{}
	// shortWords has the words of at most tailBytes bytes, by the key of packShortWord.
	shortWords *hashtable.Map[bool]
	tailFilter [1 << 14 / 64]uint64 // tailFilter has a bit for the hashTail of each word, which avoids most lookups.
}

// tailBytes is the size of the tail of a word: its last bytes as a little-endian integer, with zeros at the low end if it has fewer.
const tailBytes = 3

func computeTail(word string) (tail uint32) {
	for i := max(0, len(word)-tailBytes); i < len(word); i++ {
		tail = tail>>8 | uint32(word[i])<<16
	}
	return tail
}

// hashTail hashes tail to 14 bits, ignoring ASCII case.
func hashTail(tail uint32) uint32 { return (tail | 0x202020) * 0x9E3779B1 >> 18 }

func packShortWord(tail uint32, size int) uint64 { return uint64(tail)<<8 | uint64(size+1) }

// NewStopwords returns the set of words.
func NewStopwords(words []string) *Stopwords {
	set := &Stopwords{words: make(map[string]struct{}, len(words)), shortWords: hashtable.NewMap[bool](len(words))}
	for _, word := range words {
		word = string(appendLower(nil, word))
		set.words[word] = struct{}{}
		bit := hashTail(computeTail(word))
		set.tailFilter[bit/64] |= 1 << (bit % 64)
		if len(word) <= tailBytes {
			isPresent, _ := set.shortWords.GetOrInsert(packShortWord(computeTail(word), len(word)))
			*isPresent = true
		}
	}
	return set
}

// LookUpStopwords returns the built-in set for language, which is a name or an ISO 639-1 code.
func LookUpStopwords(language string) (*Stopwords, error) {
	switch strings.ToLower(language) {
	case "english", "en":
		return englishStopwords(), nil
	case "korean", "ko":
		return koreanStopwords(), nil
	}
	return nil, fmt.Errorf("no stop words for '%s': use 'english', 'korean' or a list of your own", language)
}

// MayHave returns 0 only if no word that ends with tail is in the set, and otherwise 1. It has no branch. Lowercasing and
// composition keep the hash of a tail that is ASCII or one Hangul syllable; another may change size or combine with the previous character.
func (s *Stopwords) MayHave(tail uint32) int {
	const firstSyllable, lastSyllable = 0xEAB080, 0xED9EA3 // These are big-endian UTF-8.
	bit := hashTail(tail)
	isInvariant := branchless.Int(tail&0x808080 == 0) | branchless.Int(bits.ReverseBytes32(tail)>>8-firstSyllable <= lastSyllable-firstSyllable)
	return int(s.tailFilter[bit/64]>>(bit%64)&1) | (isInvariant ^ 1)
}

// Has reports whether word, which ends with tail, is in the set.
func (s *Stopwords) Has(word string, tail uint32) bool {
	if len(word) <= tailBytes && s.shortWords.Get(packShortWord(tail, len(word))) {
		return true
	}
	if !isLower(word) {
		var buffer [64]byte
		_, found := s.words[string(appendLower(buffer[:0], word))]
		return found
	}
	_, found := s.words[word]
	return found
}

var englishStopwords = sync.OnceValue(func() *Stopwords {
	const contractions = ` i'm i've i'd i'll you're you've you'd you'll he's he'd he'll she's she'd she'll it's we're we've
		we'd we'll they're they've they'd they'll that's there's here's what's who's where's when's why's how's let's
		isn't aren't wasn't weren't don't doesn't didn't hasn't haven't hadn't can't couldn't won't wouldn't shan't
		shouldn't mustn't `
	return NewStopwords(strings.Fields(`a an the this that these those all any both each few more most other some such own same
		i me my myself you your yours yourself yourselves he him his himself she her hers herself it its itself
		we us our ours ourselves they them their theirs themselves what which who whom whose when where why how
		am is are was were be been being do does did doing have has had having can cannot could will would should ought
		about above after against at before below between by down during for from in into of off on out over through to
		under until up with and as because but if nor or so than then while
		again further here there just no not now once only too very` + contractions + strings.ReplaceAll(contractions, "'", "’")))
})

// koreanStopwords includes particles, which are separate tokens only after another script, as in "ERROR가".
var koreanStopwords = sync.OnceValue(func() *Stopwords {
	return NewStopwords(strings.Fields(`이 가 은 는 을 를 의 에 에서 에게 에는 에도 께서 로 으로 와 과 도 만 부터 까지 보다 처럼 이나 랑 이랑
		그 저 이것 그것 저것 이런 그런 저런 여기 거기 저기 나 너 우리 저희 내 제 나는 저는 내가 제가 그는 그녀 그들 이는 이를 누구 무엇 어떤
		어느 것 것이 것은 것을 수 등 및 때 중 바 듯 그리고 그러나 그런데 그래서 그러면 그러므로 하지만 또 또는 또한 혹은 즉 따라서 게다가
		이다 입니다 있다 있는 있습니다 하다 한다 하는 하고 하여 한 할 했다 합니다 했습니다 되다 된다 되는 된 됩니다 대한 대해 위한 위해
		통해 의해 따라 같은 더 좀 잘 매우 아주 너무 모든 각 다시 이미 바로`))
})
