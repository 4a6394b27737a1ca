package binding

// #include "api.h"
import "C"

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unsafe"

	"kinjoin/engine/prefetch"
	"kinjoin/engine/view"
)

// MaxBatchRows is DuckDB's vector size: the maximum number of rows in one call of a kernel or reader.
const MaxBatchRows = 2048

// Vector is one column of a batch, read in place. The vector and every string read from it are valid only until the
// kernel returns.
type Vector struct {
	vector   C.ptr
	data     unsafe.Pointer
	validity []uint64 // one bit for each row; nil if no row is NULL
	rowCount int
}

// Span is the range of one row's list within the item vector.
type Span struct{ Start, Len int }

// stringHeader has the layout of duckdb_string_t. A string of up to maxInlineBytes is stored inline, starting at
// prefix. For a longer string, prefix holds its first four bytes and pointer holds its address.
type stringHeader struct {
	size    uint32
	prefix  [4]byte
	pointer uintptr
}

const maxInlineBytes = 12

func (h *stringHeader) text() string {
	bytes := &h.prefix[0]
	if h.size > maxInlineBytes {
		bytes = *(**byte)(unsafe.Pointer(&h.pointer))
	}
	return unsafe.String(bytes, h.size)
}

func readVector(vector C.ptr, rowCount int) Vector {
	return Vector{vector, unsafe.Pointer(C.kin_vector_get_data(vector)), getValidity(vector, rowCount), rowCount}
}

func getValidity(vector C.ptr, rowCount int) []uint64 {
	if bits := C.kin_vector_get_validity(vector); bits != nil {
		return unsafe.Slice((*uint64)(bits), (rowCount+63)/64)
	}
	return nil
}

// IsNull reports whether the given row is NULL.
func (v *Vector) IsNull(row int) bool {
	return v.validity != nil && v.validity[row>>6]&(1<<(row&63)) == 0
}

// NullRows yields the indexes of the rows that are NULL.
func (v *Vector) NullRows(yield func(row int) bool) {
	for row := 0; v.validity != nil && row < v.rowCount; row++ {
		if v.IsNull(row) && !yield(row) {
			return
		}
	}
}

// Text returns the given row of a VARCHAR or BLOB vector without copying it. It returns "" for NULL.
func (v *Vector) Text(row int) string {
	if v.IsNull(row) {
		return ""
	}
	return unsafe.Slice((*stringHeader)(v.data), v.rowCount)[row].text()
}

// TextTail returns the last three bytes of the given row, or all of a shorter one, as a little-endian integer that is padded at
// its low end with zeros. It does not branch on the size of an inline string. The row must not be NULL.
func (v *Vector) TextTail(row int) uint32 {
	h := &unsafe.Slice((*stringHeader)(v.data), v.rowCount)[row]
	// The three bytes before an inline string are the high bytes of its size, which are zero.
	start := unsafe.Pointer(&h.prefix)
	if h.size > maxInlineBytes {
		start = *(*unsafe.Pointer)(unsafe.Pointer(&h.pointer))
	}
	return binary.LittleEndian.Uint32((*[4]byte)(unsafe.Add(start, int(h.size)-4))[:]) >> 8
}

// TextWithPrefetch is like Text, but also prefetches a later row. It suits a kernel that reads long strings in order
// and does little work on each. DuckDB stores them at descending addresses, which the hardware prefetcher does not
// follow.
func (v *Vector) TextWithPrefetch(row int) string {
	if ahead := row + prefetch.StringLookahead; ahead < v.rowCount {
		prefetch.String(v.Text(ahead))
	}
	return v.Text(row)
}

// AppendTexts appends the result of Text for every row to texts.
func (v *Vector) AppendTexts(texts []string) []string {
	for row := range v.rowCount {
		texts = append(texts, v.Text(row))
	}
	return texts
}

