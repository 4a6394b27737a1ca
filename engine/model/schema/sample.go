package schema

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"kinjoin/engine/field"
	"kinjoin/engine/group"
	"kinjoin/engine/work"
)

const (
	sampledValueCount = 1000 // A fraction of this many values is accurate to 3 points.
	rowGrain          = 1 << 13
)

// InvalidValuesWarning follows the reason of a column whose values do not fit its declared type.
const InvalidValuesWarning = ", but no sampled value is of this type"

// NoValuesReason is the reason of a column that is empty.
const NoValuesReason = "the column has no values"

// A columnState is one column during inference.
type columnState struct {
	Column
	ColumnSpec
	sample       *field.Sample
	rows         []int32 // These are the sampled rows in which the column is not empty.
	coverage     float64 // This is the fraction of rows with a value; see NormalizeCoverage.
	fingerprint  uint64
	isFromHeader bool

	profile        *columnProfile
	support        support
	predictiveness float64 // See measurePredictiveness.
	histogram      *contentHistogram
	sketches       map[bool]valueSketch // This memoizes newValueSketch.
	isParent       bool                 // This is true if the column names a party to which the rows belong. See markParents.
}

// A sampledTable has a state for each column, in an order that depends only on their contents.
type sampledTable struct {
	columns   []*columnState
	original  []*columnState // These are the same states in the input's order.
	rowHashes []uint64
}

// A columnSum has the sum of the hashes of a column's values, and their number.
type columnSum struct {
	fingerprint uint64
	filled      int
}

// hashRows returns a hash of each row, and the sums of each column.
func hashRows(run *work.Run, columns []Column) (rowHashes []uint64, sums []columnSum, err error) {
	rowHashes, sums = work.MakeLarge[uint64](CountRows(columns)), make([]columnSum, len(columns))
	var mutex sync.Mutex
	return rowHashes, sums, run.ParallelFor(len(rowHashes), rowGrain, func(_, lo, hi int) error {
		for c, source := range columns {
			var sum columnSum
			for row := lo; row < hi && source.DeclaredType != field.Ignore; row++ {
				if value := source.Values.At(row); value != "" {
					hash := xxh3.HashString(value)
					rowHashes[row], sum = rowHashes[row]+hash, columnSum{sum.fingerprint + hash, sum.filled + 1}
				}
			}
			mutex.Lock()
			sums[c] = columnSum{sums[c].fingerprint + sum.fingerprint, sums[c].filled + sum.filled}
			mutex.Unlock()
		}
		for row := lo; row < hi; row++ {
			rowHashes[row] = group.Mix64(rowHashes[row])
		}
		return nil
	})
}

// sampleTable draws rows by the hash of their contents, and detects the type of each column.
func sampleTable(run *work.Run, columns []Column) (*sampledTable, error) {
	rowHashes, sums, err := hashRows(run, columns)
	if err != nil {
		return nil, err
	}
	t := &sampledTable{rowHashes: rowHashes}
	t.original = make([]*columnState, len(columns))
	coverages := make([]*float64, len(columns))
	err = run.ParallelFor(len(columns), 1, func(_, c, _ int) error {
		state := &columnState{Column: columns[c], fingerprint: sums[c].fingerprint, sketches: map[bool]valueSketch{}}
		state.drawValues(t.rowHashes, sums[c].filled)
		state.detectType(cmp.Or(state.TableRowCount, len(t.rowHashes)))
		t.original[c], coverages[c] = state, &state.coverage
		return nil
	})
	if err != nil {
		return nil, err
	}
	NormalizeCoverage(coverages)
	t.columns = slices.SortedFunc(slices.Values(t.original), func(a, b *columnState) int {
		return cmp.Or(cmp.Compare(a.fingerprint, b.fingerprint), cmp.Compare(a.Column.Name, b.Column.Name))
	})
	return t, nil
}

