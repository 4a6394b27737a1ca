"""Print spark.json: what PySpark's feature transformers make of a few texts."""

import json

from pyspark.ml import Pipeline
from pyspark.ml.feature import HashingTF, NGram, RegexTokenizer
from pyspark.sql import SparkSession

TEXTS = [
    "The quick brown fox, the lazy dog",
    "a ab abc abcd abcde abcdef abcdefg",
    "주문 실패 E42: 결제가 거절됨 주문",
    "ΟΔΟΣ İstanbul Straße naïve 😀 北京",
    " ,leading and trailing, ",
    "",
]
CASES = [(r"\s+", 1, 1 << 18), (r"[^\w가-힣]+", 2, 1000), (r"[,\s]", 1, 7)]


def main() -> None:
    spark = SparkSession.builder.master("local[1]").getOrCreate()
    texts = spark.createDataFrame([(text,) for text in TEXTS], ["text"])
    lines = []
    for pattern, min_length, size in CASES:
        pipeline = Pipeline(
            stages=[
                RegexTokenizer(inputCol="text", outputCol="tokens", pattern=pattern, minTokenLength=min_length),
                NGram(inputCol="tokens", outputCol="bigrams", n=2),
                HashingTF(inputCol="tokens", outputCol="tf", numFeatures=size),
            ]
        )
        for row in pipeline.fit(texts).transform(texts).collect():
            case = {"text": row.text, "pattern": pattern, "minLength": min_length, "size": size}
            answer = {"tokens": row.tokens, "bigrams": row.bigrams}
            vector = {"indices": row.tf.indices.tolist(), "values": row.tf.values.tolist()}
            lines.append(json.dumps(case | answer | vector, ensure_ascii=False))
    print("[\n" + ",\n".join(lines) + "\n]")


if __name__ == "__main__":
    main()
