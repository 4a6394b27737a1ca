package schema

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"kinjoin/engine/column"
	"kinjoin/engine/field"
	"kinjoin/engine/group"
	"kinjoin/engine/hashtable"
	"kinjoin/engine/view"
	"kinjoin/engine/work"
)

const (
	maxQueryRows       = 1200
	maxSearchedColumns = 12
	maxTokensPerValue  = 24
	searchedTokenCount = 3 // A value is searched by this many of its rarest tokens.
	neighborsPerToken  = 4
	scannedPerToken    = 16
)

// A columnProfile holds the normalized values of one column in the block sample. Rows are indexes into that sample.
type columnProfile struct {
	cells      []field.Cell
	comparator *field.Comparator
	tokens     [][]token // These are indexed by Cell.Value, and sorted by hash.
	norms      []float32
	rowsOf     group.Index // This lists the rows of each token.
	// distinctFraction is the number of distinct values divided by the number of values.
	distinctFraction float64
}

type token struct {
	hash     uint64
	id       int32
	idf      float32
	hasDigit bool
}

func newColumnProfile(c *columnState, rows []int32, isLink bool) *columnProfile {
	p := &columnProfile{cells: make([]field.Cell, len(rows)), tokens: [][]token{nil}}
	// Names in two scripts share no word, so the tables of a link would seem to have no matches.
	usesSoundKeys := isLink && c.Options.Has(field.Transliterate) && c.Scope.In(field.ScopeName|field.ScopeFamily)
	normalizer := field.Normalizer{Type: c.Type, Options: c.Options, KeepsScripts: usesSoundKeys}
	var key []byte
	values, valueIDs, tokenIDs := column.FromStrings(""), hashtable.NewMap[field.Cell](len(rows)), hashtable.NewMap[int32](len(rows))
	var tokenOf, rowOf []int32
	filled := 0
	for i, row := range rows {
		value := view.String(normalizer.Normalize(c.Values.At(int(row))))
		if usesSoundKeys {
			key = field.Config{Type: c.Type}.AppendSoundKey(key[:0], value, false)
			value = view.String(key)
		}
		if value == "" {
			continue
		}
		cell, isNew := valueIDs.GetOrInsert(xxh3.HashString(value) | 1)
		if isNew {
			*cell = field.Cell{Signature: c.Type.Signature(value), Value: uint32(values.Len())}
			values.Append(value)
			p.tokens = append(p.tokens, splitTokens(value, c.Type.HasWords, tokenIDs))
		}
		p.cells[i], filled = *cell, filled+1
		for _, t := range p.tokens[cell.Value] {
			tokenOf, rowOf = append(tokenOf, t.id), append(rowOf, int32(i))
		}
	}
	p.rowsOf = group.ByKeys(tokenOf, tokenIDs.Len())
	copy(p.rowsOf.Items, group.Gather(rowOf, p.rowsOf.Items))
	idfs := make([]float32, tokenIDs.Len())
	for id := range idfs {
		const unseenRows = 10
		idfs[id] = float32(math.Log(float64(filled+unseenRows) / float64(len(p.rowsOf.At(id)))))
	}
	p.norms = make([]float32, len(p.tokens))
	for value, tokens := range p.tokens {
		for i := range tokens {
			tokens[i].idf = idfs[tokens[i].id]
			p.norms[value] += tokens[i].idf
		}
	}
	p.comparator = field.NewComparator(field.Config{Type: c.Type, Scope: field.ScopeContext, IsTokenized: c.Type == field.Text || c.Type == field.Company}, values)
	p.distinctFraction = divide(values.Len()-1, filled)
	return p
}

func splitTokens(value string, hasWords bool, ids *hashtable.Map[int32]) (tokens []token) {
	add := func(word string) {
		hash := xxh3.HashString(word) | 1
		id, isNew := ids.GetOrInsert(hash)
		if isNew {
			*id = int32(ids.Len() - 1)
		}
		tokens = append(tokens, token{hash: hash, id: *id, hasDigit: field.HasDigit(word)})
	}
	if !hasWords {
		add(value)
		return tokens
	}
	for word := range strings.FieldsSeq(value) {
		if add(word); len(tokens) == maxTokensPerValue {
			break
		}
	}
	slices.SortFunc(tokens, func(a, b token) int { return cmp.Compare(a.hash, b.hash) })
	return slices.Compact(tokens)
}

// sumSharedIDF returns the summed IDF of the tokens of a that b has too.
func sumSharedIDF(a, b []token) (sum float32) {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].hash < b[0].hash:
			a = a[1:]
		case a[0].hash > b[0].hash:
			b = b[1:]
		default:
			sum, a, b = sum+a[0].idf, a[1:], b[1:]
		}
	}
	return sum
}

