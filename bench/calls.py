"""One call of every public function, the equivalent plain SQL where it exists, and the input tables.

The suite index times the two functions that read an index.
"""

import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bench.harness import COMMAND

# No other suite or test uses this seed.
SEED = 77
ENGLISH = """SELECT * EXCLUDE (first_name, last_name), concat_ws(' ', first_name, last_name) AS name
    FROM kin.sample_people({rows}, seed := {seed})"""
WORDS = "list_transform(range(40), lambda i: hex(hash(true_entity, i) % (50 + i ** 3)::BIGINT * 7919))"
EXTRA_COLUMNS = ", ".join(f"hash(id, {i}) % 1000 AS number_{i}, hex(hash(id, -{i})) AS code_{i}" for i in range(1, 21))

INPUT_VARIANTS = {
    "English": ENGLISH,
    "Hangul": "FROM kin.sample_people({rows}, 'ko', seed := {seed})",
    "long text": f"SELECT * REPLACE (name || ' ' || array_to_string({WORDS}, ' ') AS name) FROM ({ENGLISH})",
    "wide rows": f"SELECT *, {EXTRA_COLUMNS} FROM ({ENGLISH})",
    # Half of the rows share a surname, a ZIP code and an entity. The rows with the same full name form as many pairs as the table
    # has rows.
    "skew": f"""SELECT * REPLACE (
        CASE WHEN id % ceil(sqrt({{rows}})) = 0 THEN 'Unknown Customer'
            WHEN id % 4 < 2 THEN split_part(name, ' ', 1) || ' Kim' ELSE name END AS name,
        CASE WHEN id % 4 < 2 THEN '00000' ELSE zip END AS zip, CASE WHEN id % 4 < 2 THEN 0 ELSE true_entity END AS true_entity)
        FROM ({ENGLISH})""",
}


def build_setup_sql(variant: str, rows: int, directory: Path) -> str:
    """Returns SQL that creates the input tables of `variant` with `rows` rows, and the input files in `directory`."""
    return f"""
        CREATE OR REPLACE TABLE people AS {INPUT_VARIANTS[variant].format(rows=rows, seed=SEED)};
        CREATE OR REPLACE TABLE evens AS FROM people WHERE id % 2 = 0;
        CREATE OR REPLACE TABLE odds AS FROM people WHERE id % 2 = 1;
        CREATE OR REPLACE TABLE yesterday AS SELECT *, true_entity AS entity_id FROM people WHERE id % 100 <> 1;
        CREATE OR REPLACE TABLE today AS SELECT *, true_entity + (id % 50 = 0)::INTEGER AS entity_id FROM people
            WHERE id % 100 <> 2;
        CREATE OR REPLACE TABLE accounts AS SELECT DISTINCT true_entity, 'A' || true_entity AS account FROM people;
        CREATE OR REPLACE TABLE texts AS SELECT id, true_entity, name, lag(name) OVER (ORDER BY true_entity, id) AS other,
            kin.tokenize(name || ' of the ' || street) AS words, concat_ws(' | ', id, birth_date, name, street) AS line,
            hash(id) % 1000 / 1000 AS score FROM people;
        CREATE OR REPLACE TABLE labeled_sample AS SELECT id AS left_id, id AS right_id, id % 3 = 0 AS is_match,
            ['predicted', 'rejected_high'][1 + id % 2] AS stratum, 5.0 AS sampling_weight, count(*) OVER () AS sample_size,
            'link' AS task FROM people;
        COPY people TO '{directory}/people.csv';
        COPY people TO '{directory}/people.jsonl' (FORMAT json);
        COPY (SELECT line FROM texts) TO '{directory}/lines.log' (HEADER false, QUOTE '', DELIMITER '\x01')"""


def write_workbook(variant: str, rows: int, directory: Path) -> None:
    """Writes the id and COLUMNS of `variant` with `rows` rows to a workbook in `directory`. DuckDB cannot do that offline."""
    query = f"SELECT id, {', '.join(COLUMNS)} FROM ({INPUT_VARIANTS[variant].format(rows=rows, seed=SEED)})"
    subprocess.run([COMMAND, "-c", query, "-o", directory / f"people_{rows}.xlsx"], check=True)


