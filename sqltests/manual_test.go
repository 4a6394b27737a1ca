package sqltests

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func listManualPages(t *testing.T) []string {
	t.Helper()
	return append(must(filepath.Glob(projectPath("docs/*.md")))(t), projectPath("README.md"))
}

var sqlBlock = regexp.MustCompile("(?ms)^(<!-- fails -->\n+)?```sql\n(.*?)^```")

// runPage runs the SQL blocks of docs/name in order, in an empty database and a working directory that has a
// copy of examples/. Each block must succeed or, if it follows <!-- fails -->, must fail.
func runPage(t *testing.T, name string) Host {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.CopyFS("examples", os.DirFS(projectPath("examples"))); err != nil {
		t.Fatal(err)
	}
	host := newHost(t)
	for _, block := range sqlBlock.FindAllStringSubmatch(string(must(os.ReadFile(projectPath("docs/"+name)))(t)), -1) {
		if err := host.Exec(block[2]); (err != nil) != (block[1] != "") {
			t.Errorf("%s%sreturned the error %v", block[1], block[2], err)
		}
	}
	return host
}

// pageChecks has the arguments of expectValues for the database that the SQL of a page leaves.
var pageChecks = map[string][]string{
	"files.md":  {"SELECT zip FROM kin.read_csv('zips.csv')", "04524"},
	"logs.md":   logsExampleChecks,
	"tokens.md": {"SELECT list(tokens ORDER BY id) FROM words", "[[disk, full, db_1], [disk, full], [결제, error, 발생]]"},
	"matching.md": {
		"SELECT count(*) FROM today", "> 0",
		"SELECT count(*) FROM today WHERE entity_id IS DISTINCT FROM previous_entity_id", "0",
	},
	"tutorial.md": {
		"SELECT string_agg(array_to_string(record_ids, ' '), ', ' ORDER BY entity_id) FROM 'customers.parquet'",
		"billing:1006 crm:C1 shop:u-31, billing:1002 crm:C2 shop:u-32, billing:1003 crm:C4, billing:1005 shop:u-33, crm:C3, billing:1007 crm:C5, crm:C6, shop:u-34, shop:u-35",
		"SELECT concat_ws(' | ', name, address, address_provenance, balance) FROM 'customers.parquet' WHERE entity_id = 'billing:1001'",
		"Margaret Okafor | 9 Harbor Road, Salem 01970 | shop:u-31 | 15.25",
		"SELECT phone FROM 'customers.parquet' WHERE name = 'Tomasz Nowak'", "312-555-0163",
		"SELECT string_agg(concat_ws(' ', change, entity_id, previous_entity_id, row_count), ', ' ORDER BY change, entity_id) FROM changes",
		"created shop:u-35 1, deleted billing:1004 1, updated billing:1001 billing:1001 3, updated crm:C5 crm:C5 2",
	},
}

func TestManualSQLRuns(t *testing.T) {
	for name := range pageChecks {
		must(os.Stat(projectPath("docs/" + name)))(t)
	}
	for _, page := range listManualPages(t) {
		// TestFunctionExamplesRun covers the examples in reference.md.
		if name := must(filepath.Rel(projectPath("docs"), page))(t); name != "reference.md" {
			t.Run(filepath.Base(name), func(t *testing.T) { expectValues(t, runPage(t, name), pageChecks[name]...) })
		}
	}
}

var (
	localLink   = regexp.MustCompile(`\]\(([\w./-]*)(?:#([^)]+))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

// headingAnchors returns the anchors that GitHub generates for the headings of page.
func headingAnchors(t *testing.T, page string) (all []string) {
	for _, found := range heading.FindAllStringSubmatch(string(must(os.ReadFile(page))(t)), -1) {
		all = append(all, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-"))
	}
	return all
}

func TestManualLinksResolve(t *testing.T) {
	index := string(must(os.ReadFile(projectPath("README.md")))(t))
	for _, page := range listManualPages(t) {
		for _, link := range localLink.FindAllStringSubmatch(string(must(os.ReadFile(page))(t)), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page)))
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", filepath.Base(page), err)
			} else if link[2] != "" && !slices.Contains(headingAnchors(t, target), link[2]) {
				t.Errorf("%s: %s has no heading for #%s", filepath.Base(page), filepath.Base(target), link[2])
			}
		}
		if name := filepath.Base(page); name != "README.md" && !strings.Contains(index, "docs/"+name) {
			t.Errorf("the README does not list %s", name)
		}
	}
}
