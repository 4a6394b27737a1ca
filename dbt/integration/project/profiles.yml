forms:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: forms.duckdb
      threads: 4
      plugins:
        - module: kinjoin.dbt
