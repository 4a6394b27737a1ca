package sqltests

import (
	"os"
	"path/filepath"
	"testing"
)

// expectValues runs queries on host. checks alternates between a scalar query and its expected value or numeric
// bound.
func expectValues(t *testing.T, host Host, checks ...string) {
	t.Helper()
	for i := 0; i < len(checks); i += 2 {
		if actual := queryValue(t, host, checks[i]); !matchCell(checks[i+1], actual) {
			t.Errorf("%s returned %s, expected %s", checks[i], actual, checks[i+1])
		}
	}
}

// runExample runs the script examples/name with directory as the working directory.
func runExample(t *testing.T, name, directory string) Host {
	t.Helper()
	t.Chdir(directory)
	host := newHost(t)
	mustExec(t, host, string(must(os.ReadFile(projectPath("examples/"+name)))(t)))
	return host
}

func TestCustomersExample(t *testing.T) {
	expectValues(t, runExample(t, "customers.sql", t.TempDir()),
		"SELECT list(name ORDER BY id) FROM entities WHERE entity_id = 'kim1'", "[김철수, 김 철수, 김철슈]",
		"SELECT precision FROM quality WHERE method = 'these rules'", "> 0.9",
		"SELECT recall FROM quality WHERE method = 'these rules'", "> 0.5",
		"SELECT f1 FROM quality WHERE method = 'kin.dedupe'", "> 0.95")
}

func TestOrdersExample(t *testing.T) {
	expectValues(t, runExample(t, "orders.sql", t.TempDir()),
		"SELECT [left_rows, right_rows, joined_rows, orphan_rows] FROM counts", "[3253, 400, 3227, 26]",
		"SELECT histogram(reason) FROM orphan_orders", "{case=3, missing=20, whitespace=3}",
		"SELECT count(*) FROM joined", "3227")
}

func TestHistoricalPeopleExample(t *testing.T) {
	expectValues(t, runExample(t, "historical_people.sql", filepath.Join(requireShared(t), "historical_50k")),
		"SELECT count(DISTINCT id) FROM entities", "50578",
		"SELECT precision FROM quality WHERE method = 'these rules'", "> 0.95",
		"SELECT recall FROM quality WHERE method = 'these rules'", "> 0.5",
		"SELECT f1 FROM quality WHERE method = 'kin.dedupe'", "> 0.95")
}

func TestCompaniesExample(t *testing.T) {
	const countEntities = "SELECT count(DISTINCT entity_id) FROM entities WHERE name IN "
	expectValues(t, runExample(t, "companies.sql", filepath.Join(requireShared(t), "company_names")),
		"SELECT count(DISTINCT id) FROM entities", "27846",
		countEntities+"('SemIndia System Private Limited', 'SEMINDIA SYSTEMS PVT LTD')", "1",
		countEntities+"('MEG Electronics Inc.', 'MESA ELECTRONICS')", "2",
		"SELECT max(entity_size) FROM entities", "< 20")
}

var logsExampleChecks = []string{
	"SELECT list(line_number ORDER BY line_number) FROM orders WHERE parse_error IS NOT NULL", "[11, 15]",
	"SELECT sum(won) FROM orders", "92100",
}

func TestLogsExample(t *testing.T) {
	expectValues(t, runExample(t, "logs.sql", projectRoot), logsExampleChecks...)
}
