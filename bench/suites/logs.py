"""Compares the regex functions, parse, read_logs and read_csv with DuckDB's built-ins, ClickHouse, Polars and Spark."""

import gzip
import itertools
from collections.abc import Iterator
from pathlib import Path

import duckdb

from bench.harness import (
    SCRATCH,
    Comparison,
    Measurement,
    benchmark,
    connect,
    get_peak_memory,
    get_shared_path,
    long_benchmark,
    measure_time,
    start_spark,
)

# This many copies of the 10,000-line log are concatenated.
COPIES = 200
WARM_REPEATS = 10
ACCESS = r'(\S+) \S+ \S+ \[([^\]]+)\] "(\S+) (\S+) [^"]*" (\d{3}) (\d+)'
NGINX_LAYOUT = '$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent"'
PATTERNS = {
    "access log": (ACCESS, 6),
    "lazy fields": (r'^(.*?) .*?\[(.*?)\] "(.*?)" (\d+) (.*)$', 5),
    "date parts": (r"(\d{2})/(\w{3})/(\d{4}):(\d\d:\d\d:\d\d)", 4),
    "browser and version": (r"(Chrome|Firefox|Safari|MSIE)[/ ]([\d.]+)", 2),
    "URL host and path": (r'https?://([^/"]+)(/[^"?]*)?', 2),
    "key=value": (r'(\w+)=([^&" ]*)', 2),
}


def read_sample_log() -> bytes:
    return gzip.decompress(Path(get_shared_path("apache_access/access.log.gz")).read_bytes())


def create_log_file(copies: int = COPIES) -> Path:
    path, text = SCRATCH / f"access_{copies}.log", read_sample_log()
    if not path.exists() or path.stat().st_size != copies * len(text):
        SCRATCH.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            file.writelines([text] * copies)
    return path


def load_lines() -> duckdb.DuckDBPyConnection:
    connection = connect()
    connection.execute(f"CREATE TABLE lines AS SELECT line FROM kin.read_logs('{create_log_file()}')")
    return connection


def measure_hashed(connection: duckdb.DuckDBPyConnection, query: str) -> tuple[float, object]:
    """Times `query` while hashing every value on all threads, and returns the hash so that results can be compared."""
    return measure_time(lambda: connection.execute(f"SELECT sum(hash(*COLUMNS(*))) FROM ({query})").fetchall())


def compare_queries(
    connection: duckdb.DuckDBPyConnection, workload: str, kinjoin_sql: str, peer: str, peer_sql: str
) -> Comparison:
    kinjoin_seconds, actual_hash = measure_hashed(connection, kinjoin_sql)
    peer_seconds, expected_hash = measure_hashed(connection, peer_sql)
    if actual_hash != expected_hash:
        raise AssertionError(f"{workload}: the result hashes to {actual_hash}, but the peer's to {expected_hash}")
    return Comparison(workload, kinjoin_seconds, peer, peer_seconds)


def format_for_each_group(template: str, groups: int = 6) -> str:
    return ", ".join(template.format(i) for i in range(1, groups + 1))


def build_struct_extract_sql(pattern: str, groups: int, source: str) -> str:
    return f"""(SELECT regexp_extract(line, '{pattern}', [{format_for_each_group("'g{}'", groups)}]) AS s FROM {source})"""


def format_line_reader(path: Path) -> str:
    return f"read_csv('{path}', columns := {{'line': 'VARCHAR'}}, delim := '\x01', quote := '', auto_detect := false)"


def build_extract_calls(function: str) -> str:
    return ", ".join(f"{function}(line, '{ACCESS}', {i})" for i in range(1, 7))


@benchmark
def parse() -> Iterator[Comparison]:
    connection = load_lines()
    for name, (pattern, groups) in PATTERNS.items():
        kinjoin_sql = (
            f"""SELECT {format_for_each_group("coalesce(group_{}, '')", groups)} FROM kin.parse('lines', 'line', '{pattern}')"""
        )
        peer_sql = f"""SELECT {format_for_each_group("coalesce(s.g{}, '')", groups)}
            FROM {build_struct_extract_sql(pattern, groups, "lines")}"""
        yield compare_queries(connection, f"`parse`, 2M lines: {name}", kinjoin_sql, "DuckDB's struct `regexp_extract`", peer_sql)


