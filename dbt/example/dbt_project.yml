name: shop
config-version: 2
profile: shop

flags:
  send_anonymous_usage_stats: false

models:
  +materialized: table

data_tests:
  +store_failures: true
