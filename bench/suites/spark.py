"""Compares kinjoin.spark with MLlib's MinHashLSH, and measures how its time and shuffle volume scale."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any
from urllib.request import ProxyHandler, build_opener

from bench.harness import (
    SCRATCH,
    Comparison,
    Measurement,
    benchmark,
    connect,
    install_package,
    long_benchmark,
    measure_query,
    measure_time,
    start_spark,
)

NAMES = "SELECT id, concat_ws(' ', first_name, last_name) AS name FROM kin.sample_people({rows})"
NAMES_WITH_STREETS = "SELECT id, concat_ws(' ', first_name, last_name, street) AS name FROM kin.sample_people({rows})"
PEOPLE = "SELECT * EXCLUDE (true_entity) FROM kin.sample_people({rows})"
# MLlib has one hash for each table. This is the smallest table count with 95% recall at a similarity of 0.7.
MLLIB_TABLES = 3


def start_session() -> AbstractContextManager[Any]:
    """Returns a Spark session with kinjoin installed for the driver and the workers. Its UI reports the shuffle volume."""
    install_package()
    return start_spark({"spark.driver.memory": "6g", "spark.sql.shuffle.partitions": 8, "spark.ui.enabled": "true"})


def write_input(query: str, rows: int) -> str:
    path = SCRATCH / "spark_input.parquet"
    connect().execute(f"COPY ({query.format(rows=rows)}) TO '{path}'")
    return str(path)


def consume_rows(frame: Any) -> int:
    """Evaluates every column of `frame` and returns its row count."""
    return int(frame.selectExpr("count(*)", "max(hash(*))").first()[0])


def measure_shuffle(spark: Any, function: Callable[[], Any]) -> tuple[float, int, Any]:
    """Returns the time of `function`, the bytes that its shuffles wrote, and its result."""
    context = spark.sparkContext

    def get_shuffle_bytes() -> int:
        context._jsc.sc().listenerBus().waitUntilEmpty()
        with build_opener(ProxyHandler({})).open(
            f"{context.uiWebUrl}/api/v1/applications/{context.applicationId}/executors"
        ) as page:
            return sum(executor["totalShuffleWrite"] for executor in json.load(page))

    before = get_shuffle_bytes()
    seconds, result = measure_time(function, repeats=1)
    return seconds, get_shuffle_bytes() - before, result


def join_with_mllib(names: Any) -> Any:
    from pyspark.ml import Pipeline
    from pyspark.ml.feature import HashingTF, MinHashLSH, NGram, RegexTokenizer

    letters = names.selectExpr("id", "name", r"regexp_replace(name, '[^\\p{L}\\p{N}]', '') AS letters").where(
        "length(letters) >= 3"
    )
    stages: list[Any] = [
        RegexTokenizer(inputCol="letters", outputCol="chars", pattern=""),
        NGram(n=3, inputCol="chars", outputCol="grams"),
        HashingTF(inputCol="grams", outputCol="vector"),
        MinHashLSH(inputCol="vector", outputCol="hashes", numHashTables=MLLIB_TABLES, seed=1),
    ]
    model: Any = Pipeline(stages=stages).fit(letters)
    hashed = model.transform(letters).select("id", "name", "vector", "hashes")
    pairs = model.stages[-1].approxSimilarityJoin(hashed, hashed, 0.3 + 1e-9).where("datasetA.id < datasetB.id")
    return pairs.select("datasetA.id", "datasetA.name", "datasetB.id", "datasetB.name", "distCol")


def compare_with_mllib(rows: int) -> Iterator[Comparison]:
    with start_session() as spark:
        import kinjoin.spark as ks

        names = spark.read.parquet(write_input(NAMES, rows)).repartition(os.cpu_count()).cache()
        warmup_rows = names.where("id <= 2000")
        consume_rows(join_with_mllib(warmup_rows))
        consume_rows(ks.similar_pairs(warmup_rows, "name"))
        names.count()
        kinjoin_seconds, pairs = measure_time(lambda: consume_rows(ks.similar_pairs(names, "name", id="id")))
        peer_seconds, found = measure_time(lambda: consume_rows(join_with_mllib(names)), repeats=1)
        note = f"all {pairs:,} pairs; MLlib returns {found:,}"
        yield Comparison(
            f"Self-join of {rows:,} person names, Jaccard 0.7", kinjoin_seconds, "MLlib MinHashLSH", peer_seconds, note
        )


@benchmark
def names() -> Iterator[Comparison]:
    yield from compare_with_mllib(30_000)


@long_benchmark
def hundred_thousand() -> Iterator[Comparison]:
    yield from compare_with_mllib(100_000)


def plan_layout(names: Any, stored_rows: int, rows: int) -> Any:
    """Returns the layout that the driver would plan for a self-join of `rows` rows distributed like `names`."""
    from kinjoin.spark import _engine, _frames, _layout, _pairs

    engine = _engine.Engine.from_frame(names)
    join = _pairs.Join.create(engine, _pairs.EXACT, [names], "name", {})
    sample = join.sample_rows(names, rows) if rows == stored_rows else _frames.sample_rows(names, stored_rows)
    signer = join.create_signer((sample,), rows)
    return _layout.Layout.plan(signer, [rows], _layout.Pairing.UNORDERED)


def measure_join(spark: Any, rows: int, task_rows: int, scale_to: int = 0) -> Iterator[Measurement]:
    import kinjoin.spark as ks

    path = write_input(NAMES_WITH_STREETS, rows)
    spark.conf.set("spark.kinjoin.taskRows", task_rows)
    # This run warms up the JVM and the Python workers.
    consume_rows(ks.similar_pairs(spark.read.parquet(path).where("id <= 50000"), "name"))
    seconds, shuffled, pairs = measure_shuffle(spark, lambda: consume_rows(ks.similar_pairs(spark.read.parquet(path), "name")))
    single_node_seconds, expected = measure_query(connect(), f"FROM kin.similar_pairs('{path}', 'name')", repeats=1)
    assert pairs == expected.num_rows, f"Spark returned {pairs} pairs, but one DuckDB process {expected.num_rows}"
    yield Measurement(
        f"`similar_pairs`, {rows:,} names with streets, {task_rows:,} rows per task",
        f"{seconds:.1f} s (one DuckDB: {single_node_seconds:.1f} s), {pairs:,} pairs, "
        f"{shuffled / rows:.0f} bytes shuffled per row",
    )
    if scale_to:
        small, large = (plan_layout(spark.read.parquet(path), rows, count) for count in (rows, scale_to))
        growth = large.shuffled_rows / small.shuffled_rows
        core_hours = seconds * spark.sparkContext.defaultParallelism * growth / 3600
        yield Measurement(
            f"**Estimate** for {scale_to:,} rows, from that run and the planned copies of each row",
            f"{large.shuffled_rows / scale_to:.1f} copies ({small.shuffled_rows / rows:.1f} in the run), "
            f"{len(large.cells):,} tasks, "
            f"{shuffled * growth / 1e9:,.0f} GB shuffled, {core_hours:.0f} core-hours; more if pairs outgrow rows",
        )


def measure_dedupe(spark: Any, rows: int, task_rows: int) -> Measurement:
    """Times dedupe from a Parquet file to an Arrow table of ids, and checks that Spark returns what one DuckDB process does."""
    import kinjoin.spark as ks

    path, connection, columns = write_input(PEOPLE, rows), connect(), ["id", "entity_id", "confidence"]
    people = spark.read.parquet(path)
    # This run warms up the JVM and the Python workers.
    consume_rows(ks.dedupe(people.where("id <= 150000"), id="id", task_rows=100_000))
    seconds, shuffled, actual = measure_shuffle(
        spark, lambda: ks.dedupe(people, id="id", task_rows=task_rows).select(columns).toArrow()
    )
    query = f"SELECT {', '.join(columns)} FROM kin.dedupe('{path}', id := 'id')"
    single_node_seconds, expected = measure_query(connection, query, repeats=1)
    difference_count = len(connection.from_arrow(expected).except_(connection.from_arrow(actual)))
    assert difference_count == 0, f"Spark and one DuckDB process differ in {difference_count} rows"
    return Measurement(
        f"`dedupe`, {rows:,} people, {task_rows:,} rows per task",
        f"{seconds:.0f} s (one DuckDB: {single_node_seconds:.0f} s), the same entities, "
        f"{shuffled / rows:,.0f} bytes shuffled per row",
    )


@benchmark
def million() -> Iterator[Measurement]:
    with start_session() as spark:
        yield from measure_join(spark, 1_000_000, 2_000_000)
        yield from measure_join(spark, 1_000_000, 200_000)


@long_benchmark
def dedupe_ten_million() -> Iterator[Measurement]:
    with start_session() as spark:
        yield measure_dedupe(spark, 10_000_000, 1_000_000)


@long_benchmark
def ten_million() -> Iterator[Measurement]:
    with start_session() as spark:
        yield from measure_join(spark, 10_000_000, 2_000_000, scale_to=500_000_000)
