"""Compares the Jaccard, Levenshtein and LSH joins with their peers, and measures how they scale."""

import os
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import duckdb
import numpy as np

from bench.calls import INPUT_VARIANTS, SEED
from bench.harness import (
    Comparison,
    Measurement,
    benchmark,
    connect,
    get_shared_path,
    measure_query,
    measure_time,
    start_spark,
)

NAME = "concat_ws(' ', first_name, last_name)"
NAME_AND_STREET = "concat_ws(' ', first_name, last_name, street)"
LEVENSHTEIN_OPTIONS = "metric := 'levenshtein', max_distance := 2"
JOINS = {
    "Jaccard 0.7": ("similar_pairs", ""),
    "LSH 0.7": ("approx_similar_pairs", ""),
    "Levenshtein ≤ 2": ("similar_pairs", LEVENSHTEIN_OPTIONS),
}
# kinjoin selects these LSH parameters for a recall of 0.95 at a similarity of 0.7.
LSH_BANDS, LSH_ROWS_PER_BAND = 17, 5

type Connection = duckdb.DuckDBPyConnection


def load_keys(query: str) -> Connection:
    """Returns a database whose table t has the only column of `query` as key, and a 0-based id."""
    connection = connect()
    connection.execute(f"CREATE TABLE t AS SELECT row_number() OVER () - 1 AS id, key FROM ({query}) q(key)")
    return connection


def load_people(rows: int, key: str, locale: str = "en") -> Connection:
    return load_keys(f"SELECT {key} FROM kin.sample_people({rows}, '{locale}')")


def load_documents(count: int, word_count: int = 230) -> Connection:
    """Returns a database of `count` documents of `word_count` Zipf-distributed words, by default about 2 KB.

    Every tenth document is an edited copy of the previous one.
    """
    place_names_path = get_shared_path("place_names/records.parquet")
    connection = connect()
    found = connection.execute(
        f"SELECT DISTINCT lower(name) AS w FROM '{place_names_path}' WHERE name ~ '[A-Za-z]+' ORDER BY md5(w) LIMIT 30000"
    )
    words, random = found.fetchnumpy()["w"], np.random.default_rng(1)
    weights = 1 / np.arange(1, len(words) + 1)
    texts = random.choice(len(words), (count, word_count), p=weights / weights.sum())
    kept = random.random(texts[1::10].shape) > random.uniform(0, 0.25, (len(texts[1::10]), 1))
    texts[1::10] = np.where(kept, texts[:-1:10], texts[1::10])
    connection.register(
        "texts", {"id": np.arange(count), "key": np.array([" ".join(words[text]) for text in texts], dtype=object)}
    )
    connection.execute("CREATE TABLE t AS FROM texts")
    return connection


def measure_join(
    connection: Connection, function: str = "similar_pairs", options: str = "", repeats: int = 3
) -> tuple[float, Any]:
    """Times a self-join of t by `function`, returning both rows and the scores of every pair."""
    return measure_query(connection, f"FROM kin.{function}('t', 'key'{options and ', ' + options})", repeats)


def encode_pairs(pairs: Any) -> np.ndarray:
    """Encodes the two ids of each of `pairs` as one integer."""
    left, right = (pairs[side].combine_chunks().field("id").to_numpy() for side in "lr")
    return left << 32 | right


def compute_recall(candidates: list[list[int]], exact: Any) -> float:
    """Returns the fraction of the `exact` pairs that are in `candidates`, which may cover only the first left rows."""
    proposed = np.fromiter((left << 32 | right for left, rights in enumerate(candidates) for right in rights), np.int64)
    expected = encode_pairs(exact)
    return float(np.isin(expected[expected >> 32 < len(candidates)], proposed).mean())


def fetch_normalized_keys(connection: Connection, words: bool = False) -> list[str]:
    """Returns the keys of t as kinjoin normalizes them. This is not included in the peers' times."""
    between_digits = r"regexp_replace(regexp_replace(kin.normalize(key), '(\d) (\d)', '\1_\2', 'g'), '(\d) (\d)', '\1_\2', 'g')"
    key = "kin.normalize(key)" if words else f"translate({between_digits}, '_ ', ' ')"
    return [key for (key,) in connection.execute(f"SELECT coalesce({key}, '') FROM t ORDER BY id").fetchall()]


