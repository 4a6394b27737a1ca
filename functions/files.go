package functions

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"kinjoin/catalog/binding"
	"kinjoin/catalog/call"
	"kinjoin/engine/errcode"
	"kinjoin/engine/textfile"
	"kinjoin/engine/work"
)

var (
	pathParam     = call.Param{Name: "path", Doc: "A file, a directory, a glob or a list of them. Files may be compressed with gzip or zstd."}
	encodingParam = call.Param{Name: "encoding", Default: "utf-8", Doc: "The character encoding, such as `'cp949'`, `'euc-kr'`, `'shift-jis'`, `'utf-16'` or `'windows-1252'`. It is never auto-detected."}
)

// findFiles reads the options path and encoding, and expands globs.
func findFiles(args *call.Args, session *binding.Session) (files textfile.Files, err error) {
	files.Open = newFileOpener(session)
	if files.Encoding, err = textfile.LookupEncoding(args.Text("encoding")); err != nil {
		return files, errcode.WithDefault(errcode.InvalidArgument, err)
	}
	for _, pattern := range args.TextList("path") {
		paths, err := expandPath(session, pattern)
		if err != nil {
			return files, err
		}
		files.Paths = append(files.Paths, paths...)
	}
	if len(files.Paths) == 0 {
		return files, newNoPathError()
	}
	return files, nil
}

func newNoPathError() error {
	return errcode.Errorf(errcode.InvalidArgument, "path must name at least one file").WithName("path")
}

func newFileOpener(session *binding.Session) func(path string) (io.ReadCloser, error) {
	return func(path string) (io.ReadCloser, error) { return session.OpenFile(path) }
}

// parsedBlock is a parser that holds the rows of one block.
type parsedBlock interface {
	textfile.Parser
	Len() int
}

// scanFiles returns a parallel scan of files. write copies one column of block, starting at firstRow, to the given rows
// of out.
func scanFiles[P parsedBlock](session *binding.Session, files textfile.Files, format textfile.Format[P],
	write func(out *binding.Output, rows []int, block P, column, firstRow int),
) *binding.Scan {
	ctx, cancel := context.WithCancel(context.Background())
	run := work.NewRun(ctx, session.Limits())
	scan := textfile.NewScan(run, files, format)
	newReader := func() binding.Reader {
		var block P
		cursor, firstRow, length := scan.NewCursor(), 0, 0
		return func(outputs []*binding.Output) (count int, err error) {
			for firstRow == length {
				if block, err = cursor.Next(); errors.Is(err, io.EOF) {
					return 0, nil
				} else if err != nil {
					return 0, errcode.WithDefault(errcode.InvalidInput, err)
				}
				firstRow, length = 0, block.Len()
			}
			rows := binding.RowIndexes(min(length-firstRow, binding.MaxBatchRows))
			for column, out := range outputs {
				if out != nil {
					write(out, rows, block, column, firstRow)
				}
			}
			firstRow += len(rows)
			return len(rows), nil
		}
	}
	return &binding.Scan{MaxThreads: run.Threads, NewReader: newReader, Close: func() { cancel(); scan.Close() }, Files: files.Paths}
}

// estimateRows estimates the row count from the size of the first file, for the optimizer. It also detects at bind time
// that the file cannot be opened.
func estimateRows(session *binding.Session, files textfile.Files) (int64, error) {
	const bytesPerRow = 100
	if isPipe(files.Paths[0]) {
		return binding.MaxBatchRows, nil // closing a pipe would stop its writer
	}
	file, err := session.OpenFile(files.Paths[0])
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return max(1, file.Size()/bytesPerRow) * int64(len(files.Paths)), nil
}

// getModTime returns the modification time of a local file, or the zero time for a pipe or a remote file.
func getModTime(path string) time.Time {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		return info.ModTime()
	}
	return time.Time{}
}

// readFileSamples implements [logs.Timelines.ReadSamples] for a large local file that DuckDB has opened, and so permits reading.
func readFileSamples(path string, count, size int) (samples []string) {
	file, err := os.Open(path) //nolint:gosec // The user named the file.
	if err != nil {
		return nil
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() < int64(8*count*size) {
		return nil
	}
	buffer := make([]byte, size)
	for i := range int64(count) {
		if _, err := file.ReadAt(buffer, i*(info.Size()-int64(size))/int64(count-1)); err != nil {
			return nil
		}
		samples = append(samples, string(buffer))
	}
	return samples
}

func isPipe(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket|os.ModeCharDevice) != 0
}
