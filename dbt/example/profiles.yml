shop:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: shop.duckdb
      threads: 4
      plugins:
        - module: kinjoin.dbt