@benchmark
def scalars() -> Iterator[Comparison]:
    connection = load_lines()
    for workload, kinjoin_sql, peer_sql in [
        ("six `regexp_extract` calls", build_extract_calls("kin.regexp_extract"), build_extract_calls("regexp_extract")),
        ("`regexp_like`, a word", r"kin.regexp_like(line, '\bERROR\b')", r"regexp_matches(line, '\bERROR\b')"),
        ("`regexp_like`, a literal", "kin.regexp_like(line, 'Googlebot')", "regexp_matches(line, 'Googlebot')"),
        ("`regexp_like`, any case", "kin.regexp_like(line, '(?i)error|warn')", "regexp_matches(line, '(?i)error|warn')"),
        ("`regexp_replace`, digits", r"kin.regexp_replace(line, '\d+', '#')", r"regexp_replace(line, '\d+', '#', 'g')"),
        ("`split` at whitespace", r"kin.split(line, '\s+')", r"regexp_split_to_array(line, '\s+')"),
        ("`split` at a space", "kin.split(line, ' ')", "string_split(line, ' ')"),
    ]:
        yield compare_queries(
            connection, f"{workload}, 2M lines", f"SELECT {kinjoin_sql} FROM lines", "DuckDB", f"SELECT {peer_sql} FROM lines"
        )


@benchmark
def clickhouse() -> Iterator[Comparison]:
    from chdb.session import Session

    connection = load_lines()
    with Session() as session:
        session.query(f"CREATE TABLE lines ENGINE = Memory AS SELECT line FROM file('{create_log_file()}', LineAsString)")
        # extract returns the first group. The first runs of a pattern include its compilation, so both sides are warmed up.
        sql = f"SELECT sum(length(extract(line, '{ACCESS.replace('\\', '\\\\')}'))) FROM lines"
        peer_seconds, expected = measure_time(lambda: int(session.query(sql, "CSV").data()), WARM_REPEATS)
    sql = f"SELECT sum(strlen(kin.regexp_extract(line, '{ACCESS}', 1))) FROM lines"
    kinjoin_seconds, rows = measure_time(lambda: connection.execute(sql).fetchall(), WARM_REPEATS)
    if rows != [(expected,)]:
        raise AssertionError(f"the extracted groups have {rows} bytes, but ClickHouse's have {expected}")
    yield Comparison("`regexp_extract`, one group, 2M lines", kinjoin_seconds, "ClickHouse's `extract`, warm", peer_seconds)


@benchmark
def polars() -> Iterator[Comparison]:
    import polars as pl

    connection = load_lines()
    lines = connection.sql("FROM lines").pl().lazy()
    lengths = lines.select(pl.col("line").str.extract_groups(ACCESS).struct.unnest()).select(pl.all().str.len_bytes().sum())
    peer_seconds, expected = measure_time(lambda: lengths.collect(engine="streaming").rows())
    sql = f"SELECT {format_for_each_group('sum(strlen(group_{}))')} FROM kin.parse('lines', 'line', '{ACCESS}')"
    kinjoin_seconds, actual = measure_time(lambda: connection.execute(sql).fetchall())
    if actual != expected:
        raise AssertionError(f"the groups have {actual} bytes, but Polars' have {expected}")
    yield Comparison("`parse`, six groups, 2M lines", kinjoin_seconds, "Polars' `extract_groups`, streaming", peer_seconds)


@benchmark
def spark() -> Iterator[Comparison]:
    from pyspark.sql import functions

    kinjoin_seconds, _ = measure_hashed(load_lines(), f"SELECT {build_extract_calls('kin.regexp_extract')} FROM lines")
    with start_spark({}) as session:
        lines = session.read.text(str(create_log_file())).cache()
        lines.count()
        groups = [functions.regexp_extract("value", ACCESS, i) for i in range(1, 7)]
        # This run warms up the JIT compiler.
        lines.limit(100_000).select(functions.sum(functions.hash(*groups))).collect()
        peer_seconds, _ = measure_time(lambda: lines.select(functions.sum(functions.hash(*groups))).collect())
    yield Comparison("six `regexp_extract` calls, 2M lines", kinjoin_seconds, "Spark, cached", peer_seconds)


