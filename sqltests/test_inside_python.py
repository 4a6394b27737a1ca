"""Tests that need a Python host process: single-pass Arrow streams, fork and interrupts."""

import os
import signal
import threading
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest

EXTENSION = str(Path(__file__).parent.parent / "bin" / "kinjoin.duckdb_extension")


def connect(**config):
    connection = duckdb.connect(config={"allow_unsigned_extensions": True, **config})
    connection.load_extension(EXTENSION)
    return connection


@pytest.mark.parametrize(
    "call, rows",
    [
        ("kin.block_join('stream', 'stream', 'k')", 5),
        ("kin.connected_components('stream', 'k', 'k + 1', nodes := 'stream', node_key := 'k')", 3),
        ("kin.golden('stream', 'k')", 2),
    ],
)
def test_single_pass_stream_is_read_once(call, rows):
    connection = connect()
    connection.register("stream", pa.table({"k": [1, 1, 2]}).to_reader())
    assert len(connection.execute(f"FROM {call}").fetchall()) == rows


@pytest.mark.parametrize("index", ["stream", "(FROM stream)"])
def test_index_may_be_a_single_pass_stream(index):
    connection = connect()
    connection.execute("CREATE TABLE people AS SELECT * EXCLUDE (true_entity) FROM kin.sample_people(200)")
    connection.register("stream", connection.sql("FROM kin.build_index('people', 'id')").to_arrow_table().to_reader(10))
    search = f"kin.search_index('(FROM people WHERE id = 7)', 'people', '{index}', 'id')"
    assert (7,) in connection.execute(f"SELECT r.id FROM {search}").fetchall()


def test_call_in_forked_child_fails():
    connection = connect(threads=1)
    child = os.fork()
    if child == 0:
        signal.alarm(20)
        try:
            connection.execute("FROM kin.block_pairs('range(3)', '1')")
        except duckdb.Error as error:
            os._exit(0 if "forked" in str(error) else 1)
        os._exit(2)
    assert os.waitpid(child, 0)[1] == 0


def test_interrupt_cancels_long_running_job():
    connection = connect()
    connection.execute("CREATE TABLE noise AS SELECT md5(range::VARCHAR) AS k FROM range(2000000)")
    threading.Timer(1, connection.interrupt).start()
    with pytest.raises(duckdb.InterruptException):
        connection.execute("FROM kin.similar_pairs('noise', 'k', metric := 'levenshtein', min_similarity := 0.5)")
    assert connection.execute("SELECT count(*) FROM kin.block_pairs('range(3)', '1')").fetchall() == [(3,)]


def test_database_named_kin_is_rejected():
    connection = duckdb.connect(config={"allow_unsigned_extensions": True})
    connection.execute("ATTACH ':memory:' AS kin")
    with pytest.raises(duckdb.Error, match="a database named kin"):
        connection.load_extension(EXTENSION)
    assert connection.execute("FROM duckdb_functions() WHERE database_name = 'kin'").fetchall() == []
