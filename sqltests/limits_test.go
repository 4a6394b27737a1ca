package sqltests

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/dustin/go-humanize"
)

// limit is a row of docs/limits.md. Its sql must succeed when # is replaced by maxSize, and must fail with
// message for a larger value.
type limit struct {
	maxSize int
	sql     string
	message string
	isSlow  bool // The at-limit case is slow, so it runs only if longMode is set.
}

const twoLongKeys = "WITH t AS (SELECT range AS id, repeat('a', # - 1) || range AS k FROM range(2)) FROM "

const emptyLog = "COPY (SELECT 1 LIMIT 0) TO 'empty.log' (HEADER false); FROM kin.read_logs('empty.log', "

var limits = []limit{
	{10_000_000, "SELECT kin.jaro('a', repeat('a', #))", "at most 10000000 bytes", false},
	{10_000_000, "SELECT kin.normalize(repeat('a', #), 'company')", "at most 10000000 bytes", false},
	{10_000_000, "SELECT kin.tokenize(repeat('a', #))", "at most 10000000 bytes", false},
	{10_000_000, "SELECT len(kin.ngrams(repeat('a', #)))", "at most 10000000 bytes", true},
	{10_000_000, "SELECT kin.ngrams([repeat('a', # - 2), 'b'])", "at most 10000000 bytes", false},
	{10_000_000, "SELECT kin.minhash(repeat('a', #))", "at most 10000000 bytes", false},
	{10_000_000, "SELECT kin.lsh_keys(repeat('a', #))", "at most 10000000 bytes", false},
	{10_000_000, twoLongKeys + "kin.block_pairs('t', 'k')", "at most 10000000 bytes", false},
	{10_000_000, twoLongKeys + "kin.similar_pairs('t', 'k')", "at most 10000000 bytes", true},
	{10_000_000, twoLongKeys + "kin.dedupe('t', id := 'id')", "at most 10000000 bytes", true},
	{100_000, twoLongKeys + "kin.similar_pairs('t', 'k', metric := 'levenshtein', max_distance := 1)", "100000", false},
	{100_000, "SELECT kin.levenshtein(repeat('a', #), repeat('b', #))", "too long to compare", true},
	{10_000, "SELECT kin.levenshtein(repeat('a', 1000000), repeat('a', 1000000), #)", "too long to compare", false},
	{10_000, "SELECT kin.jaccard(repeat('a', 1000000), repeat('a', 1000000), #)", "too long to compare", true},
	{31_622, "SELECT kin.partial_ratio(repeat('a', #), repeat('b', #))", "too long to compare", true},
	{10_000_000, "SELECT len(kin.split(repeat(',', #), ','))", "at most 10000000 matches", true},
	{10_000_000, "SELECT len(kin.regexp_extract_all(repeat(',', #), ','))", "at most 10000000 matches", true},

	{20_000, "SELECT kin.regexp_like('a', repeat('a', #))", "pattern is too large", false},
	{200, "SELECT kin.regexp_like('a', repeat('(', #) || 'a' || repeat(')', #))", "200", false},
	{128, "FROM kin.parse('people', 'street', repeat('(a?)', #))", "the limit is 128", false},
	{8000, emptyLog + "format := 'log4j', layout := '%m ' || repeat('x', # - 3))", "the limit is 8000", false},
	{128, emptyLog + "format := 'nginx', layout := repeat('$uri ', #))", "the limit is 128", false},
	{20, emptyLog + "format := 'log4j', layout := repeat('%red(', #) || '%m' || repeat(')', #))", "more than 20 deep", false},
	{128, emptyLog + "format := 'json', names := range(#)::VARCHAR[])", "at most 128 keys", false},
	{20, emptyLog + "format := 'syslog', timestamp_format := 'yyyy' || repeat('[ ', #))", "more than 20 deep", false},

	{10_000, `COPY (SELECT '{"c' || range || '": 1}' FROM range(#)) TO 'wide.txt' (HEADER false, QUOTE ''); FROM kin.read_json('wide.txt') LIMIT 1`, "10000 columns", true},
	{10_000, "COPY (SELECT string_agg('c' || range) FROM range(#)) TO 'wide.csv' (HEADER false, QUOTE ''); FROM kin.read_csv('wide.csv')", "10000 columns", true},
	{1_000_000, "FROM kin.block_pairs('people', 'zip' || repeat(' ', # - 3))", "at most 1000000 bytes", false},
	{1_000_000, "FROM kin.block_pairs('people' || repeat(' ', # - 6), 'zip')", "at most 1000000 bytes", false},
	{10_000, "FROM kin.dedupe('people', source_key := 'zip', unique_within := repeat([''], #))", "at most 10000 items", false},
	{200, "FROM kin.block_pairs('people', repeat('lower(', #) || 'zip' || repeat(')', #))", "nest more than 200 deep", false},
	{1000, "FROM kin.block_pairs('people', repeat(['zip'], #))", "at most 1000 columns", true},
	{1000, "FROM kin.block_pairs('people', repeat('zip, ', # - 1) || 'id')", "at most 1000 columns", true},
	{1000, "FROM kin.join_check('people', 'people', repeat('zip, ', # - 1) || 'id')", "at most 1000 columns", true},
	{1000, "FROM kin.dedupe('(SELECT ' || repeat('zip, ', # - 1) || 'street FROM people)')", "1000 that can be compared", true},

	{100, "SELECT kin.ngrams('abc', #)", "n must be", false},
	{1000, "FROM kin.similar_pairs('people', 'street', n := #)", "n must be", false},
	{4096, "SELECT kin.minhash('abc', #)", "num_hashes must be", false},
	{4096, "FROM kin.approx_similar_pairs('people', 'street', num_hash_tables := #, rows_per_table := 1)", "num_hash_tables must be", false},
	{2_147_483_647, "FROM kin.similar_pairs('people', 'street', top_k := #)", "top_k must be", false},
	{2_147_483_647, "SELECT kin.hashing_tf(['a'], #)", "num_features must be", false},
	{2_147_483_647, "FROM kin.tfidf('people', 'street', vocab_size := #)", "vocab_size must be", false},
	{4096, "FROM kin.word2vec('people', 'street', vector_size := #, min_count := 1)", "vector_size must be", false},
	{32_768, "SELECT count(*) FROM kin.word2vec('range(#)', 'range::VARCHAR', vector_size := 4096, min_count := 1, max_iter := 1)", "exceeds the memory limit", true},
	{1_000_000, "FROM kin.uncertain_pairs('people', count := #)", "count must be", false},
	{1_000_000, "FROM kin.sample_pairs('people', count := #)", "count must be", false},
	{10_000_000_000, "FROM kin.sample_people(#) LIMIT 1", "rows must be", false},
}