def split_trigrams(key: str) -> list[str]:
    return [key[i : i + 3] for i in range(max(1, len(key) - 2))]


@benchmark
def against_datasketch() -> Iterator[Comparison | Measurement]:
    from datasketch import MinHash, MinHashLSH

    connection = load_people(50_000, NAME_AND_STREET)
    kinjoin_seconds, exact = measure_join(connection)
    keys = fetch_normalized_keys(connection)

    def run_peer() -> list[list[int]]:
        signatures = MinHash.bulk(([gram.encode() for gram in split_trigrams(key)] for key in keys), num_perm=128)
        index = MinHashLSH(threshold=0.7, num_perm=128)
        with index.insertion_session() as session:
            for row, signature in enumerate(signatures):
                session.insert(row, signature, check_duplication=False)
        return [index.query(signature) for signature in signatures]

    peer_seconds, candidates = measure_time(run_peer)
    note = f"all {len(exact):,} pairs; the peer proposes {compute_recall(candidates, exact):.0%} of them, unverified"
    yield Comparison("Jaccard 0.7, 50,000 name + street", kinjoin_seconds, "datasketch MinHashLSH", peer_seconds, note)


@benchmark
def against_spark() -> Iterator[Comparison]:
    from pyspark.ml.feature import HashingTF, MinHashLSH

    connection = load_keys(f"SELECT name FROM '{get_shared_path('company_names/records.parquet')}' ORDER BY id LIMIT 20000")
    kinjoin_seconds, exact = measure_join(connection, repeats=10)
    with start_spark({"spark.sql.shuffle.partitions": os.cpu_count() or 1}) as session:
        rows = session.createDataFrame(
            [(row, split_trigrams(key)) for row, key in enumerate(fetch_normalized_keys(connection))], ["id", "grams"]
        )
        vectors = HashingTF(inputCol="grams", outputCol="features", binary=True).transform(rows).select("id", "features").cache()
        vectors.count()
        model = MinHashLSH(inputCol="features", outputCol="hashes", numHashTables=5, seed=1).fit(vectors)

        def run_peer(part: Any) -> int:
            pairs = model.approxSimilarityJoin(part, part, 0.3 + 1e-9).where("datasetA.id < datasetB.id")
            return len(pairs.select("datasetA.id", "datasetB.id", "distCol").collect())

        # This run warms up the JIT compiler.
        run_peer(vectors.where("id < 5000"))
        peer_seconds, found = measure_time(lambda: run_peer(vectors))
    note = f"all {len(exact):,} pairs; the peer finds {found:,}"
    yield Comparison("Jaccard 0.7, 20,000 company names", kinjoin_seconds, "Spark MinHashLSH, warm", peer_seconds, note)


@benchmark
def against_rapidfuzz() -> Iterator[Comparison]:
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import cdist

    connection = load_people(100_000, NAME)
    kinjoin_seconds, exact = measure_join(connection, options=LEVENSHTEIN_OPTIONS)
    keys, block_rows = [key for key in fetch_normalized_keys(connection) if key], 2000

    def run_peer() -> int:
        found = 0
        for start in range(0, len(keys), block_rows):
            edits = cdist(
                keys[start : start + block_rows],
                keys[start:],
                scorer=Levenshtein.distance,
                score_cutoff=2,
                dtype=np.uint8,
                workers=2,
            )
            left, right = np.divmod(np.flatnonzero(edits <= 2), edits.shape[1])
            found += int((left < right).sum())
        return found

    peer_seconds, found = measure_time(run_peer)
    if found != len(exact):
        raise AssertionError(f"kinjoin finds {len(exact)} pairs and RapidFuzz {found}")
    yield Comparison(
        "Levenshtein ≤ 2, 100,000 person names",
        kinjoin_seconds,
        "RapidFuzz `cdist`, half the matrix",
        peer_seconds,
        f"the same {found:,} pairs",
    )


