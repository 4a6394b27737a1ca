package session

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"kinjoin/engine/work"
)

const (
	arrowFileMagic   = "ARROW1"
	arrowStreamMagic = "\xff\xff\xff\xff"
)

// loadArrow loads Arrow IPC data, in stream or file format, into the temporary table input.Name. It reads the
// file input.Value, or source if that is "-".
func (s *Session) loadArrow(ctx context.Context, input NamedValue, source io.Reader) error {
	if input.Value != "-" {
		file, err := os.Open(input.Value)
		if err != nil {
			return errors.Unwrap(err)
		}
		defer file.Close()
		source, s.inputs[input.Value] = file, true
	}
	return work.CatchPanic(func() error {
		buffered := bufio.NewReaderSize(source, 1<<20)
		head, err := buffered.Peek(len(arrowFileMagic))
		switch {
		case bytes.HasPrefix(head, []byte(arrowFileMagic)):
			return s.loadArrowFile(ctx, input.Name, source, buffered)
		case bytes.HasPrefix(head, []byte(arrowStreamMagic)):
			stream, err := ipc.NewReader(terminatedStream{buffered})
			if err != nil {
				return newCorruptError(err)
			}
			defer stream.Release()
			return s.DB.LoadArrow(ctx, input.Name, stream.Schema(), stream)
		case err != nil && !errors.Is(err, io.EOF):
			return err
		case len(head) == 0:
			return errors.New("the input is empty")
		}
		return errors.New("the input is not Arrow IPC; for CSV, Parquet or JSON, name the file in the SQL, as in FROM 'orders.csv'")
	})
}

var errNoEndOfStream = errors.New("it ends without an end-of-stream marker; the producer must close its stream writer")

// terminatedStream requires an IPC stream to end with the end-of-stream marker, after which [ipc.Reader] reads
// nothing. The format makes the marker optional, but only the marker shows that no batch is missing.
type terminatedStream struct{ io.Reader }

func (s terminatedStream) Read(buffer []byte) (int, error) {
	n, err := s.Reader.Read(buffer)
	if errors.Is(err, io.EOF) {
		err = errNoEndOfStream
	}
	return n, err
}

// loadArrowFile loads the IPC file format into table. That format is read from its footer, so input from a pipe
// is buffered entirely in memory.
func (s *Session) loadArrowFile(ctx context.Context, table string, source, buffered io.Reader) error {
	randomAccess, ok := source.(ipc.ReadAtSeeker)
	if !ok || !isRegularFile(source) {
		data, err := io.ReadAll(buffered)
		if err != nil {
			return err
		}
		randomAccess = bytes.NewReader(data)
	}
	file, err := ipc.NewFileReader(randomAccess)
	if err != nil {
		return newCorruptError(err)
	}
	defer file.Close()
	return s.DB.LoadArrow(ctx, table, file.Schema(), file)
}

func newCorruptError(cause error) error {
	return fmt.Errorf("the Arrow data is truncated or corrupt: %w", cause)
}
