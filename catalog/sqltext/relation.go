package sqltext

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// Relation is a parsed relation argument: a table, view, CTE, file, table function call or query.
type Relation struct {
	SQL  string // the FROM item
	Name string // the name or alias; empty for a query or call that has no alias
	// NameParts holds the unquoted parts of the dotted name, if IsName is true.
	NameParts []string

	IsName    bool // the argument is only the name of a table, view, CTE or host object, with an optional alias
	IsParquet bool
	IsText    bool // the argument is the path of a CSV file or a workbook, whose columns are all VARCHAR
	// JSONPath is the path of a JSON file, if the argument is only that.
	JSONPath string
	hasAlias bool
}

// Aliased returns r.SQL with r.Name as its alias.
func (r Relation) Aliased() string {
	if r.hasAlias {
		return r.SQL
	}
	return r.SQL + " AS " + QuoteIdentifier(r.Name)
}

var (
	plainName  = regexp.MustCompile(`^[\pL\pN_-]+$`)
	csvPath    = regexp.MustCompile(`(?i)\.(csv|tsv|txt)(\.gz|\.zst)?$`)
	jsonPath   = regexp.MustCompile(`(?i)\.(json|jsonl|ndjson)(\.gz|\.zst)?$`)
	nonCSVPath = regexp.MustCompile(`(?i)\.(parquet|json|jsonl|ndjson|arrow)(\.gz|\.zst)?$|^[^"'(\s]*[/\\*][^"'(]*$`)
	// This includes the formats that read_xlsx rejects with an explanation. Excel forbids /\*? in the name of a sheet.
	workbookPath = regexp.MustCompile(`(?i)^(.*\.(?:xlsx|xlsm|xltx|xlsb|xls))(?:#([^/\\*?]+))?$`)
)

// IsJSONPath reports whether path has the extension of a JSON or JSON Lines file.
func IsJSONPath(path string) bool { return jsonPath.MatchString(path) }

// IsWorkbookPath reports whether path has the extension of a spreadsheet, optionally followed by "#" and a sheet name.
func IsWorkbookPath(path string) bool { return workbookPath.MatchString(path) }

// CutSheetName splits a path such as book.xlsx#Sheet1. It returns any other path unchanged, with an empty sheet.
func CutSheetName(path string) (file, sheet string) {
	if match := workbookPath.FindStringSubmatch(path); match != nil {
		return match[1], match[2]
	}
	return path, ""
}

// ParseRelation parses the relation argument in text.
func ParseRelation(text string) (Relation, error) {
	text = strings.TrimSpace(text)
	tokens, err := parseTopLevel(text)
	// In SQL that contains the path of a sheet, a quote precedes the extension.
	file, sheet := CutSheetName(text)
	isTextPath := csvPath.MatchString(text) || IsWorkbookPath(text) && (sheet == "" || !strings.ContainsAny(file, `'"`))
	switch {
	case plainName.MatchString(text):
		return Relation{SQL: QuoteIdentifier(text), Name: text, NameParts: []string{text}, IsName: true}, nil
	case err == nil && startsQuery(tokens) && !isTextPath:
		return Relation{SQL: "(" + sliceTokens(text, tokens) + ")"}, nil
	case isTextPath || nonCSVPath.MatchString(text):
		return newFileRelation(text), nil
	case err != nil:
		return Relation{}, err
	}

	relation := Relation{SQL: sliceTokens(text, tokens)}
	rest := tokens[1:]
	if tokens[0].Text[0] == '\'' {
		relation = newFileRelation(tokens[0].Value())
	} else if parts := parseQualifiedName(tokens); len(parts) > 0 && !isCall(tokens[2*len(parts)-1:]) {
		rest = tokens[2*len(parts)-1:]
		relation.Name, relation.NameParts = parts[len(parts)-1], slices.Clone(parts)
		for i, part := range parts {
			parts[i] = QuoteIdentifier(part)
		}
		relation.SQL, relation.IsName = strings.Join(parts, "."), true
	} else {
		for i, t := range tokens {
			if t.Text[0] == '(' {
				relation.SQL, rest = sliceTokens(text, tokens[:i+1]), tokens[i+1:]
				relation.IsParquet = i == 1 && tokens[0].Is("read_parquet")
				break
			}
		}
	}
	if len(rest) > 0 {
		relation.SQL, relation.JSONPath = relation.SQL+" "+sliceTokens(text, rest), ""
		if name, ok := parseAlias(rest); ok {
			relation.Name, relation.hasAlias = name, true
		} else {
			relation.IsName, relation.IsParquet = false, false
		}
	}
	return relation, nil
}

// JSONPathKernel is the kernel of read_json that returns the query that reads a JSON path.
const JSONPathKernel = "plan_path"

func newFileRelation(name string) Relation {
	relation := Relation{SQL: QuoteLiteral(name), Name: path.Base(name), IsParquet: strings.EqualFold(path.Ext(name), ".parquet")}
	switch {
	case IsWorkbookPath(name):
		relation.SQL, relation.IsText = "kin.main.read_xlsx("+relation.SQL+")", true
	case csvPath.MatchString(name):
		relation.SQL, relation.IsText = "kin.main.read_csv("+relation.SQL+")", true
	case IsJSONPath(name):
		relation.SQL, relation.JSONPath = Format("query(%s(%s))", QualifyInternalName("read_json", JSONPathKernel), relation.SQL), name
	}
	return relation
}

// parseQualifiedName returns the parts of the dotted name at the start of tokens.
func parseQualifiedName(tokens []Token) (parts []string) {
	for i := 0; i < len(tokens) && (i == 0 || tokens[i-1].Text == "."); i += 2 {
		if !tokens[i].IsName() {
			return nil
		}
		parts = append(parts, tokens[i].Value())
	}
	return parts
}

func isCall(afterName []Token) bool { return len(afterName) > 0 && afterName[0].Text[0] == '(' }

// parseAlias returns the name in tokens, and whether tokens have the form "[AS] name [(columns)]".
func parseAlias(tokens []Token) (string, bool) {
	if len(tokens) > 1 && tokens[0].Is("as") {
		tokens = tokens[1:]
	} else if tokens[0].Is("at", "tablesample", "pivot", "unpivot") {
		return "", false // these clauses are also followed by parentheses
	}
	return tokens[0].Value(), tokens[0].IsName() && (len(tokens) == 1 || len(tokens) == 2 && isCall(tokens[1:]))
}