func (l limit) buildSQL(size int) string { return strings.ReplaceAll(l.sql, "#", strconv.Itoa(size)) }

func newHostWithPeople(t *testing.T) Host {
	t.Helper()
	t.Chdir(t.TempDir())
	host := newHost(t)
	mustExec(t, host, "CREATE TABLE people AS FROM kin.sample_people(20)")
	return host
}

func TestInputAtLimitSucceeds(t *testing.T) {
	host, page := newHostWithPeople(t), string(must(os.ReadFile(projectPath("docs/limits.md")))(t))
	for _, l := range limits {
		if !strings.Contains(page, humanize.Comma(int64(l.maxSize))) {
			t.Errorf("the manual does not state the limit of %d", l.maxSize)
		}
		if longMode || !l.isSlow {
			before := measureUsage()
			if err := host.Exec(l.buildSQL(l.maxSize)); err != nil {
				t.Errorf("%s: %.300v", l.buildSQL(l.maxSize), err)
			}
			t.Log(measureUsage().since(before), l.sql)
		}
	}
}

// formatAlignCall returns a call of align_sources whose sources each have the same columnCount columns, and then extraSources.
func formatAlignCall(sourceCount, columnCount int, extraSources string) string {
	columns, sources := make([]string, columnCount), make([]string, sourceCount)
	for i := range columns {
		columns[i] = fmt.Sprintf("1 AS amount_%c%c%c", 'a'+i/100, 'a'+i/10%10, 'a'+i%10)
	}
	for i := range sources {
		sources[i] = fmt.Sprintf("'s%d': 't'", i)
	}
	return fmt.Sprintf("WITH t AS (SELECT %s) FROM kin.align_sources({%s%s})", strings.Join(columns, ", "), strings.Join(sources, ", "), extraSources)
}