def format_literal(value: Any) -> str:
    return "[" + ", ".join(map(format_literal, value)) + "]" if isinstance(value, list) else "'" + value.replace("'", "''") + "'"


@dataclass
class Call:
    function: str
    # In sql, {directory} is a placeholder for the input directory and {rows} for the row count.
    sql: str
    baseline_sql: str | None = None
    # These are the arguments of a table function, for the interfaces that do not accept SQL.
    relations: list[str] = field(default_factory=list)
    arguments: tuple[Any, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)


def fill_placeholders(sql: str, rows: int, directory: Path) -> str:
    return sql.replace("{directory}", str(directory)).replace("{rows}", str(rows))


def create_scalar_call(function: str, arguments: str, baseline_sql: str | None = None) -> Call:
    return Call(
        function,
        f"SELECT kin.{function}({arguments}) AS result FROM texts",
        baseline_sql and f"SELECT {baseline_sql} AS result FROM texts",
    )


def create_table_call(function: str, relations: str, *arguments: Any, baseline_sql: str | None = None, **options: Any) -> Call:
    formatted_arguments = [
        *map(format_literal, [*relations.split(), *arguments]),
        *(f"{name} := {format_literal(value)}" for name, value in options.items()),
    ]
    return Call(
        function,
        f"SELECT * FROM kin.{function}({', '.join(formatted_arguments)})",
        baseline_sql,
        relations.split(),
        arguments,
        options,
    )


def build_trigrams_sql(text: str) -> str:
    return f"list_transform(range(1, length({text}) - 1), lambda i: substr({text}, i, 3))"


NAME_GRAMS, OTHER_GRAMS = build_trigrams_sql("name"), build_trigrams_sql("other")
COLUMNS = ["name", "birth_date", "street", "zip", "phone", "email"]
BLOCK = ["(zip, birth_date, left(name, 1))", "phone"]
SAME_BLOCK = "l.zip = r.zip AND l.birth_date = r.birth_date AND left(l.name, 1) = left(r.name, 1)"
JOIN_COUNTS = """SELECT (SELECT count(*) FROM people) AS a, (SELECT count(*) FROM people JOIN accounts USING (true_entity)) AS b,
    (SELECT count(DISTINCT true_entity) FROM people ANTI JOIN accounts USING (true_entity)) AS c,
    (SELECT count(*) FROM accounts ANTI JOIN people USING (true_entity)) AS d,
    (SELECT count(*) - count(DISTINCT true_entity) FROM accounts) AS e,
    (SELECT count(*) - count(DISTINCT true_entity) FROM people) AS f"""
PATTERN, NAMES = r"^(\d+) \| (\d+)-(\d+)-(\d+) \| ([^|]*) \|", ["number", "year", "month", "day", "who"]
LINE, FIELDS = format_literal(PATTERN), format_literal(NAMES)
TERMS = r"""WITH terms AS (SELECT id, term, count(*) AS n FROM (
    SELECT id, unnest(regexp_extract_all(lower(name), '[\pL\pN]+')) AS term FROM texts) GROUP BY ALL),
    vocabulary AS (SELECT term, count(*) AS documents, row_number() OVER (ORDER BY count(*) DESC, term) AS position
        FROM terms GROUP BY term)"""


def build_blocking_sql(left: str, right: str, pair_condition: str) -> str:
    pairs = f"SELECT l, r FROM {left} l JOIN {right} r ON {pair_condition}"
    return f"{pairs} AND {SAME_BLOCK} UNION ALL {pairs} AND l.phone = r.phone AND ({SAME_BLOCK}) IS NOT TRUE"


def build_vectors_sql(weight: str) -> str:
    return f"""{TERMS} FROM texts LEFT JOIN (
        SELECT id, list(position) AS indices, list({weight}) AS weights
        FROM terms JOIN vocabulary USING (term) GROUP BY id) USING (id)"""


