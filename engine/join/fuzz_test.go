package join

import (
	"math/rand/v2"
	"strings"
	"testing"

	"kinjoin/engine/join/spec"
)

// FuzzJoinsAgainstCrossJoin mixes the fuzzer's keys with random ones. The seed selects the options.
func FuzzJoinsAgainstCrossJoin(f *testing.F) {
	for seed := range uint64(8) {
		f.Add(seed, "Ana Reyes|ana reyez|김철수 12-3|김철슈 123||é😀")
	}
	f.Fuzz(func(t *testing.T, seed uint64, keys string) {
		random := rand.New(rand.NewPCG(seed, 7))
		scaleScanCost(t, choose(random, 1.0, 1000))
		if seed%3 == 0 {
			forceCovering(t)
		}
		newTuningRandomizer(t)(random)
		sideCount := 1 + random.IntN(2)
		tables := randomTables(random, sideCount, choose(random, 1, 20, 80))
		for i, key := range strings.SplitN(strings.ToValidUTF8(keys, ""), "|", 40) {
			side := &tables[i%sideCount]
			if side.keys = append(side.keys, key); side.blocks != nil {
				side.blocks = append(side.blocks, "x")
			}
		}
		options, reference := randomOptions(random, choose(random, spec.Jaccard, spec.Levenshtein, spec.JaroWinkler, spec.Cosine), sideCount), referenceJoin
		if random.IntN(2) == 0 {
			options.TopK, reference = choose(random, 1, 2, 40), referenceTopK
		}
		requireEqualPairs(t, seed, options, runJoin(t, tables, options, randomLimits(t, random)), reference(tables, options))
	})
}
