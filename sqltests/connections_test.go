package sqltests

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"testing"

	_ "kinjoin/catalog/embedded"
	_ "kinjoin/functions"
)

// newHost opens a database in the linked DuckDB or, if KINJOIN_PYTHON names an
// interpreter, in its duckdb package with bin/kinjoin.duckdb_extension loaded.
func newHost(t *testing.T) Host {
	t.Helper()
	if python := os.Getenv("KINJOIN_PYTHON"); python != "" {
		return newPythonHost(t, python)
	}
	return newLinkedHost(t)
}

func must[T any](value T, err error) func(t *testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func openDatabase(t *testing.T, source string) *sql.DB {
	t.Helper()
	if os.Getenv("KINJOIN_PYTHON") != "" {
		t.Skip("this test runs only in the linked DuckDB, so a run without KINJOIN_PYTHON covers it")
	}
	database := must(sql.Open("duckdb", source))(t)
	t.Cleanup(func() { _ = database.Close() })
	return database
}

type embeddedHost struct{ *sql.Conn }

func connect(t *testing.T, database *sql.DB) embeddedHost {
	t.Helper()
	connection := must(database.Conn(context.Background()))(t)
	t.Cleanup(func() { _ = connection.Close() })
	return embeddedHost{connection}
}

func (h embeddedHost) Exec(sql string) error {
	_, err := h.ExecContext(context.Background(), sql)
	return err
}

func (h embeddedHost) Query(sql string) (table [][]*string, err error) {
	rows, err := h.QueryContext(context.Background(), sql)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	names, err := rows.Columns()
	for err == nil && rows.Next() {
		row, targets := make([]*string, len(names)), make([]any, len(names))
		for i := range row {
			targets[i] = &row[i]
		}
		err = rows.Scan(targets...)
		table = append(table, row)
	}
	return table, errors.Join(err, rows.Err())
}
