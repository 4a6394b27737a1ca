package distance

import (
	"math/bits"
	"unicode/utf8"

	"kinjoin/engine/cpufeature"
	"kinjoin/engine/work"
)

// laneCount is the number of pairs that the SIMD kernels process together: enough to hide the
// latency of a step, and few enough to fit in the L1 cache.
const laneCount = 32

// laneWords holds one 64-bit word for each lane.
type laneWords [laneCount]uint64

// lanes compares pairs of short strings in parallel, one pair per lane. loadLanes finds where each
// character of b occurs in a; a simdKernel then runs a bit-parallel algorithm on all lanes. The
// single-pair functions are the portable implementations of the kernels.
type lanes struct {
	match            [wordBits]laneWords // match[j][i] marks the positions in a of b[j], for pair i.
	lengthA, lengthB laneWords
	state            [5]laneWords          // The working state of a kernel; the results come first.
	decoded          [4][2 * wordBits]byte // The low and high bytes of the characters of one pair.
}

// loadLanes loads up to laneCount pairs. It returns the length of the longest string of b, and a
// mask of the pairs that do not fit in a lane.
func (s *Scratch) loadLanes(a, b []string) (stepCount int, fallbackMask uint32) {
	if s.lanes == nil {
		s.lanes = new(lanes)
	}
	l := s.lanes
	l.lengthB = laneWords{}
	if cpufeature.HasAVX512 {
		return loadAVX512(l, a, b[:len(a)], &minInertSecondByte)
	}
	for i := range a {
		switch {
		case max(len(a[i]), len(b[i])) > utf8.UTFMax*wordBits:
			fallbackMask |= 1 << i
		case !bothASCII(a[i], b[i]):
			fallbackMask |= s.loadLane(i, a[i], b[i])
		case max(len(a[i]), len(b[i])) > wordBits:
			fallbackMask |= 1 << i
		default:
			l.lengthA[i], l.lengthB[i] = uint64(copy(l.decoded[0][:], a[i])), uint64(len(b[i]))
			matchASCIIAVX2(l, i, b[i], lowBits(len(a[i])))
		}
		stepCount = max(stepCount, int(l.lengthB[i]))
	}
	return stepCount, fallbackMask
}

// loadLane loads a pair that is not ASCII into lane i. It returns the bit of that lane unless both strings fit and are inert.
func (s *Scratch) loadLane(i int, a, b string) (fallbackMask uint32) {
	x, isInertA := appendInert(resizeBuffer(&s.a, len(a)+wordBits)[:0], a)
	y, isInertB := appendInert(resizeBuffer(&s.b, len(b)+wordBits)[:0], b)
	if !isInertA || !isInertB || max(len(x), len(y)) > wordBits {
		return 1 << i
	}
	s.lanes.lengthA[i], s.lanes.lengthB[i] = uint64(len(x)), uint64(len(y))
	matchRunesAVX2(s.lanes, i, x, y, lowBits(len(x)))
	return 0
}

// simdKernel reads the first stepCount rows of l.match and leaves its results in l.state.
type simdKernel func(l *lanes, stepCount int)

// scoreInLanes fills scores by calling kernel and then readResults. It calls scorePair for each
// pair that does not fit in a lane, which is every pair without AVX2.
func scoreInLanes[T any](s *Scratch, a, b []string, scores []T, kernel simdKernel, readResults func(*lanes, []T), scorePair func(i int) T) {
	for start := 0; start < len(a); start += laneCount {
		end := min(start+laneCount, len(a))
		fallbackMask := uint32(lowBits(end - start))
		if cpufeature.HasAVX2 {
			var stepCount int
			stepCount, fallbackMask = s.loadLanes(a[start:end], b[start:end])
			kernel(s.lanes, max(stepCount, MaxWinklerPrefix))
			readResults(s.lanes, scores[start:end])
		}
		for ; fallbackMask != 0; fallbackMask &= fallbackMask - 1 {
			i := start + bits.TrailingZeros32(fallbackMask)
			work.CheckInterrupt()
			scores[i] = scorePair(i)
		}
	}
}

// editDistance returns the result of an edit distance kernel for lane i.
func (l *lanes) editDistance(i int) int { return int(l.lengthB[i]) + l.columnSum(i) }

func (l *lanes) columnSum(i int) int {
	return deltas{positive: l.state[0][i], negative: l.state[1][i]}.sum(int(l.lengthA[i]))
}

func (l *lanes) readEditDistances(edits []int32) {
	for i := range edits {
		edits[i] = int32(l.editDistance(i))
	}
}

func (l *lanes) readEditSimilarities(scores []float64) {
	for i := range scores {
		scores[i] = EditSimilarity(l.editDistance(i), int(max(l.lengthA[i], l.lengthB[i])))
	}
}

func (l *lanes) readJaroScores(scores []float64, maxPrefix int) {
	for i := range scores {
		matches, inOrder := bits.OnesCount64(l.state[0][i]), bits.OnesCount64(l.state[1][i])
		diagonal := l.match[0][i]&1 | l.match[1][i]&2 | l.match[2][i]&4 | l.match[3][i]&8
		prefix := min(maxPrefix, bits.TrailingZeros64(^diagonal))
		scores[i] = JaroScore(int(l.lengthA[i]), int(l.lengthB[i]), matches, (matches-inOrder)/2, prefix)
	}
}

func (l *lanes) readLCSResults(results []lcsResult) {
	for i := range results {
		results[i] = lcsResult{bits.OnesCount64(l.state[0][i]), int(l.lengthA[i]), int(l.lengthB[i])}
	}
}