// compareTokens returns the IDF-weighted overlap of the tokens of rows a and b, from 0 to 1, and the summed IDF of the shared ones.
func (p *columnProfile) compareTokens(a, b int32) (overlap, sharedIDF float32) {
	x, y := p.cells[a].Value, p.cells[b].Value
	if x == y || x == 0 || y == 0 {
		if x == y && x != 0 {
			return 1, p.norms[x]
		}
		return 0, 0
	}
	sharedIDF = sumSharedIDF(p.tokens[x], p.tokens[y])
	return 2 * sharedIDF / (p.norms[x] + p.norms[y]), sharedIDF
}

// compareValues returns the similarity of rows a and b, and false if either has no value. It is not safe for concurrent use.
func (p *columnProfile) compareValues(a, b int32) (float32, bool) {
	result := p.comparator.Compare(p.cells[a], p.cells[b])
	overlap, _ := p.compareTokens(a, b)
	if result.Level.Agrees() {
		overlap = max(overlap, result.Similarity)
	}
	return overlap, result.Level != field.Missing
}

// A neighbor is a row that shares a rare token with a query row.
type neighbor struct {
	query, row int32
	// finder is the column that found the row, or -1 if several did.
	finder int32
	// total is the sum of the evidence of all columns.
	total float32
}

// A neighborGraph links some rows of the block sample to the rows that are most like them in any one column.
type neighborGraph struct {
	columns   []*columnState // These are the compared columns.
	rows      []int32        // These are the table's rows in the block sample, without copies.
	hasCopy   []bool
	sources   []int32 // This has the source of each row in a link, and is nil otherwise.
	neighbors [][]neighbor
	evidence  [][]float32 // This has a value for each column of each neighbor of each query row.
	// randomPairs has pairs of different rows, from two sources in a link.
	randomPairs []neighbor
	maxIDF      float32 // This is the IDF of a value that occurs once.
}

// buildNeighborGraph profiles the compared columns on a block sample, and finds the neighbors of its first rows.
func (t *sampledTable) buildNeighborGraph(run *work.Run, sources []int32) (*neighborGraph, error) {
	rows, err := t.drawBlocks(run)
	if err != nil {
		return nil, err
	}
	g := &neighborGraph{columns: slices.DeleteFunc(slices.Clone(t.columns), func(c *columnState) bool { return !c.IsCompared() })}
	// A row that was loaded twice agrees in every column, so it shows nothing about any. In a narrow table, however, most true
	// duplicates are identical. Its copies get unrelated positions, so that a search does not find them first.
	const minWideColumnCount = 4
	type sampledRow struct {
		position       uint64
		row, copyCount int32
	}
	var sampled []sampledRow
	for i, row := range rows {
		isCopy := i > 0 && t.rowHashes[rows[i-1]] == t.rowHashes[row]
		switch last := len(sampled) - 1; {
		case !isCopy:
			sampled = append(sampled, sampledRow{group.Mix64(t.rowHashes[row]), row, 0})
		case len(g.columns) >= minWideColumnCount && sources == nil:
			sampled[last].copyCount++
		default:
			sampled = append(sampled, sampledRow{group.Mix64(sampled[last].position), row, 0})
		}
	}
	slices.SortFunc(sampled, func(a, b sampledRow) int { return cmp.Compare(a.position, b.position) })
	for _, s := range sampled {
		g.rows, g.hasCopy = append(g.rows, s.row), append(g.hasCopy, s.copyCount > 0)
	}
	if sources != nil {
		g.sources = group.Gather(sources, g.rows)
	}
	g.maxIDF = float32(math.Log(float64(len(g.rows) + 10)))
	err = run.ParallelFor(len(g.columns), 1, func(_, c, _ int) error {
		g.columns[c].profile = newColumnProfile(g.columns[c], g.rows, sources != nil)
		return nil
	})
	if err != nil {
		return nil, err
	}
	const randomPairCount = 600
	for i := range uint64(min(randomPairCount, len(g.rows)*len(g.rows))) {
		a, b := int32(group.Mix64(2*i+1)%uint64(len(g.rows))), int32(group.Mix64(2*i+2)%uint64(len(g.rows)))
		if a != b && (g.sources == nil || g.sources[a] != g.sources[b]) {
			g.randomPairs = append(g.randomPairs, neighbor{query: a, row: b, total: g.sumEvidence(a, b)})
		}
	}
	searched := make([]int, len(g.columns))
	for c := range searched {
		searched[c] = c
	}
	rank := func(c int) float64 { return g.columns[c].coverage * g.columns[c].profile.distinctFraction }
	slices.SortStableFunc(searched, func(a, b int) int { return cmp.Compare(rank(b), rank(a)) })
	searched = searched[:min(len(searched), maxSearchedColumns)]

	const maxCells = 50 * maxQueryRows // This bounds the work on a very wide table.
	queryCount := min(len(g.rows), maxQueryRows, maxCells/max(len(g.columns), 1))
	g.neighbors, g.evidence = make([][]neighbor, queryCount), make([][]float32, queryCount)
	return g, run.ParallelFor(queryCount, 64, func(_, lo, hi int) error {
		for query := lo; query < hi; query++ {
			g.findNeighbors(int32(query), searched)
		}
		return nil
	})
}