func TestAlignmentLimits(t *testing.T) {
	host := newHost(t) // The aligned table also has three columns of keys.
	expectRejection(t, host, formatAlignCall(101, 1, ""), "at most 100 relations", 32<<20)
	expectRejection(t, host, formatAlignCall(1, 998, ""), "the aligned table 1000", 1<<30)
	mustExec(t, host, formatAlignCall(1, 300, ""))
	if longMode {
		expectRejection(t, host, formatAlignCall(20, 500, ", 'last': '(SELECT 1 AS amount_aaa)'"), "at most 10000 columns", 1<<30)
		for _, size := range [][2]int{{100, 1}, {1, 997}, {20, 500}} {
			before := measureUsage()
			mustExec(t, host, formatAlignCall(size[0], size[1], ""))
			t.Log(measureUsage().since(before), size)
		}
	}
}

func TestInputOverLimitIsRejectedEarly(t *testing.T) {
	host := newHostWithPeople(t)
	for _, l := range limits {
		expectRejection(t, host, l.buildSQL(l.maxSize+1), l.message, 32<<20)
		if longMode {
			expectRejection(t, host, l.buildSQL(l.maxSize*10), l.message, 320<<20)
		}
	}
	expectRejection(t, host, "FROM kin.block_pairs('people', [[[[[[[[['zip']]]]]]]]])", "at most 8 deep", 16<<20)
	expectRejection(t, host, "SELECT kin.normalize('a', repeat('kind', 100000))", "unknown kind", 16<<20)
}

// These limits are detected while the result is built, so a rejection costs as much as the largest allowed result.
func TestOversizedResultIsRejected(t *testing.T) {
	host := newHost(t)
	expectRejection(t, host, "SELECT kin.regexp_replace('abc', '', repeat('b', 26000000))", "more than 100000000 bytes", 1<<30)
	if longMode {
		mustExec(t, host, "SELECT len(kin.regexp_replace('abc', '', repeat('b', 25000000)))")
		expectRejection(t, host, "SELECT max(kin.regexp_replace(repeat('a', 3000) || range, 'a', repeat('b', 3000))) FROM range(2048)", "would pass 4.0 GiB", 1<<30)
	}
}

func expectRejection(t *testing.T, host Host, sql, message string, maxBytes uint64) {
	t.Helper()
	const maxCPUTime, maxMessageLength = time.Minute, 5000 // maxCPUTime allows for the race detector.
	before := measureUsage()
	err := host.Exec(sql)
	used := measureUsage().since(before)
	if err == nil || !strings.Contains(err.Error(), message) || exposesInternals(err, sql) || len(err.Error()) > maxMessageLength {
		t.Errorf("%s was expected to fail with %q, but returned %.300v", sql, message, err)
	}
	if t.Log(used, sql); used.allocated > maxBytes || used.cpuTime > maxCPUTime {
		t.Errorf("rejecting %s used %v", sql, used)
	}
}

// resourceUsage is this process's user CPU time and cumulative Go heap allocation.
type resourceUsage struct {
	cpuTime   time.Duration
	allocated uint64
}

func measureUsage() resourceUsage {
	var process syscall.Rusage
	var memory runtime.MemStats
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &process)
	runtime.ReadMemStats(&memory)
	return resourceUsage{time.Duration(process.Utime.Nano()), memory.TotalAlloc}
}

func (c resourceUsage) since(before resourceUsage) resourceUsage {
	return resourceUsage{c.cpuTime - before.cpuTime, c.allocated - before.allocated}
}

func (c resourceUsage) String() string {
	return fmt.Sprint(c.cpuTime.Round(time.Millisecond), " and ", humanize.Bytes(c.allocated))
}