func (c *columnState) drawValues(rowHashes []uint64, filled int) {
	// A hash selects all copies of a row or none, so the fraction grows until there are enough rows.
	for fraction := sampledValueCount / float64(max(filled, 1)); filled > 0; fraction *= 8 {
		c.rows = c.rows[:0]
		limit := uint64(min(fraction, 1) * (1 << 32))
		for row, hash := range rowHashes {
			if hash>>32 < limit && c.Values.At(row) != "" {
				c.rows = append(c.rows, int32(row))
			}
		}
		if fraction >= 1 || len(c.rows) >= sampledValueCount/2 {
			break
		}
	}
	slices.SortFunc(c.rows, func(a, b int32) int { return cmp.Compare(rowHashes[a], rowHashes[b]) })
	c.rows = c.rows[:min(len(c.rows), 2*sampledValueCount)]
	var values []string
	for _, row := range c.rows {
		if value := strings.TrimSpace(c.Values.At(int(row))); !field.IsPlaceholder(value) {
			values = append(values, value[:min(len(value), field.MaxValueBytes)])
		}
	}
	c.coverage = divide(filled, len(rowHashes)) * divide(len(values), len(c.rows))
	c.sample = field.NewSample(cmp.Or(c.Header, c.Column.Name), c.SQLType, values)
}

func (c *columnState) detectType(rowCount int) {
	c.ColumnSpec.Name = c.Column.Name
	switch detection := field.Detect(c.sample); {
	case c.DeclaredType != nil:
		c.isFromHeader = true
		if c.setType(c.DeclaredType, "declared by the caller"); !c.Type.AcceptsAny(c.sample) {
			c.Reason += InvalidValuesWarning
		}
	case detection.Type == field.Ignore:
		c.ignore(NoValuesReason)
	case !detection.Type.HasWords && c.isRowKey(rowCount, detection):
		c.ignore("a surrogate key: its values only number the rows")
	case detection.IsFromHeader:
		c.isFromHeader = true
		c.setType(detection.Type, "from the header and the values")
	default:
		c.setType(detection.Type, "from the values")
	}
}

func (c *columnState) setType(t *field.Type, reason string) {
	c.Type, c.Scope, c.Options, c.Reason = t, t.Scope, t.DetectOptions(c.sample), reason
}

func (c *columnState) ignore(reason string) { c.setType(field.Ignore, reason) }

// isRowKey reports whether the values are unique, and are consecutive numbers or long random codes.
func (c *columnState) isRowKey(rowCount int, detection field.Detection) bool {
	values := c.sample.Values
	if c.sample.DistinctCount < len(values) || len(values) < 2 || c.coverage < 1 || detection.IsFromHeader || c.sample.Header.Has(documentTerms) {
		return false
	}
	const minRandomKeyLength, maxMeanGap = 20, 4
	if detection.Type != field.Identifier {
		return c.sample.Header.Has("=id") // Zero-padded numbers look like phone numbers.
	}
	if c.sample.Header.Has(rowKeyTerms) || c.sample.Fraction(func(v string) bool { return len(v) >= minRandomKeyLength }) == 1 {
		return true
	}
	numbers := make([]float64, len(values))
	for i, value := range values {
		numbers[i], _ = strconv.ParseFloat(value[len(strings.TrimRight(value, "0123456789")):], 64)
	}
	span := slices.Max(numbers) - slices.Min(numbers)
	return span >= float64(len(values)-1) && span < maxMeanGap*float64(rowCount)
}

// NormalizeCoverage divides the fraction of rows that each column fills by that of the second fullest
// column, so that rows that hold nothing but a key or a tag do not count.
func NormalizeCoverage(coverages []*float64) {
	const minFraction = 0.2 // At least this fraction of the fullest column's rows is assumed to hold more.
	var fullest, second float64
	for _, coverage := range coverages {
		fullest, second = max(fullest, *coverage), max(second, min(fullest, *coverage))
	}
	for _, coverage := range coverages {
		*coverage = min(1, *coverage/max(second, fullest*minFraction, 1e-9))
	}
}

func divide(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }

const (
	blockSampleRows = 6000
	maxKeyColumns   = 3
	maxRowsPerKey   = 48
)

// drawBlocks returns about blockSampleRows rows in order of their hashes.
func (t *sampledTable) drawBlocks(run *work.Run) ([]int32, error) {
	if len(t.rowHashes) <= blockSampleRows {
		rows := group.ListIndexes(len(t.rowHashes))
		slices.SortStableFunc(rows, func(a, b int32) int { return group.CompareAt(t.rowHashes, a, b) })
		return rows, nil
	}
	columns := make([]Column, len(t.original))
	for c, state := range t.original {
		columns[c] = state.Column
	}
	return DrawBlocks(run, columns, t.rowHashes, t.chooseBlockKeys(len(t.rowHashes)))
}

