package sqltests

import (
	"os"
	"slices"
	"strings"
	"testing"

	"kinjoin/catalog"
	"kinjoin/functions"
)

func TestEveryFunctionIsDocumentedAndTested(t *testing.T) {
	var tests strings.Builder
	for _, path := range listTestFiles(t) {
		// Calls in comments and in statements that are expected to fail do not count as coverage.
		for _, record := range Parse(string(must(os.ReadFile(path))(t))) {
			if record.Directive != "statement error" {
				tests.WriteString(record.SQL)
			}
		}
	}
	for _, function := range catalog.Functions() {
		call := "kin." + function.Name + "("
		if function.Doc == "" || !function.DriverOnly && !slices.Contains(functions.Topics, function.Topic) || !strings.Contains(function.Example, call) {
			t.Errorf("%s needs a topic, a doc and an example that calls it", function.Name)
		}
		for _, param := range function.Params {
			if param.Doc == "" && param.Default != nil {
				t.Errorf("%s: the option %s has no doc", function.Name, param.Name)
			}
		}
		if !strings.Contains(tests.String(), call) {
			t.Errorf("no test file has a call of %s that succeeds", function.Name)
		}
	}
}

// Each example runs in an empty database. Attaching one is much faster than opening a host.
func TestFunctionExamplesRun(t *testing.T) {
	t.Chdir(t.TempDir())
	host := newHost(t)
	for _, function := range catalog.Functions() {
		t.Run(function.Name, func(t *testing.T) {
			for _, entry := range must(os.ReadDir("."))(t) {
				if err := os.RemoveAll(entry.Name()); err != nil {
					t.Fatal(err)
				}
			}
			if err := os.Symlink(projectPath("examples"), "examples"); err != nil {
				t.Fatal(err)
			}
			mustExec(t, host, "USE memory; DETACH DATABASE IF EXISTS example; ATTACH ':memory:' AS example; USE example")
			mustExec(t, host, function.Example)
		})
	}
}
