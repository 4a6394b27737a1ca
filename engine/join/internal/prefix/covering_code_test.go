package prefix

import (
	"math/rand/v2"
	"testing"
)

func TestSetsWithinMaxDifferenceHaveOneFirstCollision(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 1))
		maxDifference := random.IntN(40)
		code := newCoveringCode(maxDifference, 1<<random.IntN(30))
		var sets [2][]token
		firstToken := token(random.IntN(endToken - 200))
		for i := range token(maxDifference) {
			side := random.IntN(2)
			sets[side] = append(sets[side], firstToken+i)
		}
		for i := range token(random.IntN(100)) {
			sets[0], sets[1] = append(sets[0], firstToken+100+i), append(sets[1], firstToken+100+i)
		}
		a, b := make([]uint32, code.basisLength()), make([]uint32, code.basisLength())
		code.writeBasis(sets[0], a)
		code.writeBasis(sets[1], b)
		firstCollisionCount := 0
		for part := range code.partCount {
			for step := 1; step <= code.maskCount(); step++ {
				if code.isFirstCollision(a, b, part, step) {
					firstCollisionCount++
				}
			}
		}
		if firstCollisionCount != 1 {
			t.Fatalf("seed %d, %+v: got %d first collisions, expected 1", seed, code, firstCollisionCount)
		}
	}
}
