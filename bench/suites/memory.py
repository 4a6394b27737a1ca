"""Measures blocking, similarity joins and connected components on inputs that exceed `memory_limit`."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from bench.harness import Measurement, connect, generate_parquet, get_peak_memory, long_benchmark, run_isolated

NAME_AND_STREET = "$$concat_ws(' ', first_name, last_name, street)$$"


class Usage(NamedTuple):
    row_count: int
    checksum: int
    seconds: float
    cpu_seconds: float
    peak_bytes: int

    def __str__(self) -> str:
        return f"{self.seconds:.0f} s ({self.cpu_seconds:.0f} s of CPU) in {self.peak_bytes / 1e9:.2f} GB"


def measure_call(call: str, memory_limit: str) -> Usage:
    """Hashes every column of the result of the table function `call`."""
    connection = connect(memory_limit=memory_limit)
    start, cpu_start = time.perf_counter(), time.process_time()
    ((row_count, checksum),) = connection.execute(f"SELECT count(*), sum(hash(result)) FROM {call} AS result").fetchall()
    return Usage(row_count, checksum, time.perf_counter() - start, time.process_time() - cpu_start, get_peak_memory())


@long_benchmark
def ten_million() -> Iterator[Measurement]:
    rows = 10_000_000
    people = generate_parquet("kin.sample_people", rows)
    nodes = ", ".join(f"$$'customer-' || hash(range, {seed}) % {rows}$$" for seed in (1, 2))
    calls = {
        "`similar_pairs`, Jaccard 0.7 of name + street": f"kin.similar_pairs('{people}', {NAME_AND_STREET}, keep := 'id')",
        "`block_pairs`, three keys": f"kin.block_pairs('{people}', ['email', 'phone', '(last_name, birth_date)'], keep := 'id')",
        "`connected_components`, random edges between strings": f"kin.connected_components('range({rows})', {nodes})",
    }
    for name, call in calls.items():
        expected, actual = (run_isolated(measure_call, call, memory_limit) for memory_limit in ("16GB", "500MB"))
        assert actual[:2] == expected[:2], f"the count and checksum are {actual[:2]} with 500 MB, but {expected[:2]} with 16 GB"
        yield Measurement(name, f"{actual}; the same {actual.row_count:,} rows take {expected} without the limit")


@long_benchmark
def hundred_million() -> Iterator[Measurement]:
    people = generate_parquet("kin.sample_people", 100_000_000)
    call = f"kin.approx_similar_pairs('{people}', {NAME_AND_STREET}, keep := 'id')"
    usage = run_isolated(measure_call, call, "4GB")
    yield Measurement("LSH 0.7, 100M rows under `memory_limit = '4GB'`", f"{usage}, {usage.row_count:,} pairs")