func (g *neighborGraph) findNeighbors(query int32, searched []int) {
	var neighbors []neighbor
	var buffer [maxTokensPerValue]token
	for _, c := range searched {
		p := g.columns[c].profile
		tokens := slices.DeleteFunc(append(buffer[:0], p.tokens[p.cells[query].Value]...), func(t token) bool { return len(p.rowsOf.At(int(t.id))) < 2 })
		slices.SortStableFunc(tokens, func(a, b token) int { return cmp.Compare(b.idf, a.idf) })
		for _, t := range tokens[:min(len(tokens), searchedTokenCount)] {
			rows := p.rowsOf.At(int(t.id))
			if len(rows) > 4*maxRowsPerKey && c != searched[0] {
				break
			}
			start, _ := slices.BinarySearch(rows, query)
			for step, found := 1, 0; step < min(len(rows), scannedPerToken) && found < neighborsPerToken; step++ {
				row := rows[(start+step)%len(rows)]
				if g.sources != nil && g.sources[row] == g.sources[query] {
					continue
				}
				found++
				if index := slices.IndexFunc(neighbors, func(n neighbor) bool { return n.row == row }); index < 0 {
					neighbors = append(neighbors, neighbor{query: query, row: row, finder: int32(c)})
				} else if neighbors[index].finder != int32(c) {
					neighbors[index].finder = -1
				}
			}
		}
	}
	evidence := make([]float32, 0, len(neighbors)*len(g.columns))
	for i, n := range neighbors {
		for _, c := range g.columns {
			evidence = append(evidence, g.computeEvidence(c, query, n.row))
			neighbors[i].total += evidence[len(evidence)-1]
		}
	}
	g.neighbors[query], g.evidence[query] = neighbors, evidence
}

// findEqualPairs pairs each query row with one row that has its value in p, from another source in a link. The other columns do not affect the choice.
func (g *neighborGraph) findEqualPairs(p *columnProfile) (pairs []neighbor) {
	for query := range int32(len(g.neighbors)) {
		tokens := p.tokens[p.cells[query].Value]
		if len(tokens) == 0 {
			continue
		}
		rows := p.rowsOf.At(int(slices.MaxFunc(tokens, func(a, b token) int { return cmp.Compare(a.idf, b.idf) }).id))
		start, _ := slices.BinarySearch(rows, query)
		for step := 1; step < min(len(rows), scannedPerToken); step++ {
			if row := rows[(start+step)%len(rows)]; p.cells[row] == p.cells[query] && (g.sources == nil || g.sources[row] != g.sources[query]) {
				pairs = append(pairs, neighbor{query: query, row: row})
				break
			}
		}
	}
	return pairs
}

// computeEvidence returns how strongly column c says that rows a and b are duplicates.
func (g *neighborGraph) computeEvidence(c *columnState, a, b int32) float32 {
	overlap, sharedIDF := c.profile.compareTokens(a, b)
	return overlap * min(sharedIDF, 2*g.maxIDF)
}

func (g *neighborGraph) sumEvidence(a, b int32) (total float32) {
	for _, c := range g.columns {
		total += g.computeEvidence(c, a, b)
	}
	return total
}

// findAnchors returns the pairs that are most likely to be duplicates, judged without the column at index excluded,
// which may be -1. Each query row contributes its best neighbor that passes accept. The strongest pairs come first.
func (g *neighborGraph) findAnchors(excluded int, accept func(neighbor) bool) (anchors []neighbor) {
	for query, neighbors := range g.neighbors {
		var best neighbor
		for i, n := range neighbors {
			if excluded >= 0 {
				n.total -= g.evidence[query][i*len(g.columns)+excluded]
			}
			if n.total > best.total+1e-3 && (excluded < 0 || int(n.finder) != excluded) && accept(n) {
				best = n
			}
		}
		if best.total >= g.maxIDF/4 {
			best.query, best.row = min(best.query, best.row), max(best.query, best.row)
			anchors = append(anchors, best)
		}
	}
	byRows := func(a, b neighbor) int { return cmp.Or(cmp.Compare(a.query, b.query), cmp.Compare(a.row, b.row)) }
	slices.SortFunc(anchors, byRows)
	anchors = slices.CompactFunc(anchors, func(a, b neighbor) bool { return byRows(a, b) == 0 })
	// Rounding keeps the error of the subtraction from ordering equal pairs by the excluded column.
	slices.SortStableFunc(anchors, func(a, b neighbor) int { return cmp.Compare(int(b.total*8+0.5), int(a.total*8+0.5)) })
	return anchors
}