@benchmark
def read_logs() -> Iterator[Comparison]:
    connection, path = connect(), create_log_file()
    kinjoin_sql = f"""SELECT ip, ts, method, path, status, bytes FROM kin.read_logs('{path}', pattern := '{ACCESS}',
        names := ['ip', 'ts', 'method', 'path', 'status', 'bytes'],
        types := {{'ts': 'TIMESTAMP', 'status': 'INTEGER', 'bytes': 'BIGINT'}})"""
    source = format_line_reader(path)
    # The offset is matched as a literal, which avoids DuckDB's slower time zone arithmetic.
    peer_sql = f"""SELECT nullif(s.g1, ''), try_strptime(s.g2, '%d/%b/%Y:%H:%M:%S +0000'), nullif(s.g3, ''), nullif(s.g4, ''),
        TRY_CAST(s.g5 AS INTEGER), TRY_CAST(s.g6 AS BIGINT) FROM {build_struct_extract_sql(ACCESS, 6, source)}"""
    peer = "DuckDB's `read_csv`, `regexp_extract` and casts"
    yield compare_queries(connection, "`read_logs`, 2M lines to typed columns", kinjoin_sql, peer, peer_sql)

    def measure_stored(query: str) -> float:
        return measure_time(lambda: connection.execute(f"CREATE OR REPLACE TABLE stored AS {query}"))[0]

    yield Comparison("the same, stored in a table in order", measure_stored(kinjoin_sql), peer, measure_stored(peer_sql))
    combined = f"SELECT ip, ts, method, path, status, bytes FROM kin.read_logs('{path}', format := 'combined')"
    yield Comparison("the same with `format := 'combined'`", measure_stored(combined), peer, measure_stored(peer_sql))


@benchmark
def read_logs_with_layout() -> Iterator[Comparison]:
    connection, path = connect(), create_log_file()
    kinjoin_sql = f"""SELECT remote_addr, remote_user, epoch_us(time_local), request, status, body_bytes_sent, http_referer,
        http_user_agent FROM kin.read_logs('{path}', format := 'nginx', layout := '{NGINX_LAYOUT}')"""
    pattern = r'^(\S+) - (\S+) \[([^\]]+)\] "([^"]*)" (\d+) (\S+) "([^"]*)" "([^"]*)"$'
    peer_sql = f"""SELECT nullif(s.g1, ''), nullif(nullif(s.g2, '-'), ''),
        epoch_us(try_strptime(s.g3, '%d/%b/%Y:%H:%M:%S +0000')), nullif(s.g4, ''), TRY_CAST(s.g5 AS INTEGER),
        TRY_CAST(s.g6 AS BIGINT), nullif(nullif(s.g7, '-'), ''), nullif(nullif(s.g8, '-'), '')
        FROM {build_struct_extract_sql(pattern, 8, format_line_reader(path))}"""
    peer = "DuckDB's `read_csv`, `regexp_extract` and casts"
    yield compare_queries(connection, "`read_logs` with an nginx `layout`, eight fields", kinjoin_sql, peer, peer_sql)


# Each entry has a format, a template of a line, a pattern of its fields after the timestamp, and the names of those fields.
BUILT_IN_LAYOUTS = {
    "syslog": ("syslog", "{syslog_time} web{n} sshd[{pid}]: {message}", r"^(.{15}) (\S+) (\S+)\[\d+\]: (.*)", "host, program"),
    "Logback": (
        "log4j",
        "{time} [exec-{n}] {level} com.shop.Cart - {message}",
        r"^(.{23}) \[(.*?)\] \w+ +(\S+) - (.*)",
        "thread, logger",
    ),
    "Spring Boot": (
        "log4j",
        "{time} {level} {pid} --- [exec-{n}] com.shop.Cart      : {message}",
        r"^(.{23}) .*? --- \[(.*?)\] (\S+) +: (.*)",
        "thread, logger",
    ),
}


