// Package inverted stores an inverted index in compressed sparse row form: the
// posting lists of all terms are consecutive in one slice.
package inverted

import (
	"kinjoin/engine/prefetch"
	"kinjoin/engine/work"
)

// Index maps each term id to its list of postings. Posting must contain no pointers.
//
// An Index is built in two passes over the same postings: call [Index.Count]
// for each one, then [Index.Allocate], then [Index.Add] for each one. After
// that it is safe for concurrent reads.
type Index[Posting any] struct {
	// In a finished index, term t has postings[offsets[t]:offsets[t+1]]. Count
	// accumulates in offsets[t+2], and Add uses offsets[t+1] as its cursor.
	offsets  []int
	postings []Posting
}

// New returns an empty index for the term ids in [0, termCount).
func New[Posting any](termCount int) *Index[Posting] {
	return &Index[Posting]{offsets: work.MakeLarge[int](termCount + 2)}
}

// Count reserves space for one posting of term.
func (x *Index[Posting]) Count(term uint32) { x.offsets[term+2]++ }

// Reserve is postingCount calls of [Index.Count].
func (x *Index[Posting]) Reserve(term uint32, postingCount int) { x.offsets[term+2] += postingCount }

// Prefetch starts to load the position of the list of term.
func (x *Index[Posting]) Prefetch(term uint32) { prefetch.Item(&x.offsets[term+1]) }

// Allocate ends the counting pass and allocates the posting lists.
func (x *Index[Posting]) Allocate() {
	for i := 2; i < len(x.offsets); i++ {
		x.offsets[i] += x.offsets[i-1]
	}
	x.postings = work.MakeLarge[Posting](x.offsets[len(x.offsets)-1])
}

// Add appends posting to the list of term.
func (x *Index[Posting]) Add(term uint32, posting Posting) {
	x.postings[x.offsets[term+1]] = posting
	x.offsets[term+1]++
}

// Postings returns the list of term in insertion order. The caller may sort it in place.
func (x *Index[Posting]) Postings(term uint32) []Posting {
	return x.postings[x.offsets[term]:x.offsets[term+1]]
}