// BlockKey selects the rows whose value in one column has a hash below Limit.
type BlockKey struct {
	Column   int
	HasWords bool
	Limit    uint64
}

// DrawBlocks returns the rows that keys select, in order of rowHashes. A sample of rows would hold almost
// no duplicates, so it draws whole blocks: all the rows whose value in a selective column has a low hash.
func DrawBlocks(run *work.Run, columns []Column, rowHashes []uint64, keys []BlockKey) (rows []int32, err error) {
	byHash := func(a, b int32) int { return cmp.Or(group.CompareAt(rowHashes, a, b), cmp.Compare(a, b)) }
	type keyedRow struct {
		key uint64
		row int32
	}
	for _, c := range keys {
		found := work.PerWorker(run, func(int) *[]keyedRow { return new([]keyedRow) })
		err := run.ParallelFor(len(rowHashes), rowGrain, func(worker, lo, hi int) error {
			for row := lo; row < hi; row++ {
				if key := computeBlockKey(columns[c.Column].Values.At(row), c.HasWords); key != 0 && group.Mix64(key)>>32 < c.Limit {
					*found[worker] = append(*found[worker], keyedRow{key, int32(row)})
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		var keyed []keyedRow
		for _, part := range found {
			keyed = append(keyed, *part...)
		}
		slices.SortFunc(keyed, func(x, y keyedRow) int { return cmp.Or(cmp.Compare(x.key, y.key), byHash(x.row, y.row)) })
		for i, k := range keyed {
			if i < maxRowsPerKey || keyed[i-maxRowsPerKey].key != k.key {
				rows = append(rows, k.row)
			}
		}
	}
	slices.SortFunc(rows, byHash)
	return slices.Compact(rows), nil
}

// chooseBlockKeys returns keys that select about blockSampleRows of rowCount rows, in the
// columns in which duplicates are most likely to be equal and other rows are not.
func (t *sampledTable) chooseBlockKeys(rowCount int) (keys []BlockKey) {
	rank := func(c *columnState) float64 {
		rank := c.coverage * divide(c.sample.DistinctCount, len(c.sample.Values))
		if c.Scope == field.ScopeContext && c.Type != field.Text || c.Type == field.Identifier && !c.isFromHeader || c.isNote() || c.hasAuditHeader() {
			rank /= 10
		}
		return rank
	}
	columns := slices.DeleteFunc(slices.Clone(t.columns), func(c *columnState) bool { return !c.IsCompared() || c.IsUnpaired })
	slices.SortStableFunc(columns, func(a, b *columnState) int { return cmp.Compare(rank(b), rank(a)) })
	count := min(len(columns), maxKeyColumns)
	if rowCount > 20*blockSampleRows { // Each column costs a pass over all rows.
		count = min(count, maxKeyColumns-1)
	}
	for count > 1 && rank(columns[count-1]) < rank(columns[0])/5 {
		count--
	}
	for _, c := range columns[:count] {
		limit := uint64(min(blockSampleRows/(float64(count*rowCount)*max(c.coverage, 0.5)), 1) * (1 << 32))
		keys = append(keys, BlockKey{slices.Index(t.original, c), c.Type.HasWords, limit})
	}
	return keys
}

// computeBlockKey hashes the letters and digits of value without regard to case, and returns 0 if there are
// none. Of several words it keeps the two with the highest hashes, so that similar texts often share a key.
func computeBlockKey(value string, hasWords bool) uint64 {
	var hash, highest, second uint64
	value = value[:min(len(value), 128)]
	for i := 0; i <= len(value); i++ {
		if i < len(value) && value[i] >= '0' {
			hash = (hash + uint64(value[i]|0x20)) * 0x9e3779b97f4a7c15
		} else if hasWords || i == len(value) {
			highest, second, hash = max(highest, hash), max(second, min(highest, hash)), 0
		}
	}
	return highest + second
}