// GatherTexts returns the strings in the given rows, which must not be NULL. It reuses the memory of buffer.
func (v *Vector) GatherTexts(buffer []string, rows []int) []string {
	texts, headers := slices.Grow(buffer[:0], len(rows))[:len(rows)], Values[stringHeader](v)
	for i, row := range rows {
		texts[i] = headers[row].text()
	}
	return texts
}

// CountEqualRows returns the number of leading rows, at least one, in which v is NULL or has the same bits of type T.
func CountEqualRows[T comparable](v *Vector, rows []int) int {
	values := Values[T](v)
	first, isNull := values[rows[0]], v.IsNull(rows[0])
	// A constant argument has one of these two forms, which need no test for each row.
	if isNull && len(rows) == v.rowCount && !slices.ContainsFunc(v.validity, func(word uint64) bool { return word != 0 }) ||
		v.validity == nil && len(rows) == v.rowCount && bytes.Equal(view.Cast[byte](values[1:]), view.Cast[byte](values[:len(values)-1])) {
		return len(rows)
	}
	for i, row := range rows {
		if v.IsNull(row) != isNull || !isNull && values[row] != first {
			return i
		}
	}
	return len(rows)
}

// SumTextBytes returns the total size of the strings in the rows [lo, hi).
func (v *Vector) SumTextBytes(lo, hi int) (size int) {
	for row, headers := lo, Values[stringHeader](v); row < hi; row++ {
		if !v.IsNull(row) {
			size += int(headers[row].size)
		}
	}
	return size
}

// CopyTexts copies len(sizes) strings, starting at row first. It writes their sizes to sizes and their concatenated
// contents to bytes. NULL is copied as "".
func (v *Vector) CopyTexts(first int, sizes []uint32, bytes []byte) {
	headers := Values[stringHeader](v)[first:][:len(sizes)]
	for i := range headers {
		h := &headers[i]
		switch {
		case v.IsNull(first + i):
			sizes[i] = 0
			continue
		case h.size <= maxInlineBytes && len(bytes) >= maxInlineBytes:
			// A fixed-size copy needs no call to memmove. The next string overwrites the excess.
			*(*[maxInlineBytes]byte)(bytes) = *(*[maxInlineBytes]byte)(unsafe.Pointer(&h.prefix))
		default:
			copy(bytes, h.text())
		}
		sizes[i], bytes = h.size, bytes[h.size:]
	}
}

// CopyInts copies len(dst) rows of a BIGINT vector to dst, starting at row first. NULL is copied as 0.
func (v *Vector) CopyInts(first int, dst []int64) {
	copy(dst, Values[int64](v)[first:])
	for i := 0; v.validity != nil && i < len(dst); i++ {
		if v.IsNull(first + i) {
			dst[i] = 0
		}
	}
}

// Values returns the data of v, which has a fixed-size [Type], as a slice. The values of NULL rows are unspecified.
func Values[T any](v *Vector) []T { return unsafe.Slice((*T)(v.data), v.rowCount) }

// Lists returns the span of each row of a list vector, and the item vector that the spans index.
func (v *Vector) Lists() (spans []Span, items *Vector) {
	child := readVector(C.kin_list_vector_get_child(v.vector), int(C.kin_list_vector_get_size(v.vector)))
	return Values[Span](v), &child
}

// Field returns field i of a struct vector.
func (v *Vector) Field(i int) *Vector {
	child := readVector(C.kin_struct_vector_get_child(v.vector, C.idx(i)), v.rowCount)
	return &child
}

// TypeName returns "VARCHAR", "BLOB" or "BIGINT" for a vector of that type, and "" for any other type.
func (v *Vector) TypeName() string {
	logical := C.kin_vector_get_column_type(v.vector)
	defer C.kin_destroy_logical_type(&logical)
	switch typeID(C.kin_get_type_id(logical)) {
	case varcharID:
		return "VARCHAR"
	case blobID:
		return "BLOB"
	case bigIntID:
		return "BIGINT"
	}
	return ""
}
