package functions

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"kinjoin/catalog/binding"
	"kinjoin/catalog/call"
	"kinjoin/catalog/job"
	"kinjoin/catalog/query"
	"kinjoin/catalog/sqltext"
	"kinjoin/engine/column"
	"kinjoin/engine/errcode"
	"kinjoin/engine/model"
	"kinjoin/engine/model/index"
	"kinjoin/engine/view"
	"kinjoin/engine/work"
)

// This file opens a stored index for build_index, search_index and dedupe_changes. Their kernels then read it while
// DuckDB streams rows through them. A job would take longer to plan than a search takes to run.

var (
	indexParam   = call.Param{Name: "index", Doc: "A relation that holds a result of `build_index`, and any rows that were appended to it."}
	indexIDParam = call.Param{Name: "id", Doc: "The unique key of the indexed rows."}
)

// An openIndex is the value of the handle that the kernels take.
type openIndex struct {
	*index.Index
	limits      work.Limits
	sourceCheck index.SourceCheck

	mutex  sync.Mutex
	search *index.Search // The first batch of queries sets this.
}

func (x *openIndex) Close() { x.Release() }

// textRowType is that of a result of [selectTextRow].
var textRowType = binding.ListOf(binding.Varchar)

// listIndexKernels returns the kernels that [planOpenIndex] calls, followed by others.
func listIndexKernels(others ...binding.Kernel) []binding.Kernel {
	bigInt, bigInts := binding.BigInt, binding.ListOf(binding.BigInt)
	return append([]binding.Kernel{
		{Name: "open_index", Args: []binding.Type{bigInt, binding.Varchar, bigInt}, AcceptsNull: true, Volatile: true, Run: runOpenIndex,
			Returns: binding.StructOf(binding.Field{Name: "handle", Type: bigInt}, binding.Field{Name: "missing", Type: bigInts})},
		{Name: "add_pages", Args: []binding.Type{bigInt, bigInt, bigInt, bigInts}, Returns: binding.Boolean, AcceptsNull: true, Volatile: true, Run: runAddPages},
		{Name: "load_index", Args: []binding.Type{bigInt, bigInt}, Returns: bigInt, Volatile: true, Run: runLoadIndex},
		newIndexKernel("sample_rows", []binding.Type{binding.Varchar}, binding.Boolean, runSampleRows),
		newIndexKernel("verify_rows", []binding.Type{binding.Varchar, textRowType}, binding.Boolean, runVerifyRows),
		newIndexKernel("check_source", []binding.Type{bigInt}, bigInt, runCheckSource),
	}, others...)
}

// selectTextRow returns an expression for the names and then the values of the columns of the only relation in its FROM clause.
func selectTextRow() string { return selectTextRowOf("COLUMNS(*)") }

func selectTextRowOf(columns string) string {
	return sqltext.Format("list_value(UNPACK(alias(%[1]s)), UNPACK(CAST(%[1]s AS VARCHAR)))", columns)
}

