package query

import (
	"math/rand/v2"
	"slices"

	"kinjoin/catalog/job"
	"kinjoin/catalog/sqltext"
)

// ScanScope returns a FROM item with one row, whose column @scope is the handle that [job.OpenInScope] takes.
func ScanScope() string { return formatRuntimeScan(job.ScopeFunction) }

// LookUp plans a join that needs few rows of a large relation. keys is a CTE with a column @key, which has exactly the type of the
// relation's key. The relation must be filtered by condition, and its key must be compared with joinKey, which reads @key.
func LookUp(key, keys string) (condition, joinKey string) {
	name := rand.Int64() //nolint:gosec // The name must only be unique.
	return sqltext.Format("%s(%d, hash(%s))", qualifyScopeKernel(job.ApplyKeyFilterKernel), name, key),
		sqltext.Format("CASE WHEN (SELECT %s(@scope, %d, @hashes) FROM (SELECT list(hash(@key)) AS @hashes FROM %s), %s) THEN @key END",
			qualifyScopeKernel(job.SetKeyFilterKernel), name, keys, ScanScope())
}

// Derive returns a relation that has the names of r, and the rows of the generated CTE called cteName.
func (r *Relation) Derive(cteName string) *Relation {
	derived := *r
	derived.source = relationCTE{cteName: cteName}
	return &derived
}

// BindLargeRelation is BindRelation with [Builder.AllowRescan], for a query that needs few of the rows. To save planning
// time, it does not test whether a CTE or a view shadows a table, and scans that again too.
func (q *Builder) BindLargeRelation(param string) *Relation {
	r := q.BindRelation(param)
	if q.AllowRescan(); r.source.isNativeTable {
		q.relations[slices.IndexFunc(q.relations, func(other relationCTE) bool { return other.cteName == r.source.cteName })].isStored = true
	}
	return r
}
