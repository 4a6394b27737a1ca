package session

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"kinjoin/catalog/sqltext"
	"kinjoin/cli/outfile"
)

// CreateFile opens an output file for path. It returns an error if the file would replace an input.
func (s *Session) CreateFile(path string) (*outfile.File, error) {
	file, err := outfile.Create(path)
	if err != nil || s.committedOutputs[path] {
		return file, err
	}
	for pattern := range s.inputs {
		if err := checkNotOverwritten(file, pattern); err != nil {
			file.Discard()
			return nil, err
		}
	}
	return file, nil
}

func checkNotOverwritten(file *outfile.File, pattern string) error {
	paths, _ := filepath.Glob(pattern) // A malformed pattern matches nothing.
	if strings.Contains(pattern, "**") {
		paths = append(paths, matchRecursiveGlob(pattern, file.Path)...)
	}
	for _, path := range append(paths, pattern) {
		if info, err := os.Stat(path); err == nil && file.Replaces(info) {
			return fmt.Errorf("%s is an input and cannot be overwritten; choose another output path", file.Path)
		}
	}
	return nil
}

// matchRecursiveGlob returns the forms of path, absolute and with symbolic links resolved, that match pattern, a
// glob with **. It does not expand the glob, which could traverse the whole file system.
func matchRecursiveGlob(pattern, path string) (matches []string) {
	pattern, _ = filepath.Abs(pattern)
	base, rest := doublestar.SplitPattern(pattern)
	realBase, _ := filepath.EvalSymlinks(base)
	path, _ = filepath.Abs(path)
	realPath, _ := filepath.EvalSymlinks(path)
	for base, path := range map[string]string{base: path, realBase: realPath} {
		if relative, err := filepath.Rel(base, path); err == nil && filepath.IsLocal(relative) && doublestar.MatchUnvalidated(rest, relative) {
			matches = append(matches, path)
		}
	}
	return matches
}

// ProtectInput records that the path or glob pattern may be read, so that no output replaces it. The path need
// not exist.
func (s *Session) ProtectInput(pattern string) error {
	pattern, _ = sqltext.CutSheetName(expandHome(pattern))
	info, err := os.Stat(pattern)
	isGlob := strings.ContainsAny(pattern, "*?[") && strings.ContainsAny(pattern, "./")
	if err != nil && !isGlob {
		return nil
	}
	if err == nil && (info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0 || outfile.IsDescriptor(pattern)) {
		s.readsPipe = true
	}
	if s.inputs[pattern] = true; s.file == nil {
		return nil
	}
	return checkNotOverwritten(s.file, pattern)
}

// ProtectInputFiles is like [Session.ProtectInput], but if path is a directory it protects the files in it.
func (s *Session) ProtectInputFiles(path string) error {
	if info, err := os.Stat(expandHome(path)); err == nil && info.IsDir() {
		path = filepath.Join(path, "*")
	}
	return s.ProtectInput(path)
}

// protectStatementInputs protects every string in sql as a possible path, except for INSERT values and COPY
// destinations. It also protects unquoted names such as orders.csv, and recurses into strings that contain SQL,
// which a kin function may execute.
func (s *Session) protectStatementInputs(sql string) error { return s.protectNestedInputs(sql, 0) }

func (s *Session) protectNestedInputs(sql string, depth int) (err error) {
	var first, before, previous sqltext.Token
	inReaderPaths := false
	for token := range sqltext.SignificantTokens(sql) {
		if first.Text == "" {
			first = token
		}
		// The first argument of a reader function is a path or a list of paths.
		inReaderPaths = token.Is("read_csv", "read_json", "read_logs", "read_xlsx") || inReaderPaths && (token.Kind == sqltext.String || token.Is("(", "[", ","))
		switch {
		case first.Is("INSERT") && token.Is("VALUES"):
			return nil
		case previous.Is("TO"):
		case token.Kind == sqltext.String:
			add := s.ProtectInput
			if inReaderPaths || filepath.Ext(token.Value()) == ".csv" {
				add = s.ProtectInputFiles
			}
			if err = add(token.Value()); err == nil && depth < maxDepth && strings.Contains(token.Text, "(") {
				err = s.protectNestedInputs(token.Value(), depth+1)
			}
		case token.Kind == sqltext.QuotedName:
			err = s.ProtectInput(token.Value())
		case token.Kind == sqltext.Word && previous.Is("."):
			err = s.ProtectInput(before.Value() + "." + token.Text)
		}
		if err != nil {
			return err
		}
		before, previous = previous, token
	}
	return nil
}
