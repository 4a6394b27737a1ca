package jsonfile

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"strings"

	"kinjoin/engine/view"
)

// This file finds the boundaries of JSON values. jsontext.Decoder is unsuitable, because it rejects
// NaN and Infinity, which Python writes, and trailing commas, which DuckDB accepts.

// separators are the characters that may stand between the objects of a file.
const separators = " \t\r\n,[]"

// trimSpace removes the whitespace and other control characters at the start of text.
func trimSpace(text string) string {
	for text != "" && text[0] <= ' ' {
		text = text[1:]
	}
	return text
}

// findValueEnd returns the length of the value at the start of text, or -1 if text ends within a
// string, an array or an object. It does not validate the value.
func findValueEnd(text string) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
			if i >= len(text) {
				return -1
			}
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		default:
			if depth == 0 {
				return strings.IndexAny(text, separators+"}")
			}
		}
		if depth <= 0 {
			return i + 1
		}
	}
	return -1
}

// findCompleteLength returns the length of the longest prefix of text that ends after a value.
func findCompleteLength(text string) (length int) {
	for {
		rest := strings.TrimLeft(text[length:], separators)
		end := findValueEnd(rest)
		if end <= 0 {
			return length
		}
		length = len(text) - len(rest) + end
	}
}

// cutMember splits the first member from text, which is the rest of an object. key and value are
// as written.
func cutMember(text string) (key, value, rest string, err error) {
	keyEnd := findValueEnd(text)
	if text[0] != '"' || keyEnd < 0 {
		return "", "", "", fmt.Errorf("expected a key in double quotes at %.20q", text)
	}
	key = text[:keyEnd]
	rest, hasColon := strings.CutPrefix(trimSpace(text[keyEnd:]), ":")
	rest = trimSpace(rest)
	valueEnd := findValueEnd(rest)
	if !hasColon || valueEnd <= 0 {
		return "", "", "", fmt.Errorf("expected a colon and a value after %.40s", key)
	}
	value, rest = rest[:valueEnd], trimSpace(rest[valueEnd:])
	rest, hasComma := strings.CutPrefix(rest, ",")
	if !hasComma && rest != "}" {
		return "", "", "", fmt.Errorf("expected a comma after the value of %.40s", key)
	}
	return key, value, trimSpace(rest), nil
}

// decodeValue returns the text of a string, and any other value as written, without the whitespace
// of an array or an object.
func decodeValue(value string) (string, error) {
	switch {
	case value[0] == '"' && !strings.Contains(value, `\`):
		return value[1 : len(value)-1], nil
	case value[0] == '"':
		decoded, err := jsontext.AppendUnquote(nil, value)
		if syntaxError, isSyntaxError := errors.AsType[*jsontext.SyntacticError](err); isSyntaxError {
			err = syntaxError.Err
		}
		return string(decoded), err
	case value[0] == '{' || value[0] == '[':
		if compacted := jsontext.Value(value); compacted.Compact() == nil {
			return string(compacted), nil
		}
	case value != "NaN" && strings.TrimPrefix(value, "-") != "Infinity" && !jsontext.Value(view.Bytes(value)).IsValid():
		return "", fmt.Errorf("%.20q is not a JSON value", value)
	}
	return value, nil
}
