name: forms
config-version: 2
profile: forms

flags:
  send_anonymous_usage_stats: false

models:
  +materialized: table

data_tests:
  +store_failures: true