def compare_with_rensa(workload: str, connection: Connection, words: bool = False) -> Comparison:
    """rensa uses the same LSH parameters. Its time excludes tokenization and candidate verification."""
    from rensa import RMinHash, RMinHashLSH

    options = "tokens := 'words'" if words else ""
    kinjoin_seconds, found = measure_join(connection, "approx_similar_pairs", options)
    _, exact = measure_join(connection, options=options, repeats=1)
    keys, signatures, tokenize_seconds, peer_seconds = fetch_normalized_keys(connection, words), [], 0.0, 0.0
    for start in range(0, len(keys), 2000):
        tokenize_start = time.perf_counter()
        tokens = [key.split() if words else split_trigrams(key) for key in keys[start : start + 2000]]
        tokenize_seconds += time.perf_counter() - tokenize_start
        seconds, batch = measure_time(partial(RMinHash.from_token_sets, tokens, LSH_BANDS * LSH_ROWS_PER_BAND, 1), repeats=1)
        signatures += batch
        peer_seconds += seconds
    index = RMinHashLSH(0.7, LSH_BANDS * LSH_ROWS_PER_BAND, LSH_BANDS)
    peer_seconds += measure_time(lambda: index.insert_many(signatures), repeats=1)[0]
    # The candidates of a million names do not fit in memory, so rensa's recall is measured on the first rows.
    candidates: list[list[int]] = []
    for start in range(0, len(keys), 2000):
        seconds, batch = measure_time(partial(index.query_all, signatures[start : start + 2000]), repeats=1)
        candidates += batch if start < 20_000 else []
        peer_seconds += seconds
    note = f"recall {len(found) / len(exact):.1%} of {len(exact):,} pairs; the peer's {compute_recall(candidates, exact):.1%}"
    return Comparison(
        workload,
        kinjoin_seconds,
        "rensa",
        peer_seconds,
        f"{note}; tokenizing for it in Python takes {tokenize_seconds:.1f} s more",
    )


def compare_with_rensa_matrix(workload: str, connection: Connection) -> Comparison:
    """rensa's matrix API only flags the rows that share a bucket. Its time includes splitting the normalized keys into words."""
    from rensa import RMinHash, RMinHashLSH

    kinjoin_seconds, found = measure_join(connection, "approx_similar_pairs", "tokens := 'words'")
    keys, hash_count = fetch_normalized_keys(connection, words=True), LSH_BANDS * LSH_ROWS_PER_BAND

    def run_peer() -> int:
        # An iterator is faster than a list of all the words.
        matrix = RMinHash.digest_matrix_from_token_sets(map(str.split, keys), hash_count, 1)
        return sum(RMinHashLSH(0.7, hash_count, LSH_BANDS).query_duplicate_flags_matrix_one_shot(matrix))

    peer_seconds, flagged_count = measure_time(run_peer)
    note = f"{len(found):,} verified pairs; the peer flags {flagged_count:,} rows, unverified"
    return Comparison(workload, kinjoin_seconds, "rensa's matrix API, with tokenizing", peer_seconds, note)


@benchmark
def names_against_rensa() -> Iterator[Comparison]:
    yield compare_with_rensa("LSH 0.7, 1M person names", load_people(1_000_000, NAME))


@benchmark
def documents_against_rensa() -> Iterator[Comparison]:
    connection = load_documents(100_000)
    yield compare_with_rensa("LSH 0.7, 100,000 documents of 2 KB, words", connection, words=True)
    yield compare_with_rensa_matrix("the same", connection)
    yield compare_with_rensa("LSH 0.7, 100,000 documents of 2 KB, 3-grams", connection)