@benchmark
def read_logs_with_built_in_format() -> Iterator[Comparison]:
    connection, path = connect(), SCRATCH / "application.log"
    values = """time := strftime(ts, '%Y-%m-%d %H:%M:%S.%g'), syslog_time := strftime(ts, '%b %d %H:%M:%S'), n := range % 7,
        pid := range % 9000, level := ['DEBUG', 'WARN ', 'INFO ', 'INFO ', 'INFO '][1 + (hash(range) % 5)::INTEGER],
        message := 'Accepted order ' || range || ' of customer ' || hex(hash(range))"""
    for name, (log_format, template, pattern, fields) in BUILT_IN_LAYOUTS.items():
        line = "'" + template.replace("{", "' || v.").replace("}", " || '") + "'"
        connection.execute(f"""COPY (SELECT {line} FROM (SELECT struct_pack({values}) AS v
            FROM (SELECT range, TIMESTAMP '1900-03-01' + to_milliseconds(range * 37) AS ts FROM range(2_000_000))))
            TO '{path}' (HEADER false, QUOTE '')""")
        time_format = "%b %d %H:%M:%S" if log_format == "syslog" else "%Y-%m-%d %H:%M:%S.%g"
        kinjoin_sql = f"SELECT ts, {fields}, message FROM kin.read_logs('{path}', format := '{log_format}', year := 1900)"
        peer_sql = f"""SELECT try_strptime(s.g1, '{time_format}'), s.g2, s.g3, s.g4
            FROM {build_struct_extract_sql(pattern, 4, format_line_reader(path))}"""
        workload = f"`read_logs` with `format := '{log_format}'`, 2M lines of {name}"
        yield compare_queries(connection, workload, kinjoin_sql, "DuckDB's `read_csv`, `regexp_extract` and casts", peer_sql)


@benchmark
def read_csv() -> Iterator[Comparison]:
    connection = connect()
    for name, rows, options in [
        ("2M people", "kin.sample_people(2_000_000)", ""),
        ("2M Korean people, every value quoted", "kin.sample_people(2_000_000, locale := 'ko')", ", FORCE_QUOTE *"),
    ]:
        path = SCRATCH / "people.csv"
        connection.execute(f"COPY (FROM {rows}) TO '{path}' (HEADER{options})")
        kinjoin_sql, peer_sql = f"FROM kin.read_csv('{path}')", f"FROM read_csv('{path}', all_varchar := true)"
        yield compare_queries(connection, f"`read_csv`, {name}", kinjoin_sql, "DuckDB's `read_csv`", peer_sql)


@benchmark
def pathological_patterns() -> Iterator[Measurement]:
    connection = connect()
    for length in (5, 50):
        connection.execute(f"CREATE TABLE line_{length} AS SELECT repeat('a', {length}_000_000) || '!' AS line")
    empty_group_counts = itertools.count(1)

    def measure_first_use(pattern: str, length: int) -> float:
        """A compiled pattern adapts to its input, so each run appends empty groups to force a new compilation."""
        sql = f"SELECT kin.regexp_like(line, ?) FROM line_{length}"
        return measure_time(lambda: connection.execute(sql, [pattern + "(?:)" * next(empty_group_counts)]).fetchall())[0]

    for pattern in [r"(a+)+$", r"(.*)*x", r"(\w+\s*)+$"]:
        short, long = measure_first_use(pattern, 5), measure_first_use(pattern, 50)
        measured = f"{short * 1000:.0f} ms and {long * 1000:.0f} ms"
        yield Measurement(f"`{pattern}` on adversarial lines of 5 MB and 50 MB", measured)


@long_benchmark
def ten_gigabytes() -> Iterator[Measurement]:
    path = create_log_file(10**10 // len(read_sample_log()) + 1)
    try:
        seconds, _ = measure_hashed(connect(), f"FROM kin.read_logs('{path}', format := 'combined')")
    finally:
        path.unlink()
    peak = get_peak_memory()
    yield Measurement("`read_logs`, every column of a 10 GB log", f"{peak / 1e6:.0f} MB, {seconds:.0f} s")
