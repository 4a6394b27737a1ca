package textfile

import "sync"

// Cursor returns parsed blocks to one goroutine. While a scan has fewer cursors than threads, each
// cursor uses the idle threads to read and parse ahead.
type Cursor[P Parser] struct {
	scan    *Scan[P]
	current *task[P]
	pending []*task[P]
}

// task reads and parses one block.
type task[P Parser] struct {
	block    Block
	parser   P
	readDone chan struct{} // Closed when block has been read.
	wait     func() error
}

// NewCursor returns a cursor over the blocks that no other cursor of s takes.
func (s *Scan[P]) NewCursor() *Cursor[P] {
	s.cursors.Add(1)
	return &Cursor[P]{scan: s, current: &task[P]{parser: s.format.NewParser()}}
}

// Next returns a parser that holds the next block, or io.EOF. The parser is valid until the next
// call.
func (c *Cursor[P]) Next() (P, error) {
	s := c.scan
	if threadsPerCursor := min(s.run.Threads/int(s.cursors.Load()), maxReadAhead); threadsPerCursor > 1 {
		for c.readAhead(c.current); len(c.pending) <= threadsPerCursor; {
			c.readAhead(&task[P]{parser: s.format.NewParser()})
		}
	}
	if len(c.pending) == 0 {
		return c.current.parser, s.readAndParse(c.current, func() {})
	}
	c.current, c.pending = c.pending[0], c.pending[1:]
	return c.current.parser, c.current.wait()
}

// readAhead runs t in the background and queues it. Queued tasks read their blocks in order and
// parse them concurrently.
func (c *Cursor[P]) readAhead(t *task[P]) {
	var previous chan struct{}
	if len(c.pending) > 0 {
		previous = c.pending[len(c.pending)-1].readDone
	}
	t.readDone = make(chan struct{})
	c.scan.tasks.Add(1)
	t.wait = c.scan.run.Go(func() error {
		defer c.scan.tasks.Done()
		markReadDone := sync.OnceFunc(func() { close(t.readDone) })
		defer markReadDone()
		if previous != nil {
			<-previous
		}
		return c.scan.readAndParse(t, markReadDone)
	})
	c.pending = append(c.pending, t)
}

// readAndParse reads the next block into t, calls onRead, and parses the block.
func (s *Scan[P]) readAndParse(t *task[P], onRead func()) error {
	if err := s.readNextBlock(&t.block); err != nil {
		return err
	}
	onRead()
	t.block.Run = s.run
	if err := t.parser.Parse(t.block); err != nil {
		return WrapReadError(t.block.Path, err)
	}
	return nil
}