// planOpenIndex opens the index in the argument called param, and returns a CTE with one row, in which @index is its handle.
// If source is not nil, the index must belong to it, and @id has the type of its id. Only pages that are not cached are read.
func planOpenIndex(q *query.Builder, param string, source *query.Relation) string {
	pages := q.BindLargeRelation(param)
	// A list aggregate or a scalar subquery takes longer to plan and start than this.
	opened := q.AddMaterializedCTE("opened", `SELECT %s(@scope, @headers, @count) AS @opened FROM (
		SELECT string_agg(concat_ws(' ', %[4]s.format_version, %[4]s.segment, %[4]s.page_count)) AS @headers FROM %[3]s WHERE %[4]s.page = 0), (SELECT count(*) AS @count FROM %[3]s), %[2]s`,
		q.KernelName("open_index"), query.ScanScope(), pages.From(), pages.Alias)
	// The join becomes a filter, by which DuckDB skips the row groups of the other segments.
	added := sqltext.Format(`(SELECT count(%s(@index, @segment, CAST(%[2]s.page AS BIGINT), TRY_CAST(%[2]s.data AS BIGINT[]))) AS @count FROM %[3]s
		JOIN (SELECT @opened.handle AS @index, unnest(@opened.missing) AS @segment FROM %[4]s) ON %[2]s.segment = @segment)`,
		q.KernelName("add_pages"), pages.Alias, pages.From(), opened)
	loaded := q.AddMaterializedCTE("loaded", "SELECT %s(@opened.handle, @count) AS @index FROM %s, %s", q.KernelName("load_index"), added, opened)
	if source == nil {
		return loaded
	}
	// The scan stops at the first batch that verifies the index, and casts only sampled rows. The count makes check_source wait for it.
	id := source.BindKey("id").SQL()
	return q.AddMaterializedCTE("index", `SELECT %s(@index, @count) AS @index, @id FROM (SELECT count(*) AS @count, first(@id) AS @id FROM (
		SELECT %s AS @id FROM %s, %[4]s WHERE CASE WHEN %s(@index, %[6]s) THEN %s(@index, %[6]s, %[8]s) END LIMIT 1)), %[4]s`,
		q.KernelName("check_source"), id, source.From(), loaded, q.KernelName("sample_rows"), castToText(id), q.KernelName("verify_rows"),
		selectTextRowOf(sqltext.Format("COLUMNS(* EXCLUDE (@index))")))
}

func runOpenIndex(in *binding.Batch, out *binding.Output) error {
	var headers []index.Header
	for line := range strings.FieldsFuncSeq(in.Args[1].Text(0), func(r rune) bool { return r == ',' }) {
		var h index.Header
		_, _ = fmt.Sscan(line, &h.Version, &h.Segment, &h.PageCount) // Open rejects the zeros that a failure leaves.
		headers = append(headers, h)
	}
	var missing []int64
	handle, err := job.OpenInScope(in, func(scope *job.Scope) (any, error) {
		opened, err := index.Open(scope.Limits, headers, binding.Values[int64](in.Args[2])[0])
		if err == nil {
			missing = opened.ListMissing()
		}
		return &openIndex{Index: opened, limits: scope.Limits}, err
	})
	if err != nil {
		return err
	}
	if binding.MutableValues[int64](out.Field(0))[0] = handle; missing == nil {
		missing = []int64{0} // An empty list would make no filter.
	}
	items, start := out.Field(1).SetList(0, len(missing))
	copy(binding.MutableValues[int64](items)[start:], missing)
	return nil
}

// useIndex calls use with the index that handle refers to, which must be loaded if needsLoaded is true.
func useIndex(handle int64, needsLoaded bool, use func(x *openIndex) error) error {
	x, err := binding.LookupHandle[*openIndex](handle)
	if err != nil || !x.Acquire() {
		return binding.ErrStaleHandle
	}
	defer x.Release()
	if needsLoaded && !x.IsLoaded() {
		return binding.ErrStaleHandle
	}
	return use(x)
}

// newIndexKernel returns a kernel whose first argument, before args, is the handle of a loaded index.
func newIndexKernel(name string, args []binding.Type, returns binding.Type, compute func(run *work.Run, x *openIndex, in *binding.Batch, out *binding.Output) error) binding.Kernel {
	return binding.Kernel{Name: name, Args: slices.Insert(args, 0, binding.BigInt), Returns: returns, Volatile: true, Run: func(in *binding.Batch, out *binding.Output) error {
		return useIndex(binding.Values[int64](in.Args[0])[in.Rows[0]], true, func(x *openIndex) error {
			return compute(work.NewRun(context.Background(), x.limits), x, in, out)
		})
	}}
}

