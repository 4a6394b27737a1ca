"""The dbt-duckdb plugin. In profiles.yml:

plugins:
  - module: kinjoin.dbt
"""

from typing import Any

import duckdb
from dbt.adapters.duckdb.credentials import DuckDBCredentials
from dbt.adapters.duckdb.plugins import BasePlugin

import kinjoin


class Plugin(BasePlugin):
    def update_connection_config(self, creds: DuckDBCredentials, config: dict[str, Any]) -> None:
        config.update(kinjoin.REQUIRED_CONFIG)

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        kinjoin.load(conn)
