package pipeline

import (
	"fmt"

	"kinjoin/catalog/sqltext"
	"kinjoin/engine/model/index"
)

// This file has the SQL that is particular to kinjoin index and kinjoin search.

// QueryKey is the name of a generated column with all the values of a query. Queries are joined to their matches on
// it, because kin.search_index pairs a single column regardless of its name, which an added [RowNumber] would prevent.
const QueryKey = "kinjoin_query"

// numberedQueriesSQL is the table [Left] of a search, with [RowNumber] and [QueryKey].
const numberedQueriesSQL = "(SELECT row_number() OVER () AS " + RowNumber + ", CAST(struct_pack(*COLUMNS(*)) AS VARCHAR) AS " + QueryKey + ", * FROM " + Left + ")"

// searchSelectList selects the rows of the table [Result] of a search, once for equal queries.
const searchSelectList = "SELECT DISTINCT ON (" + QueryKey + ", rank) CAST(l AS VARCHAR) AS " + QueryKey + ", r, probability, rank\n"

// indexOutputSQL returns the query for the whole index, including the one that is extended.
func (p *Pipeline) indexOutputSQL() string {
	if p.StoredIndex.SQL == "" {
		return "FROM " + Result
	}
	return "FROM " + p.StoredIndex.SQL + " UNION ALL BY NAME FROM " + Result
}

// searchOutputSQL returns the query for the rows of a search, in order of query and rank.
func (p *Pipeline) searchOutputSQL() string {
	queryColumns := "a.* EXCLUDE (" + RowNumber + ", " + QueryKey + ")"
	if p.JoinType == "ANTI" {
		return fmt.Sprintf("SELECT %s FROM %s AS a\nANTI JOIN %s USING (%s)\nORDER BY a.%s", queryColumns, numberedQueriesSQL, Result, QueryKey, RowNumber)
	}
	return fmt.Sprintf(`SELECT COLUMNS(%[1]s) AS 'l.\0', COLUMNS(b.* EXCLUDE (%[2]s, kinjoin_probability, kinjoin_rank)) AS 'r.\0',
  round(b.kinjoin_probability, 6) AS probability, b.kinjoin_rank AS rank
FROM %[3]s AS a
%[4]s JOIN (SELECT %[2]s, probability AS kinjoin_probability, rank AS kinjoin_rank, unnest(r) FROM %[5]s) AS b ON a.%[2]s = b.%[2]s
ORDER BY a.%[6]s, b.kinjoin_rank`, queryColumns, QueryKey, numberedQueriesSQL, p.JoinType, Result, RowNumber)
}

// SearchCountsSQL returns a query for the numbers of queries, of those that have a match, and of matches.
func SearchCountsSQL() string {
	return fmt.Sprintf("SELECT count(DISTINCT a.%s), count(*) FILTER (m.rank = 1), count(m.rank) FROM %s AS a LEFT JOIN %s AS m USING (%s)",
		RowNumber, numberedQueriesSQL, Result, QueryKey)
}

// ExtraColumnsCheckSQL returns a query that fails if a column of the queries pairs with none of the index. It reads no row of the source.
func (p *Pipeline) ExtraColumnsCheckSQL() string {
	return "FROM " + p.CallSQL(string(Search), map[string]string{
		"queries": sqltext.QuoteLiteral("(FROM " + Left + " LIMIT 1)"), "source": sqltext.QuoteLiteral("(SELECT unnest(r) FROM " + Result + " LIMIT 0)"), index.ExtraColumnsOption: "'error'",
	})
}