def build_block_sizes_sql(key: str) -> str:
    return f"""SELECT count(*) AS blocks, sum(n * (n - 1) / 2) AS pairs, max(n) AS largest, arg_max(key, n)::VARCHAR AS key
        FROM (SELECT row({key}) AS key, count(*) AS n FROM people GROUP BY {key})"""


def build_cluster_scores_sql(key: str) -> str:
    return f"""(SELECT sum(size * (size - 1) / 2) AS {key}_pairs, sum(agreements / size) / sum(size) AS {key}_bcubed
        FROM (SELECT sum(n) AS size, sum(n * n) AS agreements FROM cells GROUP BY {key}))"""


CALLS = [
    create_scalar_call("normalize", "name", r"trim(regexp_replace(lower(strip_accents(name)), '[^\pL\pN]+', ' ', 'g'))"),
    create_scalar_call("strip_control", "line", r"regexp_replace(line, '\pC', '', 'g')"),
    *(
        create_scalar_call(name, "name")
        for name in ["jamo", "choseong", "romanize", "soundex", "double_metaphone", "minhash", "lsh_keys"]
    ),
    create_scalar_call("levenshtein", "name, other", "levenshtein(name, other)"),
    create_scalar_call(
        "levenshtein_similarity", "name, other", "1 - levenshtein(name, other) / greatest(length(name), length(other))"
    ),
    create_scalar_call("damerau_levenshtein", "name, other", "damerau_levenshtein(name, other)"),
    create_scalar_call("jaro", "name, other", "jaro_similarity(name, other)"),
    create_scalar_call("jaro_winkler", "name, other", "jaro_winkler_similarity(name, other)"),
    create_scalar_call(
        "jaccard",
        "name, other",
        f"len(list_intersect({NAME_GRAMS}, {OTHER_GRAMS})) / list_unique({NAME_GRAMS} || {OTHER_GRAMS})",
    ),
    *(create_scalar_call(name, "name, other") for name in ["token_sort_ratio", "token_set_ratio", "partial_ratio"]),
    create_scalar_call("regexp_like", r"line, '\d+ [A-Z가-힣]'", r"regexp_matches(line, '\d+ [A-Z가-힣]')"),
    create_scalar_call("regexp_extract", f"line, {LINE}, 5", f"regexp_extract(line, {LINE}, 5)"),
    create_scalar_call("regexp_extract_all", r"line, '\d+', 0", r"regexp_extract_all(line, '\d+')"),
    create_scalar_call("regexp_replace", r"line, '\s+', '_'", r"regexp_replace(line, '\s+', '_', 'g')"),
    create_scalar_call("split", r"line, ' \| '", "string_split(line, ' | ')"),
    create_scalar_call("tokenize", "line", r"regexp_extract_all(lower(line), '[\pL\pN]+')"),
    create_scalar_call(
        "remove_stopwords", "words, ['of', 'the', 'apt']", "list_filter(words, lambda word: word NOT IN ('of', 'the', 'apt'))"
    ),
    create_scalar_call("ngrams", "name, 3", NAME_GRAMS),
    create_scalar_call("hashing_tf", "words", "list_histogram(list_transform(words, lambda word: hash(word) % 262144))"),
    create_table_call("count_vectors", "texts", "name", baseline_sql=build_vectors_sql("n")),
    create_table_call(
        "tfidf", "texts", "name", baseline_sql=build_vectors_sql("n * ln((SELECT count(*) FROM texts) / documents)")
    ),
    create_table_call("word2vec", "texts", "name"),
    create_table_call("mine_templates", "texts", "line"),
    create_table_call(
        "parse",
        "texts",
        "line",
        PATTERN,
        names=NAMES,
        baseline_sql=f"SELECT *, unnest(regexp_extract(line, {LINE}, {FIELDS})) FROM texts",
    ),
    Call(
        "read_logs",
        f"SELECT * FROM kin.read_logs('{{directory}}/lines.log', pattern := {LINE}, names := {FIELDS})",
        f"""SELECT filename, row_number() OVER () AS line_number, line, unnest(regexp_extract(line, {LINE}, {FIELDS}))
        FROM read_csv('{{directory}}/lines.log', names = ['line'], header = false, quote = '', delim = '\x01')""",
    ),
    Call(
        "read_csv",
        "SELECT * FROM kin.read_csv('{directory}/people.csv')",
        "FROM read_csv('{directory}/people.csv', all_varchar = true)",
    ),
    Call(
        "read_json",
        "SELECT * FROM kin.read_json('{directory}/people.jsonl')",
        "FROM read_json('{directory}/people.jsonl', sample_size = -1)",
    ),
    Call("read_xlsx", "SELECT * FROM kin.read_xlsx('{directory}/people_{rows}.xlsx')"),
    create_table_call("block_pairs", "people", BLOCK, baseline_sql=build_blocking_sql("people", "people", "l.id < r.id")),
    create_table_call("block_join", "evens odds", BLOCK, baseline_sql=build_blocking_sql("evens", "odds", "true")),
    create_table_call(
        "block_stats",
        "people",
        BLOCK,
        baseline_sql=f"{build_block_sizes_sql('zip, birth_date, left(name, 1)')} UNION ALL {build_block_sizes_sql('phone')}",
    ),
    *(create_table_call(name, "people", "(name, street)") for name in ["similar_pairs", "approx_similar_pairs"]),
    *(create_table_call(name, "evens odds", "(name, street)") for name in ["similarity_join", "approx_similarity_join"]),
    create_table_call("connected_components", "people", "id", "true_entity"),
    *(
        create_table_call(name, "people", id="id", columns=COLUMNS)
        for name in ["dedupe", "infer_schema", "train", "match_pairs", "uncertain_pairs", "sample_pairs", "entity_edges"]
    ),
    create_table_call("score_pairs", "people labeled_sample", "id", columns=COLUMNS),
    create_table_call("build_index", "people", "id", columns=COLUMNS),
    create_table_call("estimate_accuracy", "labeled_sample"),
    create_table_call("link", "evens odds", id="id", columns=COLUMNS),
    create_table_call(
        "golden",
        "people",
        "true_entity",
        baseline_sql="SELECT true_entity, mode(COLUMNS(* EXCLUDE true_entity)) FROM people GROUP BY ALL",
    ),
    *(
        Call(name, f"SELECT * FROM kin.{name}({{'evens': 'evens', 'odds': 'odds'}}, id := 'id')")
        for name in ["align_sources", "infer_alignment"]
    ),
    create_table_call("entity_changes", "yesterday today", "id"),
    create_table_call(
        "evaluate",
        "people",
        "phone",
        "true_entity",
        baseline_sql=f"""WITH cells AS (SELECT phone, true_entity, count(*) AS n FROM people GROUP BY ALL)
        FROM (SELECT sum(n * (n - 1) / 2) AS correct FROM cells),
        {build_cluster_scores_sql("phone")}, {build_cluster_scores_sql("true_entity")}""",
    ),
    create_table_call(
        "threshold_curve",
        "texts",
        "score",
        "name = other",
        baseline_sql="""SELECT score, sum(hits) OVER best / sum(n) OVER best AS precision,
            sum(hits) OVER best / sum(hits) OVER () AS recall
        FROM (SELECT score, count(*) AS n, count_if(name = other) AS hits FROM texts GROUP BY score)
        WINDOW best AS (ORDER BY score DESC)""",
    ),
    Call("sample_people", "SELECT * FROM kin.sample_people({rows})"),
    *(
        create_table_call(name, "people accounts", "true_entity", baseline_sql=JOIN_COUNTS)
        for name in ["join_check", "assert_join"]
    ),
    create_table_call(
        "checked_join", "people accounts", "true_entity", baseline_sql="FROM people JOIN accounts USING (true_entity)"
    ),
    create_table_call("left_anti", "evens odds", "name", baseline_sql="FROM evens ANTI JOIN odds USING (name)"),
    create_table_call(
        "fan_out",
        "evens odds",
        "name",
        baseline_sql="""FROM evens
        JOIN (SELECT name, count(*) AS partner_count FROM odds GROUP BY name HAVING count(*) > 1) USING (name)""",
    ),
    create_table_call("orphans", "evens odds", "name"),
    create_table_call("assert_row_count", "people texts"),
]
