package query

import "kinjoin/catalog/sqltext"

// relationCTE is the CTE through which the generated SQL reads one of the user's relations.
type relationCTE struct {
	sqltext.Relation
	cteName string
	// isNativeTable means that the name is that of a table in DuckDB's own storage, which returns its rows in the same
	// order in every scan. A CTE or a temporary view may still shadow that table.
	isNativeTable bool
	isStored      bool // see [Builder.BindLargeRelation]
}

// AllowRescan lets the query scan a table or a Parquet file once for each reference, instead of materializing a copy.
// It suits a query that reads a few columns first and the rest later, and that does not depend on the order of rows.
func (q *Builder) AllowRescan() { q.allowsRescan = true }

// needsCTE returns false for a name with one reference, which is inlined. DuckDB numbers the rows of a table in
// parallel only if no CTE is in between.
func (r relationCTE) needsCTE(referenceCount int) bool {
	return referenceCount != 1 || !r.IsName || getShuffleSeed() != 0
}

// formatDefinition returns the definition of the CTE. A relation that is not known to be stored is scanned once,
// whatever referenceCount is, because it may be a one-shot stream or be nondeterministic.
func (r relationCTE) formatDefinition(referenceCount int, allowsRescan bool) string {
	switch seed := getShuffleSeed(); {
	case seed != 0:
		return sqltext.Format("%s AS MATERIALIZED (FROM %s ORDER BY hash(row_number() OVER () + %d) ASC)", r.cteName, r.SQL, seed)
	case referenceCount <= 1 || r.isStored || allowsRescan && r.IsParquet:
		return sqltext.Format("%s AS NOT MATERIALIZED (FROM %s)", r.cteName, r.SQL)
	case allowsRescan && r.IsName:
		rows := r.selectCopyOrScan(r.cteName+"copy", "*", r.SQL)
		if !r.isNativeTable {
			// With the optimizer disabled both branches run, and the EXISTS makes the copy consume a stream first.
			rows += sqltext.Format(" AND NOT EXISTS (FROM %scopy WHERE NOT %s)", r.cteName, r.formatIsTable())
		}
		return sqltext.Format("%[1]scopy AS MATERIALIZED (FROM %[2]s), %[1]s AS NOT MATERIALIZED (%[3]s)", r.cteName, r.SQL, rows)
	}
	return sqltext.Format("%s AS MATERIALIZED (FROM %s)", r.cteName, r.SQL)
}

// selectCopyOrScan returns a SELECT of selectList from the FROM item scan if r is a base table, and otherwise of the
// same rows from the materialized CTE copyName. The condition is constant, so only one branch runs, and the copy is
// never materialized if nothing reads it.
func (r relationCTE) selectCopyOrScan(copyName, selectList, scan string) string {
	return sqltext.Format("FROM %[1]s WHERE NOT %[4]s UNION ALL SELECT %[2]s FROM %[3]s WHERE %[4]s", copyName, selectList, scan, r.formatIsTable())
}

// hasNativeTable reports whether the catalog has a table with the name of r in DuckDB's own storage.
func (q *Builder) hasNativeTable(r sqltext.Relation) bool {
	hasTable := q.Session.HasNativeTable
	switch parts := r.NameParts; {
	case !r.IsName:
		return false
	case len(parts) == 1:
		return hasTable("temp", "", parts[0]) || hasTable(q.currentDatabase, "", parts[0])
	case len(parts) == 2:
		return hasTable(parts[0], "", parts[1]) || hasTable(q.currentDatabase, parts[0], parts[1])
	default:
		return len(parts) == 3 && hasTable(parts[0], parts[1], parts[2])
	}
}

// formatIsTable returns the condition that r is a base table. DuckDB evaluates it at bind time, since only DuckDB knows
// what a name refers to in the caller's query. A table has a hidden BIGINT rowid. In any other relation, that name
// binds to the outer string, or to a column that * also lists.
func (r relationCTE) formatIsTable() string {
	return sqltext.Format(`(regexp_extract(typeof((
		SELECT (SELECT struct_pack(*COLUMNS(*), @hidden := rowid) FROM %[1]s) FROM (SELECT '' AS rowid))),
		'(?i)rowid|%[2]shidden \w+') = '%[2]shidden BIGINT')`, r.SQL, sqltext.ReservedPrefix)
}
