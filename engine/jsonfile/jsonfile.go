// Package jsonfile reads files of JSON objects as tables of text. A file is an array of objects or
// a sequence of them, such as JSON Lines. A number is returned as written, so no digit is lost.
package jsonfile

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"kinjoin/engine/header"
	"kinjoin/engine/textfile"
	"kinjoin/engine/view"
	"kinjoin/engine/work"
)

// Format implements textfile.Format for JSON files.
type Format struct {
	Keys     []string // The result of FindKeys.
	Encoding textfile.Encoding

	addsKeys bool // An unknown key is appended to the Keys of the batch instead of being an error.
}

// Framing returns the record boundaries. A record is one object.
func (Format) Framing(string) textfile.Framing {
	return textfile.Framing{CompleteLength: findCompleteLength, Hint: "each row must be a top-level object or an element of a top-level array"}
}

// Batch holds consecutive objects of one file.
type Batch struct {
	Format
	columnsByKey map[string]int
	// members holds the values of each column in row order. Objects may have few of the keys.
	members   [][]Member
	lastRows  []int // For each column, one more than the last row that has its key.
	rowCount  int
	depthGain int // The number of arrays that the block opens, minus those that it closes.
}

// Member is a value other than null, and the index of its row in the batch.
type Member struct {
	Row   int
	Value string
}

// NewParser returns an empty batch.
func (f Format) NewParser() *Batch {
	b := &Batch{Format: f, columnsByKey: map[string]int{}, members: make([][]Member, len(f.Keys)), lastRows: make([]int, len(f.Keys))}
	for i, key := range f.Keys {
		b.columnsByKey[key] = i
	}
	return b
}

// Len returns the number of rows.
func (b *Batch) Len() int { return b.rowCount }

// Members returns the values of column, in row order.
func (b *Batch) Members(column int) []Member { return b.members[column] }

// Parse replaces the rows of b with the objects of block.
func (b *Batch) Parse(block textfile.Block) error {
	b.rowCount, b.depthGain = 0, 0
	clear(b.lastRows)
	for i := range b.members {
		b.members[i] = b.members[i][:0]
	}
	text := view.String(block.Bytes)
	for rest := text; ; b.rowCount++ {
		gap := rest
		rest = strings.TrimLeft(rest, separators)
		gap = gap[:len(gap)-len(rest)]
		if b.depthGain += strings.Count(gap, "[") - strings.Count(gap, "]"); rest == "" {
			return nil
		}
		length, err := b.parseObject(rest)
		if err != nil {
			return fmt.Errorf("the object at line %d %w", block.FirstLine+int64(strings.Count(text[:len(text)-len(rest)], "\n")), err)
		}
		rest = rest[length:]
	}
}

// parseObject stores the object at the start of text as the next row, and returns its length.
func (b *Batch) parseObject(text string) (length int, err error) {
	switch length = findValueEnd(text); {
	case text[0] != '{':
		return 0, fmt.Errorf("must start with {, but starts with %.20q", text)
	case length < 0 || text[length-1] != '}':
		return 0, errors.New("is not closed; the file may be truncated")
	case !b.Encoding.IsValid(text[:length]):
		return 0, errors.New(b.Encoding.InvalidTextMessage())
	}
	for rest := trimSpace(text[1:length]); rest != "}"; {
		var key, value string
		if key, value, rest, err = cutMember(rest); err == nil {
			err = b.storeMember(key, value)
		}
		if err != nil {
			return 0, fmt.Errorf("cannot be read: %w", err)
		}
	}
	return length, nil
}

// storeMember stores a member of the next row. key and value are as written.
func (b *Batch) storeMember(key, value string) (err error) {
	if key, err = decodeValue(key); err != nil {
		return err
	}
	column, isKnown := b.columnsByKey[key]
	switch {
	case isKnown && b.lastRows[column] > b.rowCount:
		return fmt.Errorf("it has the key %.40q twice", key)
	case isKnown:
	case !b.addsKeys:
		return fmt.Errorf("its key %.40q was added after the statement was prepared", key)
	case len(b.Keys) == header.MaxColumns:
		return header.ErrTooManyColumns
	default:
		key, column = strings.Clone(key), len(b.Keys)
		b.columnsByKey[key] = column
		b.Keys, b.members, b.lastRows = append(b.Keys, key), append(b.members, nil), append(b.lastRows, 0)
	}
	if b.lastRows[column] = b.rowCount + 1; value == "null" {
		return nil
	}
	value, err = decodeValue(value)
	b.members[column] = append(b.members[column], Member{b.rowCount, value})
	return err
}

// FindKeys reads all of files, and returns the keys of their objects in order of appearance.
func FindKeys(run *work.Run, files textfile.Files) (keys []string, err error) {
	isKnown := map[string]bool{}
	for _, path := range files.Paths {
		files.Paths = []string{path}
		scan := textfile.NewScan(run, files, Format{Encoding: files.Encoding, addsKeys: true})
		keys, err = appendKeys(keys, isKnown, scan.NewCursor(), path)
		if scan.Close(); err != nil {
			return nil, err
		}
	}
	return keys, nil
}

// appendKeys appends the keys of the file at path, which cursor reads, that are not in isKnown.
func appendKeys(keys []string, isKnown map[string]bool, cursor *textfile.Cursor[*Batch], path string) ([]string, error) {
	for depth := 0; ; {
		batch, err := cursor.Next()
		switch {
		case errors.Is(err, io.EOF) && depth != 0:
			return nil, textfile.WrapReadError(path, errors.New("its square brackets are unbalanced; the file may be truncated"))
		case errors.Is(err, io.EOF):
			return keys, nil
		case err != nil:
			return nil, err
		}
		depth += batch.depthGain
		for _, key := range batch.Keys {
			if !isKnown[key] {
				keys, isKnown[key] = append(keys, key), true
			}
		}
		if len(keys) > header.MaxColumns {
			return nil, textfile.WrapReadError(path, header.ErrTooManyColumns)
		}
	}
}
