"""The benchmark registry, result types, connections and timers."""

import json
import multiprocessing
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import duckdb

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared" / "data"
ENVIRONMENTS = ROOT / ".cache" / "venv"
SCRATCH = ROOT / ".cache" / "bench"
COMMAND = ROOT / "bin" / "kinjoin"
EXTENSION = ROOT / "bin" / "kinjoin.duckdb_extension"


@dataclass
class Comparison:
    """The running times of kinjoin and of a peer on the same workload."""

    workload: str
    kinjoin_seconds: float
    peer: str
    peer_seconds: float
    note: str = ""


@dataclass
class Measurement:
    """Any other result, such as recall, scaling or peak memory."""

    workload: str
    result: str


# Cells is a row of a custom table. It maps each column heading to its text.
type Cells = dict[str, str]
type Row = Comparison | Measurement | Cells
type Benchmark = Callable[[], Iterator[Row]]


class SkipBenchmark(Exception):
    """Raised with the reason why a benchmark cannot run on this machine."""


REGISTRY: list[Benchmark] = []
LONG_BENCHMARKS: set[Benchmark] = set()


def benchmark(function: Benchmark) -> Benchmark:
    """Registers `function` as a benchmark. Each benchmark runs in its own process."""
    REGISTRY.append(function)
    return function


def long_benchmark(function: Benchmark) -> Benchmark:
    """Registers `function` as a benchmark that takes many minutes and runs only if named as suite.benchmark."""
    LONG_BENCHMARKS.add(function)
    return benchmark(function)


def connect(**config: Any) -> duckdb.DuckDBPyConnection:
    """Returns a new in-memory database with kinjoin loaded and `config` applied."""
    SCRATCH.mkdir(parents=True, exist_ok=True)
    connection = duckdb.connect(config={"allow_unsigned_extensions": True, "temp_directory": str(SCRATCH / "spill"), **config})
    connection.load_extension(str(EXTENSION))
    connection.execute("SET enable_progress_bar = false")
    return connection


@contextmanager
def start_spark(config: dict[str, Any]) -> Iterator[Any]:
    """Yields a local Spark session on all cores, with `config` applied."""
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    from pyspark.sql import SparkSession

    defaults = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "4g",
        "spark.local.dir": str(SCRATCH / "spark"),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    with SparkSession.builder.master("local[*]").config(map=defaults | config).getOrCreate() as spark:
        spark.sparkContext.setLogLevel("ERROR")
        yield spark


def generate_parquet(function: str, row_count: int, setup_sql: str = "") -> Path:
    """Returns a Parquet file with the rows of the table function call `function(row_count)`. It is kept for later runs."""
    path = SCRATCH / f"{function}-{row_count}.parquet"
    if not path.exists():
        connect().execute(f"{setup_sql}; COPY (FROM {function}({row_count})) TO '{path}.part' (FORMAT parquet)")
        os.rename(f"{path}.part", path)
    return path


def get_shared_path(name: str) -> str:
    """Returns the path of the public data file `name`, such as 'company_names/records.parquet'."""
    if not (SHARED / name).exists():
        raise SkipBenchmark(f"../shared/data/{name} does not exist")
    return str(SHARED / name)


def measure_time[T](function: Callable[[], T], repeats: int = 3, time_budget: float = 5.0) -> tuple[float, T]:
    """Returns the minimum time of `repeats` calls of `function`, and the last result.

    It stops early when the calls have taken time_budget seconds in total.
    """
    times: list[float] = []
    while True:
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
        if len(times) == repeats or sum(times) > time_budget:
            return min(times), result


def measure_query(connection: duckdb.DuckDBPyConnection, sql: str, repeats: int = 3) -> tuple[float, Any]:
    """Returns the minimum time of `sql`, including fetching all rows, and the result as an Arrow table."""
    return measure_time(lambda: connection.sql(sql).to_arrow_table(), repeats)


def get_peak_memory() -> int:
    """Returns the peak resident set size of this process in bytes."""
    status = Path("/proc/self/status")
    if status.exists():
        # Unlike getrusage, VmHWM is not inherited from the parent process.
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def run_isolated[T](function: Callable[..., T], *args: Any) -> T:
    """Calls the module-level `function` in a new process, so that its peak memory is measured separately."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *args).result()


def run_python313_peer(name: str, **arguments: Any) -> Any:
    """Calls the function `name` of python313_peers.py with `arguments`, in the Python 3.13 environment."""
    environment = ENVIRONMENTS / "bench-3.13"
    if not (environment / "installed").exists():
        raise SkipBenchmark(f"its peer requires Python 3.13, and {environment} is not installed")
    command: list[str | Path] = [environment / "bin" / "python", ROOT / "bench" / "python313_peers.py", name]
    return json.loads(subprocess.check_output(command, input=json.dumps(arguments), text=True))


def collect_rows(function: Benchmark) -> list[Row]:
    """Runs the benchmark `function` and returns its rows. Each row is also logged to standard error."""
    rows = []
    try:
        for row in function():
            print(row, file=sys.stderr, flush=True)
            rows.append(row)
    except SkipBenchmark as reason:
        print(f"skipped {function.__name__}: {reason}", file=sys.stderr)
    return rows


@cache
def install_package() -> None:
    """Installs the kinjoin package for this process and its child processes."""
    site = str(SCRATCH / "site")
    install = ["pip", "install", "--quiet", "--no-deps", "--upgrade", "--target", site, str(ROOT / "python")]
    subprocess.run([sys.executable, "-m", *install], check=True, stdout=sys.stderr)
    sys.path.insert(0, site)
    os.environ["PYTHONPATH"] = site