func runAddPages(in *binding.Batch, out *binding.Output) error {
	segments, pages := make([]int64, in.Len), make([]int64, in.Len)
	in.Args[1].CopyInts(0, segments)
	in.Args[2].CopyInts(0, pages)
	clear(binding.MutableValues[bool](out))
	data := make([][]byte, in.Len)
	spans, words := in.Args[3].Lists()
	for row, span := range spans {
		if !in.Args[3].IsNull(row) {
			data[row] = view.Cast[byte](binding.Values[int64](words)[span.Start:][:span.Len])
		}
	}
	return useIndex(binding.Values[int64](in.Args[0])[0], false, func(x *openIndex) error { return x.AddPages(segments, pages, data) })
}

func runLoadIndex(in *binding.Batch, out *binding.Output) error {
	copy(binding.MutableValues[int64](out), binding.Values[int64](in.Args[0]))
	return useIndex(binding.Values[int64](in.Args[0])[0], false, func(x *openIndex) error {
		return x.Load(work.NewRun(context.Background(), x.limits))
	})
}

func listTexts(texts *binding.Vector, rows []int) []string {
	values := make([]string, len(rows))
	for i, row := range rows {
		values[i] = texts.Text(row)
	}
	return values
}

// runSampleRows takes ids of the table, and returns true for the rows to pass to runVerifyRows.
func runSampleRows(_ *work.Run, x *openIndex, in *binding.Batch, out *binding.Output) error {
	isSampled := binding.MutableValues[bool](out)
	clear(isSampled)
	positions, err := x.sourceCheck.SampleRows(x.Index, listTexts(in.Args[1], in.Rows))
	for _, position := range positions {
		isSampled[in.Rows[position]] = true
	}
	return err
}

// runVerifyRows takes ids and rows of the table, and returns true once they show that the index belongs to it.
func runVerifyRows(run *work.Run, x *openIndex, in *binding.Batch, out *binding.Output) error {
	if x.IsEmpty() {
		return errMalformedRows
	}
	for lo, hi := 0, 1; lo < len(in.Rows) && !x.sourceCheck.IsVerified(); lo, hi = hi, len(in.Rows) { // The first row nearly always suffices.
		records, err := x.normalizeRows(run.WithThreads(1), in.Args[2], in.Rows[lo:hi])
		if err != nil {
			return err
		}
		x.sourceCheck.AddRows(x.Index, listTexts(in.Args[1], in.Rows[lo:hi]), records)
	}
	for _, row := range in.Rows {
		binding.MutableValues[bool](out)[row] = x.sourceCheck.IsVerified()
	}
	return nil
}

func runCheckSource(_ *work.Run, x *openIndex, in *binding.Batch, out *binding.Output) error {
	copy(binding.MutableValues[int64](out), binding.Values[int64](in.Args[0]))
	return x.sourceCheck.Finish()
}

var errMalformedRows error = errcode.Errorf(errcode.InternalCall, "the rows are malformed; call the public function instead")

// readTextRows returns the columns of the given rows of lists, which are results of [selectTextRow].
func readTextRows(lists *binding.Vector, rows []int) ([]model.Column, error) {
	spans, items := lists.Lists()
	if err := items.CheckTextSizes(); err != nil || len(rows) == 0 {
		return nil, err
	}
	if slices.ContainsFunc(rows, func(row int) bool {
		return lists.IsNull(row) || spans[row].Len != spans[rows[0]].Len || spans[row].Len < 2
	}) {
		return nil, errMalformedRows
	}
	columns := make([]model.Column, spans[rows[0]].Len/2)
	for c := range columns {
		columns[c] = model.Column{Name: items.Text(spans[rows[0]].Start + c), Values: &column.Strings{}}
		for _, row := range rows {
			columns[c].Values.Append(items.Text(spans[row].Start + len(columns) + c))
		}
	}
	return columns, nil
}

// indexInput is the job input that has the handle of an index.
const indexInput = "index"

func newIndexInput(opened string) query.JobInput {
	return query.JobInput{Name: indexInput, Rows: sqltext.Format("SELECT 0, @index FROM %s", opened)}
}
