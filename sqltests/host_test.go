package sqltests

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"kinjoin/catalog/job"
)

// These tests check how the extension behaves inside a host database and process.

func countPairsSQL(rows int) string {
	return fmt.Sprintf("SELECT count(*) FROM kin.block_pairs('range(%d)', '1')", rows)
}

func TestConcurrentConnections(t *testing.T) {
	database := openDatabase(t, "")
	var group sync.WaitGroup
	for i := range 8 {
		host, rows := connect(t, database), 100+i
		group.Go(func() {
			for range 10 {
				record := Record{Directive: "query", SQL: countPairsSQL(rows), Expected: []string{fmt.Sprint(rows * (rows - 1) / 2)}}
				if err := record.Check(host); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
}

func TestRepeatedCallsLeakNoJobs(t *testing.T) {
	host := newHost(t)
	mustExec(t, host, "PREPARE again AS "+countPairsSQL(10))
	rounds := 20 // The count of open jobs is exact, so one leak fails the test.
	if longMode {
		rounds = 250
	}
	for range rounds {
		mustExec(t, host, "EXECUTE again")
		mustExec(t, host, countPairsSQL(10))
		mustExec(t, host, "FROM kin.block_pairs('range(100)', '1') LIMIT 1")
		if host.Exec("FROM kin.block_pairs('range(10)', '1', max_pairs := 1)") == nil {
			t.Fatal("max_pairs did not stop the join")
		}
	}
	expectNoOpenJobs(t, host)
}

func TestInterruptCancelsJob(t *testing.T) {
	host := connect(t, openDatabase(t, ""))
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		defer cancel()
		for ctx.Err() == nil && len(job.ListRunning()) == 0 {
			time.Sleep(time.Millisecond)
		}
	}()
	if _, err := host.ExecContext(ctx, "SELECT count(*) FROM kin.block_pairs('range(1000000)', '1', max_pairs := 1e15)"); err == nil {
		t.Error("the query was not interrupted")
	}
	expectNoOpenJobs(t, host)
}

func TestLoadsIntoReadOnlyDatabase(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mine.duckdb")
	if err := openDatabase(t, path).Close(); err != nil {
		t.Fatal(err)
	}
	host := connect(t, openDatabase(t, path+"?access_mode=read_only&enable_external_access=false"))
	if actual := queryValue(t, host, countPairsSQL(3)); actual != "3" {
		t.Errorf("got %s pairs, expected 3", actual)
	}
	if actual := queryValue(t, host, "SELECT count(*) FROM duckdb_functions() WHERE database_name = 'mine'"); actual != "0" {
		t.Errorf("%s functions are in the user's database", actual)
	}
}

func TestDatabaseNamedKinIsRejected(t *testing.T) {
	_, err := sql.Open("duckdb", filepath.Join(t.TempDir(), "kin.duckdb"))
	if err == nil || !strings.Contains(err.Error(), "a database named kin") {
		t.Errorf("expected an error about the database name, got %v", err)
	}
}

func TestInsidePython(t *testing.T) {
	python := os.Getenv("KINJOIN_PYTHON")
	if python == "" {
		t.Skip("KINJOIN_PYTHON does not name a Python with duckdb, pyarrow and pytest")
	}
	if output, err := exec.Command(python, "-m", "pytest", "-q", projectPath("sqltests/test_inside_python.py")).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
