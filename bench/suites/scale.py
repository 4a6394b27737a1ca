"""Measures dedupe from Parquet to Parquet on tables that exceed memory_limit."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import duckdb

from bench.harness import SCRATCH, Cells, connect, generate_parquet, get_peak_memory, long_benchmark, measure_time, run_isolated

MILLION = 1_000_000
OUTPUT = SCRATCH / "scale-entities.parquet"
GENERATORS = {"people": "kin.sample_people", "titles": "generate_titles"}


@dataclass
class Run:
    seconds: float
    memory: int
    error: str = ""


def generate_input(kind: str, row_count: int) -> Path:
    """Returns a Parquet file with `id`, `true_entity` and the columns to compare."""
    return generate_parquet(GENERATORS[kind], row_count, Path(__file__).with_name("titles.sql").read_text())


def run_kinjoin(path: Path, config: dict[str, str]) -> Run:
    connection = connect(**config)
    sql = f"COPY (FROM kin.dedupe('{path}', id := 'id', exclude_columns := ['true_entity'])) TO '{OUTPUT}'"
    seconds, _ = measure_time(partial(connection.execute, sql), 1)
    return Run(seconds, get_peak_memory())


def run_splink(path: Path, config: dict[str, str]) -> Run:
    # Splink is imported here so that its libraries do not count toward kinjoin's peak memory.
    from splink.internals.exceptions import SplinkException

    from bench import splink_peer, splink_setups

    connection = connect(**config)
    connection.execute(f"CREATE VIEW records AS FROM '{path}'")

    def deduplicate() -> str:
        try:
            splink_peer.dedupe(connection, splink_setups.SETUPS["people_en"]())
        except (SplinkException, duckdb.OutOfMemoryException) as error:
            if "Out of Memory" not in str(error):
                raise
            return "runs out of memory"
        return ""

    seconds, error = measure_time(deduplicate, 1)
    if not error:
        connection.execute(f"COPY (SELECT entity_id, true_entity FROM entities JOIN records USING (id)) TO '{OUTPUT}'")
    return Run(seconds, get_peak_memory(), error)


def score_output() -> tuple[float, int]:
    """Returns the pairwise F1 of OUTPUT, and a checksum of its entities."""
    connection = connect()
    [(f1,)] = connection.execute(f"SELECT f1 FROM kin.evaluate('{OUTPUT}', 'entity_id', 'true_entity')").fetchall()
    [(checksum,)] = connection.execute(f"SELECT sum(hash(entity_id, true_entity)) FROM '{OUTPUT}'").fetchall()
    OUTPUT.unlink()
    return f1, checksum


def measure(kind: str, row_count: int, memory_limit: str = "", tool: str = "kinjoin") -> tuple[Cells, int]:
    """Returns a row of the table, and the checksum of the entities."""
    config = {"memory_limit": memory_limit} if memory_limit else {}
    run = run_isolated(run_splink if tool == "Splink" else run_kinjoin, run_isolated(generate_input, kind, row_count), config)
    f1, checksum = (0, 0) if run.error else run_isolated(score_output)
    cells = {
        "Input": f"{row_count / MILLION:g}M {kind}" + ("" if tool == "kinjoin" else f", {tool}"),
        "`memory_limit`": memory_limit or "default",
        "Time": f"{run.seconds:.1f} s",
        "Peak resident": f"{run.memory / 1e9:.2f} GB",
        "F1": run.error or f"{f1:.4f}",
    }
    return cells, checksum


@long_benchmark
def ten_million() -> Iterator[Cells]:
    checksums = set()
    for memory_limit in ("", "2GB", "1GB"):
        cells, checksum = measure("people", 10 * MILLION, memory_limit)
        checksums.add(checksum)
        yield cells
    if len(checksums) > 1:
        raise AssertionError("the entities depend on memory_limit")


@long_benchmark
def splink() -> Iterator[Cells]:
    for tool in ("kinjoin", "Splink"):
        yield measure("people", 10 * MILLION, "2GB", tool)[0]


@long_benchmark
def hundred_million() -> Iterator[Cells]:
    yield measure("people", 100 * MILLION, "8GB")[0]


@long_benchmark
def free_text() -> Iterator[Cells]:
    for row_count in (MILLION // 2, 5 * MILLION):
        yield measure("titles", row_count, "2GB")[0]


@long_benchmark
def short_text() -> Iterator[Cells]:
    """Compares the largest tokenized table that is one shard with one of four times the size."""
    for row_count in (200_000, 800_000):
        yield measure("titles", row_count)[0]
