# The descriptor for github.com/duckdb/community-extensions. To submit it, fill in the three
# values in angle brackets and add it there as extensions/kinjoin/description.yml.
extension:
  name: kinjoin
  description: Fuzzy matching, entity resolution, log parsing and join checks as SQL functions
  version: 0.2.0
  language: Go
  build: make
  license: MIT
  requires_toolchains: "go;python3"
  excluded_platforms: "linux_amd64_musl;linux_arm64_musl;wasm_mvp;wasm_eh;wasm_threads;windows_amd64;windows_amd64_mingw;windows_amd64_rtools;windows_arm64"
  maintainers:
    - <GitHub user name>

repo:
  github: <owner>/kinjoin
  ref: <commit hash>

docs:
  hello_world: |
    CREATE TABLE people AS SELECT * EXCLUDE (true_entity) FROM kin.sample_people(1000);
    SELECT count(*) AS records, count(DISTINCT entity_id) AS entities FROM kin.dedupe('people', id := 'id');
  extended_description: |
    Loading kinjoin attaches an in-memory database named `kin`. Its functions normalize and compare strings,
    run similarity joins, deduplicate and link records, check joins, and parse logs.
