package score

import (
	"math"
	"math/bits"
	"slices"

	"kinjoin/engine/field"
	"kinjoin/engine/group"
	"kinjoin/engine/model/compare"
	"kinjoin/engine/model/table"
	"kinjoin/engine/work"
)

// IsRandomRecord reports whether the record at index is among the few of recordCount from which a large table's random pairs are drawn.
func IsRandomRecord(index int32, recordCount int) bool {
	const sampledRecordCount = 30_000
	return group.Mix64(^uint64(index))%uint64(recordCount) < sampledRecordCount
}

// CompareRandomPairs returns pairs of records, from which u is estimated. If areAcrossSources is true, each joins two sources.
func CompareRandomPairs(run *work.Run, prepared *compare.Prepared, records []int32, areAcrossSources bool) ([]Observation, error) {
	const maxPairs, maxPairsPerRecord, runLength = 100_000, 40, 8
	n := uint64(len(records))
	count := min(n*(n-1)/2, maxPairs, maxPairsPerRecord*n)
	pairs := make([]compare.Pair, 0, count)
	// Runs of pairs have the same first record, which makes them faster to compare.
	for draw := uint64(0); uint64(len(pairs)) < count && draw < 64*count; draw++ {
		a, b := records[group.Mix64(^(draw/runLength))%n], records[group.Mix64(draw+1)%n]
		if a != b && (!areAcrossSources || prepared.Source[a] != prepared.Source[b]) {
			pairs = append(pairs, compare.Pair{A: a, B: b})
		}
	}
	vectors, err := prepared.CompareAll(run, pairs)
	observations := make([]Observation, len(pairs))
	for i := range observations {
		observations[i] = Observation{Agreements: vectors.Agreements(i), Features: vectors.Features[i]}
	}
	return observations, err
}

// removeLikelyMatches deletes the random pairs that may well match, in place. In a small table they would make all fields seem to imply each other.
func removeLikelyMatches(random []Observation, scorer *Scorer) []Observation {
	const maxLogOdds = -2
	var terms Terms
	return slices.DeleteFunc(random, func(pair Observation) bool {
		return pair.Cosine >= compare.MinCosine && scorer.Score(pair, &terms).LogOdds > maxLogOdds
	})
}

// estimateU sets U and Lift in each field from random pairs.
func (m *Model) estimateU(t *table.Table, random []Observation) {
	// Each field has a bitmap of the pairs in which it is present, and one of those in which it agrees.
	wordCount := (len(random) + 63) / 64
	present, agreeing := make([]uint64, wordCount*len(m.Fields)), make([]uint64, wordCount*len(m.Fields))
	counts := make([]Distribution, len(m.Fields))
	for i, pair := range random {
		for f, agreement := range pair.Agreements {
			if agreement.Level != field.Missing {
				counts[f][agreement.Level]++
				if present[f*wordCount+i/64] |= 1 << (i % 64); agreement.Level.Agrees() {
					agreeing[f*wordCount+i/64] |= 1 << (i % 64)
				}
			}
		}
	}
	countBoth := func(a []uint64, f int, b []uint64, g int) float64 {
		count := 0
		for i, word := range a[f*wordCount:][:wordCount] {
			count += bits.OnesCount64(word & b[g*wordCount+i])
		}
		return float64(count)
	}
	const (
		minSampleSize = 18_000 // In a smaller sample, duplicates could explain a dependence.
		minJointPairs = 4
		minLift       = 0.2
		// An area that this fraction of the random pairs share is a state or a country.
		minRegionCollision = 0.05
		// Given and family names go together by origin. Any more comes from large entities among the random pairs.
		maxNameLift = 1.5
		// One field determines another, as a state does the country, if this fraction of this many pairs shows it.
		minImpliedPairs, minImpliedFraction, fullLift = 10, 0.97, 20
	)
	for f := range m.Fields {
		learned := &m.Fields[f]
		learned.U = counts[f].smooth(SpreadGrades(randomPrior, t.Fields[f].Levels()), priorPairs)
		clear(learned.Lift)
		for g := range m.Fields {
			own, other := &t.Fields[f], &t.Fields[g]
			areAreas := own.Scope == field.ScopeArea && other.Scope == field.ScopeArea && !own.Type.IsNumeric && !other.Type.IsNumeric
			isRegion := areAreas && max(own.CollisionProbability, other.CollisionProbability) > minRegionCollision
			if f == g {
				continue
			} else if len(random) < minSampleSize || isRegion {
				if areAreas { // Areas are nested unless the data shows otherwise, and a state always holds its cities.
					learned.Lift[g] = fullLift
				}
				continue
			}
			joint := countBoth(agreeing, f, agreeing, g)
			if joint < minJointPairs {
				continue
			}
			conditioned := countBoth(present, f, agreeing, g)
			expected := countBoth(agreeing, f, present, g) * conditioned / countBoth(present, f, present, g)
			switch lift := math.Log(joint / (expected + 0.5)); {
			case lift < minLift:
			case (own.Scope | other.Scope) == field.ScopeName|field.ScopeFamily:
				learned.Lift[g] = min(lift, maxNameLift)
			case joint >= minImpliedPairs && joint >= minImpliedFraction*conditioned, areAreas && 2*joint >= conditioned:
				learned.Lift[g] = fullLift
			default:
				learned.Lift[g] = lift
			}
		}
	}
}
