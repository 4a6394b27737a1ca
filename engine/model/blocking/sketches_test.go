package blocking

import (
	"math/rand/v2"
	"testing"
)

func TestKeepBestTwoEqualsInsertSorted(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		var actual, expected [neighborsPerKey]uint64
		for range 6 {
			entry := 1 + random.Uint64N(5)
			keepBestTwo(&actual, entry)
			if insertSorted(expected[:], entry); actual != expected {
				t.Fatalf("after inserting %d, the list is %v, expected %v", entry, actual, expected)
			}
		}
	}
}
