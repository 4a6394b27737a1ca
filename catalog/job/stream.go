package job

import (
	"slices"
	"sort"

	"kinjoin/engine/column"
	"kinjoin/engine/spill"
	"kinjoin/engine/view"
	"kinjoin/engine/work"
)

// streamMemoryDivisor is the memory limit of a run divided by the part that its streams may keep in memory.
const streamMemoryDivisor = 4

// Streams holds the inputs of a job that reads them in parts, by name. They are valid until RunStreams returns.
type Streams map[string]*Stream

// Get returns the stream called name. If the plan passed no such input, Get returns one without rows.
func (streams Streams) Get(name string) *Stream {
	if stream := streams[name]; stream != nil {
		return stream
	}
	return &Stream{}
}

// Load reads every stream whole, and closes it.
func (streams Streams) Load(run *work.Run) (inputs Inputs, err error) {
	inputs = make(Inputs, len(streams))
	for name, stream := range streams {
		if inputs[name], err = stream.read(run, 0, stream.RowCount, true); err != nil {
			return nil, err
		}
		stream.Close()
	}
	return inputs, nil
}

// Close frees the memory and the files of the streams. Their RowCount and Columns remain valid.
func (streams Streams) Close() {
	for _, stream := range streams {
		stream.Close()
	}
}

// Discard is Close for a job that goes on to allocate more memory than the streams have. It leaves their
// pages to the garbage collector, since reusing a page costs far less than mapping a new one.
func (streams Streams) Discard() {
	for _, stream := range streams {
		stream.segments = nil
		stream.Close()
	}
}

// Spill moves the streams to disk entirely if any part of them is there, and reports whether it is.
func (streams Streams) Spill() (isSpilled bool, err error) {
	for _, stream := range streams {
		isSpilled = isSpilled || slices.ContainsFunc(stream.segments, func(s segment) bool { return s.offsets != nil })
	}
	for _, stream := range streams {
		for i := 0; i < len(stream.segments) && isSpilled; i++ {
			s := &stream.segments[i]
			if s.offsets != nil {
				continue
			}
			sizes := make([]int, len(s.columns))
			for c := range sizes {
				sizes[c] = s.getColumnSize(c)
			}
			if s.offsets, err = spillColumns(stream.file, sizes, func(c int, dst []byte) { copy(dst, s.columns[c].Bytes); s.columns[c].Free() }); err != nil {
				return true, err
			}
			s.columns = nil
		}
	}
	return isSpilled, nil
}

// Stream is one relation that was passed to a job, of which a part may be on disk.
type Stream struct {
	RowCount int
	Columns  []Column // See [Input.Columns].

	types       []string
	segments    []segment
	file        *spill.File
	accumulator Accumulator
}

// Close is [Streams.Close] for one stream.
func (s *Stream) Close() {
	for _, segment := range s.segments {
		for i := range segment.columns {
			if segment.columns[i].Bytes != nil {
				segment.columns[i].Free()
			}
		}
	}
	if s.segments = nil; s.file != nil {
		s.file.Close()
	}
}

// ByteSize returns the size of the column at index, with 4 bytes for the size of each string.
func (s *Stream) ByteSize(index int) (total int64) {
	for _, segment := range s.segments {
		total += int64(segment.getColumnSize(index))
	}
	return total
}

func (s *segment) getColumnSize(index int) int {
	if s.offsets != nil {
		return int(s.offsets[index+1] - alignOffset(s.offsets[index]))
	}
	return len(s.columns[index].Bytes)
}

// Read returns a copy of the rows from lo to hi. It is safe for concurrent use.
func (s *Stream) Read(run *work.Run, lo, hi int) (*Input, error) { return s.read(run, lo, hi, false) }

// A segmentPart is some rows of one column of a segment.
type segmentPart struct {
	*segment
	lo, hi    int // the rows, counted from the start of the segment
	row       int // the first row in the result
	byteCount int // the size of the strings
	byteStart int // the offset of the strings in the result
}

// read frees each column of a segment after copying it, if consume is true.
func (s *Stream) read(run *work.Run, lo, hi int, consume bool) (*Input, error) {
	input := &Input{RowCount: hi - lo, Columns: s.Columns, Accumulator: s.accumulator, texts: make([]*column.Strings, len(s.types)), ints: make([][]int64, len(s.types))}
	var parts []segmentPart
	first := sort.Search(len(s.segments), func(i int) bool { return int(s.segments[i].firstRow)+s.segments[i].rowCount > lo })
	for i := first; i < len(s.segments) && int(s.segments[i].firstRow) < hi; i++ {
		start := int(s.segments[i].firstRow)
		parts = append(parts, segmentPart{segment: &s.segments[i], lo: max(lo-start, 0), hi: min(hi-start, s.segments[i].rowCount), row: max(start-lo, 0)})
	}
	buffers := make([][]int64, run.Threads)
	for index, sqlType := range s.types {
		readColumn := func(worker int, part *segmentPart) ([]byte, error) {
			if part.offsets == nil {
				return part.columns[index].Bytes, nil
			}
			size := part.getColumnSize(index)
			if len(buffers[worker]) <= size/8 {
				buffers[worker] = make([]int64, size/4+1)
			}
			data := view.Cast[byte](buffers[worker])[:size]
			return data, s.file.ReadAt(data, alignOffset(part.offsets[index]))
		}
		var copyPart func(part *segmentPart, data []byte)
		byteCount := 0
		if sqlType == bigIntType {
			input.ints[index] = work.MakeLarge[int64](input.RowCount)
			copyPart = func(part *segmentPart, data []byte) {
				copy(input.ints[index][part.row:], view.Cast[int64](data)[part.lo:part.hi])
			}
		} else {
			for i := range parts {
				part := &parts[i]
				if part.byteCount = part.getColumnSize(index) - sizeBytes*part.rowCount; part.hi-part.lo < part.rowCount {
					data, err := readColumn(0, part)
					if err != nil {
						return nil, err
					}
					part.byteCount = sumSizes(view.Cast[uint32](data)[part.lo:part.hi])
				}
				part.byteStart, byteCount = byteCount, byteCount+part.byteCount
			}
			bytes, ends := work.MakeLarge[byte](byteCount), work.MakeLarge[int](input.RowCount)
			input.texts[index] = column.FromBuffer(bytes, ends)
			copyPart = func(part *segmentPart, data []byte) {
				sizes, end := view.Cast[uint32](data), part.byteStart
				copy(bytes[end:], data[sizeBytes*part.rowCount+sumSizes(sizes[:part.lo]):][:part.byteCount])
				for row, size := range sizes[part.lo:part.hi] {
					end += int(size)
					ends[part.row+row] = end
				}
			}
		}
		const bytesPerStep = 4 << 20
		err := run.ParallelFor(len(parts), min(segmentsPerStep, 1+len(parts)*bytesPerStep/max(1, byteCount)), func(worker, lo, hi int) error {
			for i := lo; i < hi; i++ {
				data, err := readColumn(worker, &parts[i])
				if err != nil {
					return err
				}
				if copyPart(&parts[i], data); consume && parts[i].offsets == nil {
					parts[i].columns[index].Free()
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return input, nil
}

func sumSizes[T int | uint32](sizes []T) (total int) {
	for _, size := range sizes {
		total += int(size)
	}
	return total
}
