package sqltests

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"kinjoin/catalog/sqltext"
	"kinjoin/engine/outofcore/outofcoretest"
)

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func writeWorkbook(t *testing.T, path string, rows ...[]any) {
	t.Helper()
	book := excelize.NewFile()
	for i, row := range rows {
		if err := book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row); err != nil {
			t.Fatal(err)
		}
	}
	if err := book.SaveAs(path); err != nil {
		t.Fatal(err)
	}
}

// writeFieldFiles writes a file for each reader, with one field called name and a row for each of values. It returns the call of
// each reader without its closing parenthesis.
func writeFieldFiles(t *testing.T, name string, values ...string) (calls []string) {
	t.Helper()
	var csv, json, logfmt, lines strings.Builder
	cells := [][]any{{name}}
	csv.WriteString(sqltext.QuoteIdentifier(name) + "\n")
	for _, value := range values {
		cells = append(cells, []any{value})
		fmt.Fprintln(&csv, sqltext.QuoteIdentifier(value))
		fmt.Fprintf(&json, "{%q: %q}\n", name, value)
		fmt.Fprintf(&logfmt, "k=%q\n", value)
		fmt.Fprintf(&lines, "<%s>\n", value)
	}
	for path, content := range map[string]string{"f.csv": csv.String(), "f.json": json.String(), "f.logfmt": logfmt.String(), "f.log": lines.String()} {
		writeFile(t, path, content)
	}
	writeWorkbook(t, "f.xlsx", cells...)
	names := ", names := [" + sqltext.QuoteLiteral(name) + "]"
	calls = []string{
		"kin.read_csv('f.csv', header := true, delimiter := ','",
		"kin.read_xlsx('f.xlsx', header := true",
		"kin.read_json('f.json'",
		"kin.read_logs('f.json', format := 'json'",
		"kin.read_logs('f.log', format := 'nginx', layout := '<$http_a>'" + names,
		"kin.read_logs('f.log', format := 'apache', layout := '<%{a}i>'" + names,
		"kin.read_logs('f.log', format := 'log4j', layout := '<%X{a}>'" + names,
	}
	if name == "k" {
		calls = append(calls, "kin.read_logs('f.logfmt', format := 'logfmt'")
	}
	return calls
}

func TestReadersPreserveUnusualNames(t *testing.T) {
	host := newHostWithPeople(t)
	for _, name := range append([]string{"k", "x'); --", "${a}", `\0`, "*"}, unusualNames...) {
		for _, call := range writeFieldFiles(t, name, "7") {
			sql := fmt.Sprintf("SELECT %s FROM %s, types := {%s: 'SMALLINT'})", sqltext.QuoteIdentifier(name), call, sqltext.QuoteLiteral(name))
			expectValues(t, host, sql, "7")
		}
		// A layout may also derive the name of a field from the text in braces.
		for format, layout := range map[string]string{"apache": "<%{" + name + "}i>", "log4j": "<%X{" + name + "}>"} {
			sql := readAllColumnsSQL(fmt.Sprintf("FROM kin.read_logs('f.log', format := '%s', layout := %s)", format, sqltext.QuoteLiteral(layout)))
			if err := host.Exec(sql); err != nil && !strings.Contains(err.Error(), "layout") {
				t.Errorf("%s: %.300v", sql, err)
			}
		}
	}
}

// Unless longMode is set, each reader gets every seventh type.
func TestReadersCastToEveryTypeWithoutInternalError(t *testing.T) {
	host := newHostWithPeople(t)
	calls := writeFieldFiles(t, "k", "1", "-1.5", "true", "2024-02-29 10:00:00+09", "[1]", "{a: 1}", "1e999", "김")
	// In DuckDB 1.5, TRY_CAST to GEOMETRY fails instead of returning NULL.
	for i, row := range must(host.Query("SELECT column_type FROM (DESCRIBE FROM test_all_types()) WHERE length(column_type) < 200 AND column_type <> 'GEOMETRY'"))(t) {
		for offset, call := range calls {
			if !longMode && (offset+i)%7 != 0 {
				continue
			}
			sql := readAllColumnsSQL(fmt.Sprintf("FROM %s, types := {'k': %s})", call, sqltext.QuoteLiteral(*row[0])))
			// read_logs reports a value that cannot be cast in parse_error.
			if err := host.Exec(sql); err != nil && (exposesInternals(err, sql) || strings.Contains(call, "read_logs") && !strings.Contains(err.Error(), "KIN_INVALID_ARGUMENT")) {
				t.Errorf("%s: %.300v", sql, err)
			}
		}
	}
}

