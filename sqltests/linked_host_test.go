package sqltests

import (
	"errors"
	"testing"
	"unsafe"

	duckdb "github.com/duckdb/duckdb-go-bindings"
)

// linkedHost runs statements through the C API of the linked DuckDB. It plans each statement once, whereas
// database/sql prepares it and then plans it again to execute it. Planning is most of the time of the SQL tests.
type linkedHost struct{ connection duckdb.Connection }

func newLinkedHost(t *testing.T) (host linkedHost) {
	t.Helper()
	var database duckdb.Database
	var message string
	if duckdb.OpenExt("", &database, duckdb.Config{}, &message) != duckdb.StateSuccess {
		t.Fatal(message)
	}
	t.Cleanup(func() { duckdb.Close(&database) })
	if duckdb.Connect(database, &host.connection) != duckdb.StateSuccess {
		t.Fatal("could not connect to the database")
	}
	t.Cleanup(func() { duckdb.Disconnect(&host.connection) })
	return host
}

func (h linkedHost) Exec(sql string) error { return h.run(sql, func(*duckdb.Result) {}) }

func (h linkedHost) Query(sql string) (table [][]*string, err error) {
	err = h.run(sql, func(result *duckdb.Result) {
		for chunk := duckdb.FetchChunk(*result); chunk.Ptr != nil; chunk = duckdb.FetchChunk(*result) {
			for row := range duckdb.DataChunkGetSize(chunk) {
				table = append(table, readVarcharRow(chunk, row))
			}
			duckdb.DestroyDataChunk(&chunk)
		}
	})
	return table, err
}

// run executes sql to completion and, if it succeeds, calls read with the result.
func (h linkedHost) run(sql string, read func(*duckdb.Result)) error {
	var result duckdb.Result
	defer duckdb.DestroyResult(&result)
	if duckdb.Query(h.connection, sql, &result) != duckdb.StateSuccess {
		return errors.New(duckdb.ResultError(&result))
	}
	read(&result)
	return nil
}

func readVarcharRow(chunk duckdb.DataChunk, row duckdb.IdxT) []*string {
	values := make([]*string, duckdb.DataChunkGetColumnCount(chunk))
	for column := range values {
		vector := duckdb.DataChunkGetVector(chunk, duckdb.IdxT(column))
		if duckdb.ValidityRowIsValid(duckdb.VectorGetValidity(vector), row) {
			values[column] = new(duckdb.StringTData(&unsafe.Slice((*duckdb.StringT)(duckdb.VectorGetData(vector)), row+1)[row]))
		}
	}
	return values
}