@benchmark
def lsh_recall() -> Iterator[Measurement]:
    for name, connection in {
        "100,000 name + street": load_people(100_000, NAME_AND_STREET),
        "100,000 Korean name + street": load_people(100_000, "concat_ws(' ', name, street)", "ko"),
        "company names": load_keys(f"SELECT name FROM '{get_shared_path('company_names/records.parquet')}'"),
    }.items():
        exact, found = (
            encode_pairs(measure_join(connection, function, repeats=1)[1])
            for function in ("similar_pairs", "approx_similar_pairs")
        )
        recall, false_positives = np.isin(exact, found).mean(), int((~np.isin(found, exact)).sum())
        yield Measurement(f"LSH at its defaults, {name}", f"{recall:.1%} recall, {false_positives} false positives")


@benchmark
def growth() -> Iterator[Measurement]:
    small, large = load_people(100_000, NAME_AND_STREET), load_people(1_000_000, NAME_AND_STREET)
    for name, (function, options) in JOINS.items():
        before, after = measure_join(small, function, options)[0], measure_join(large, function, options)[0]
        measured = f"{before:.3f} s to {after:.2f} s: {after / before:.1f}×"
        yield Measurement(f"{name}, 100,000 to 1M name + street", measured)


@benchmark
def wide_rows_growth() -> Iterator[Measurement]:
    calls = {
        **{name: "'people'" for name in ("similar_pairs", "approx_similar_pairs")},
        **{name: "'evens', 'odds'" for name in ("similarity_join", "approx_similarity_join")},
    }
    seconds: dict[str, list[float]] = {name: [] for name in calls}
    for rows in (100_000, 1_000_000):
        connection = connect()
        connection.execute(f"""CREATE TABLE people AS {INPUT_VARIANTS["wide rows"].format(rows=rows, seed=SEED)};
            CREATE TABLE evens AS FROM people WHERE id % 2 = 0; CREATE TABLE odds AS FROM people WHERE id % 2 = 1""")
        for name, relations in calls.items():
            sql = f"CREATE OR REPLACE TABLE result AS FROM kin.{name}({relations}, '(name, street)')"
            seconds[name].append(measure_time(partial(connection.execute, sql))[0])
    for name, (before, after) in seconds.items():
        yield Measurement(f"`{name}`, 100,000 to 1M wide rows", f"{before:.3f} s to {after:.2f} s: {after / before:.1f}×")


@benchmark
def long_documents_growth() -> Iterator[Measurement]:
    before, after = (measure_join(load_documents(count, 3000), options="n := 5")[0] for count in (250, 1000))
    yield Measurement(
        "Jaccard 0.7 of 5-grams, 250 to 1,000 documents of 26 KB", f"{before:.3f} s to {after:.2f} s: {after / before:.1f}×"
    )


@benchmark
def extremes() -> Iterator[Measurement]:
    tiny = load_people(100, NAME_AND_STREET)
    slowest = max(measure_join(tiny, function, options, repeats=5)[0] for function, options in JOINS.values())
    yield Measurement("100 rows, the slowest of the three joins", f"{slowest * 1000:.1f} ms")
    streets, texts = load_people(100_000, NAME_AND_STREET), load_documents(20_000)
    korean = load_keys("SELECT DISTINCT name FROM kin.sample_people(100000, 'ko')")
    for workload, connection, options in [
        ("Jaccard 0.5, 100,000 name + street", streets, "min_similarity := 0.5"),
        ("Jaccard 0.3, the same", streets, "min_similarity := 0.3"),
        ("Levenshtein similarity 0.8, the same", streets, "metric := 'levenshtein', min_similarity := 0.8"),
        ("Levenshtein similarity 0.7, the same", streets, "metric := 'levenshtein'"),
        ("Levenshtein ≤ 1, the distinct names of 100,000 Koreans", korean, "metric := 'levenshtein', max_distance := 1"),
        ("Jaccard 0.7, 20,000 documents of 2 KB", texts, ""),
        ("Levenshtein ≤ 20, the same", texts, "metric := 'levenshtein', max_distance := 20"),
    ]:
        seconds, pairs = measure_join(connection, options=options, repeats=2)
        yield Measurement(workload, f"{seconds:.2f} s, {len(pairs):,} pairs")
