package textfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"kinjoin/engine/work"
)

const (
	defaultBlockSize = 256 << 10
	maxReadAhead     = 8
	maxHeadSize      = 32 << 10
)

// Files describes the input of a Scan.
type Files struct {
	Paths     []string
	Open      func(path string) (io.ReadCloser, error)
	Encoding  Encoding
	BlockSize int // In bytes; 0 selects defaultBlockSize.
}

// Block holds complete records of one file.
type Block struct {
	Path      string
	FirstLine int64
	Bytes     []byte
	// Head is the start of the file: its complete lines within maxHeadSize and the first block.
	Head string
	// Run is the run of the scan. A parser that reads more than the block must stop when it is cancelled.
	Run *work.Run
}

// Parser parses a block and holds the result until its next call. It may modify the block's bytes.
type Parser interface {
	Parse(Block) error
}

// Format defines how files are split into records and how the records are parsed.
type Format[P Parser] interface {
	Framing(path string) Framing
	NewParser() P
}

// Scan distributes the records of a list of files among any number of cursors. A single cursor
// receives them in order. Memory use is proportional to the number of threads, not to the size of
// the files.
type Scan[P Parser] struct {
	run     *work.Run
	format  Format[P]
	files   Files
	cursors atomic.Int64
	tasks   sync.WaitGroup

	mutex     sync.Mutex // Guards files.Paths and openFiles.
	openFiles []*file
}

// file is an input file. Only the goroutine that holds its mutex reads it.
type file struct {
	sync.Mutex
	splitter
	path   string
	head   string
	closer io.Closer
}

// NewScan returns a scan of files in the given format. Files are opened on demand.
func NewScan[P Parser](run *work.Run, files Files, format Format[P]) *Scan[P] {
	return &Scan[P]{run: run, format: format, files: files}
}

// Close waits for the read-ahead tasks and closes the open files. No cursor may be in use.
func (s *Scan[P]) Close() {
	s.tasks.Wait()
	for _, f := range s.openFiles {
		f.close()
	}
}

func (f *file) close() {
	if f.atEOF = true; f.closer != nil {
		_ = f.closer.Close() // The file is read-only, so no data is lost.
		f.closer = nil
	}
}

// acquireFile locks and returns an idle open file, or else the next unopened file, or else waits
// for a busy one. Several files are therefore decompressed in parallel. It returns nil when no file
// remains.
func (s *Scan[P]) acquireFile() *file {
	s.mutex.Lock()
	for _, f := range s.openFiles {
		if f.TryLock() {
			s.mutex.Unlock()
			return f
		}
	}
	if len(s.files.Paths) > 0 {
		s.openFiles = append(s.openFiles, &file{path: s.files.Paths[0]})
		s.files.Paths = s.files.Paths[1:]
	}
	if len(s.openFiles) == 0 {
		s.mutex.Unlock()
		return nil
	}
	f := s.openFiles[len(s.openFiles)-1]
	s.mutex.Unlock()
	f.Lock()
	return f
}

// readNextBlock reads the next non-empty block of any file into b, or returns io.EOF.
func (s *Scan[P]) readNextBlock(b *Block) error {
	for b.Bytes = b.Bytes[:0]; len(b.Bytes) == 0; {
		if err := s.run.Err(); err != nil {
			return err
		}
		f := s.acquireFile()
		if f == nil {
			return io.EOF
		}
		if err := s.readBlock(f, b); err != nil {
			return WrapReadError(f.path, err)
		}
	}
	return nil
}

// WrapReadError adds path to err.
func WrapReadError(path string, err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("cannot read '%s': the compressed file is truncated", path)
	}
	return fmt.Errorf("cannot read '%s': %w", path, err)
}

// readBlock reads the next block of f into b and unlocks f. It closes f at its end or on an error.
func (s *Scan[P]) readBlock(f *file, b *Block) (err error) {
	defer f.Unlock()
	if f.atEOF {
		return nil
	}
	isFirstBlock := f.text == nil
	if isFirstBlock {
		err = s.openFile(f)
	}
	if err == nil {
		b.Bytes, b.FirstLine, err = f.nextBlock(b.Bytes)
	}
	if isFirstBlock {
		if f.head = string(b.Bytes[:min(len(b.Bytes), maxHeadSize)]); len(b.Bytes) > maxHeadSize {
			f.head = f.head[:CompleteLinesLength(f.head)]
		}
	}
	b.Path, b.Head = f.path, f.head
	if f.atEOF || err != nil {
		f.close()
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.openFiles = slices.DeleteFunc(s.openFiles, func(other *file) bool { return other == f })
	}
	return err
}

func (s *Scan[P]) openFile(f *file) error {
	raw, err := s.files.Open(f.path)
	if err != nil {
		return err
	}
	f.closer = raw
	text, err := NewReader(raw, s.files.Encoding)
	if err != nil {
		return err
	}
	f.splitter = splitter{Framing: s.format.Framing(f.path), text: text, blockSize: cmp.Or(s.files.BlockSize, defaultBlockSize)}
	return f.skipPreamble()
}
