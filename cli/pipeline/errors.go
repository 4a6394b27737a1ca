package pipeline

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"kinjoin/cli/client"
	"kinjoin/engine/errcode"
)

// Error is an error whose message is written for a user who has not seen the SQL of the pipeline.
type Error struct {
	Message string
	Cause   error
}

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.Cause }

// listedRowNumber matches [RowNumber] and one separator in a list of columns.
var listedRowNumber = regexp.MustCompile(`"?` + RowNumber + `"?, |, "?` + RowNumber + `"?`)

// TranslateError returns err, which must not be nil, without references to the generated SQL. The names of the
// user's inputs replace those of the temporary tables.
func (p *Pipeline) TranslateError(err error) error {
	message := err.Error()
	if reported, ok := errors.AsType[*client.Error](err); ok {
		message = strings.Replace(message, reported.Error(), describeError(reported), 1)
	}
	message = listedRowNumber.ReplaceAllString(message, "")
	return &Error{Message: strings.NewReplacer(Left, p.Left.Name, Right, p.Right.Name).Replace(message), Cause: err}
}

// describeError returns the message of err without its type, code, function name or SQL excerpt.
func describeError(err *client.Error) string {
	switch missing := err.MissingColumn; {
	case missing != nil && missing.Candidates != "":
		return fmt.Sprintf("%s has no column named %s; the nearest: %s", missing.Relation, missing.Column, missing.Candidates)
	case missing != nil:
		return fmt.Sprintf("%s has no column named %s", missing.Relation, missing.Column)
	case err.Cause == nil:
		return err.Message
	case err.Cause.Code == errcode.ColumnConflict:
		return fmt.Sprintf("%s has a column %s, and the result adds one of that name; rename it", Left, err.Cause.Name)
	}
	return err.Cause.Message
}