// Each call spills its keys, and is canceled at a random moment or exceeds max_temp_directory_size.
func TestInterruptedSpillsLeaveNoOpenFile(t *testing.T) {
	directory, database, random := t.TempDir(), openDatabase(t, ""), rand.New(rand.NewPCG(1, 1))
	host := connect(t, database)
	mustExec(t, host, "SET threads = 2; SET memory_limit = '48MB'; SET temp_directory = "+sqltext.QuoteLiteral(directory))
	mustExec(t, host, "CREATE VIEW t AS SELECT range AS id, md5((range // 2)::VARCHAR) AS k FROM range(300000)")
	calls := []string{"block_pairs('t', 'k', keep := 'id')", "similar_pairs('t', 'k', keep := 'id')", "connected_components('t', 'k', 'k[:5]')", "dedupe('t')"}
	rounds := 1
	if longMode {
		rounds = 10
	}
	for range rounds {
		for _, call := range calls {
			sql := "SELECT count(*) FROM kin." + call
			mustExec(t, host, "SET max_temp_directory_size = '1GB'")
			ctx, cancel := context.WithTimeout(t.Context(), time.Duration(random.IntN(400))*time.Millisecond)
			if _, err := database.ExecContext(ctx, sql); err != nil && exposesInternals(err, sql) {
				t.Errorf("%s: %v", sql, err)
			}
			cancel()
			expectNoOpenJobs(t, host)
			mustExec(t, host, "SET max_temp_directory_size = '2MB'")
			if err := host.Exec(sql); err == nil || !strings.Contains(err.Error(), "max_temp_directory_size") {
				t.Errorf("%s returned %v, expected it to exceed max_temp_directory_size", sql, err)
			}
			expectNoOpenJobs(t, host)
		}
	}
	if files := outofcoretest.ListFiles(directory); len(files) > 0 {
		t.Errorf("the spill files %v remain", files)
	}
}

func TestSyslogYearFollowsModificationTime(t *testing.T) {
	host := newHostWithPeople(t)
	for path, modified := range map[string]time.Time{"a.log": time.Date(2021, 1, 2, 0, 0, 0, 0, time.UTC), "b.log": time.Date(2016, 3, 1, 0, 0, 0, 0, time.UTC)} {
		writeFile(t, path, "Dec 31 23:59:59 web1 cron[7]: a\nJan  1 00:00:01 web1 cron[7]: b\n")
		if err := os.Chtimes(path, modified, modified); err != nil {
			t.Fatal(err)
		}
	}
	expectValues(t, host, "SELECT list(year(ts) ORDER BY ts) FROM kin.read_logs('?.log', format := 'syslog')", "[2015, 2016, 2020, 2021]")
}

func TestSyslogYearsFollowLineOrder(t *testing.T) {
	host := newHostWithPeople(t)
	listDates := func(first string, count int, step time.Duration) (dates []string) {
		for i := range count {
			dates = append(dates, must(time.Parse(time.DateOnly, first))(t).Add(time.Duration(i)*step).Format(time.DateOnly))
		}
		return dates
	}
	const day = 24 * time.Hour
	// A line with the prefix ? must get a parse error unless year is set.
	for name, dates := range map[string][]string{
		"many blocks":            listDates("2019-03-01", 50_000, 45*time.Minute),
		"sparse, then dense":     slices.Concat(listDates("2019-03-01", 800, time.Minute), listDates("2019-04-01", 30, 30*day), listDates("2021-11-25", 55_000, time.Second)),
		"one large day":          listDates("2021-11-25", 50_000, time.Second),
		"long gaps":              {"2019-11-05", "2020-02-29", "2020-12-01", "2021-01-10", "2021-08-01", "2022-01-02"},
		"disorder at New Year":   {"2019-06-01", "2019-12-31", "2020-01-01", "2019-12-31", "2020-01-01", "2020-07-01", "2020-12-20", "2021-01-05"},
		"newest file first":      {"2021-01-03", "2021-01-10", "2020-12-01", "2020-12-20"},
		"a step back":            {"2021-02-01", "2021-06-01", "2021-02-10", "2021-06-20"},
		"a wrong clock":          {"2021-10-01", "2021-10-02", "2021-10-03", "2021-01-01", "2021-10-04"},
		"a wrong clock, at last": {"2021-10-01", "2021-10-02", "2021-10-03", "2021-01-01"},
		"an ambiguous step":      {"?2019-06-01", "2019-02-01", "2019-10-01", "2020-03-01", "2020-09-01"},
	} {
		var text strings.Builder
		var modified time.Time
		for _, date := range dates {
			written := must(time.Parse(time.DateOnly, strings.TrimPrefix(date, "?")))(t)
			if fmt.Fprintf(&text, "%s web1 cron[7]: %s\n", written.Format(time.Stamp), date); written.After(modified) {
				modified = written
			}
		}
		path := name + ".log"
		writeFile(t, path, text.String())
		if err := os.Chtimes(path, modified, modified); err != nil {
			t.Fatal(err)
		}
		countRows := fmt.Sprintf(`SELECT count(*) FILTER (if(message[1] = '?', ts IS NULL AND contains(parse_error, 'the year is ambiguous'), ts::DATE::VARCHAR = message))
			FROM kin.read_logs('%s', format := 'syslog'`, path)
		expectValues(t, host, countRows+")", fmt.Sprint(len(dates)))
		if !strings.Contains(name, "clock") && name != "newest file first" && dates[0][0] != '?' {
			expectValues(t, host, countRows+", year := "+dates[0][:4]+")", fmt.Sprint(len(dates)))
		}
	}
}
