"""Runs the SQL tests' statements in the duckdb Python package, with the extension in argv[1] loaded.

Each request on standard input is an action and its argument, and each reply on standard output is an object, as one line of JSON.
The actions are "open", which takes a working directory, "execute" and "query", which take SQL, and "close".
"""

import json
import os
import sys

import duckdb

for line in sys.stdin:
    action, argument = json.loads(line)
    reply: dict[str, object] = {}
    try:
        match action:
            case "open":
                os.chdir(argument)
                connection = duckdb.connect(config={"allow_unsigned_extensions": True})
                connection.load_extension(sys.argv[1])
                connection.execute("SET enable_progress_bar = false")
            case "execute":
                connection.execute(argument).to_arrow_table()
            case "query":
                reply["rows"] = connection.execute(argument).fetchall()
            case "close":
                connection.close()
    except (duckdb.Error, OSError) as error:
        reply["error"] = str(error)
    print(json.dumps(reply), flush=True)
