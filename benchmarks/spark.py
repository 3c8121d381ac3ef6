"""`add_predictions` beside a pandas UDF around LightGBM's own `predict`, for 500 trees of 31 leaves.

python -m benchmarks.spark
"""

import lightgbm
import numpy as np
import pandas as pd
from pyspark.sql import functions

import treecompile as tc
from tests.backends.sql import servers

from .common import FLIGHT_COLUMNS, cached, flights, markdown_table, verdict
from .timing import best_time

ROWS = 600_000


@cached
def fitted() -> lightgbm.Booster:
    X, delay = (array[:100_000] for array in flights())
    data = lightgbm.Dataset(X, delay, feature_name=FLIGHT_COLUMNS)
    return lightgbm.train({"num_leaves": 31, "verbose": -1, "seed": 0}, data, 500)


def main() -> None:
    booster, spark = fitted(), servers.spark("local[2]")
    rows = pd.DataFrame(np.resize(flights()[0], (ROWS, len(FLIGHT_COLUMNS))), columns=FLIGHT_COLUMNS, dtype=float)
    frame = spark.createDataFrame(rows).repartition(2).localCheckpoint()
    shipped = spark.sparkContext.broadcast(booster)

    @functions.pandas_udf("double")
    def own_predict(*columns: pd.Series) -> pd.Series:
        return pd.Series(shipped.value.predict(np.column_stack(columns), num_threads=1))

    ways = [frame.withColumn("prediction", own_predict(*FLIGHT_COLUMNS)), tc.add_predictions(frame, booster)]
    # A digest of every row's inputs and answer. The first run also starts the workers and builds the library.
    digests = [way.agg(functions.bit_xor(functions.xxhash64(*way.columns))).first()[0] for way in ways]
    theirs, ours = (best_time(lambda way=way: way.agg({"prediction": "sum"}).collect(), budget=1) for way in ways)
    row = [f"{ROWS:,}", f"{ours:.2f}", f"{theirs:.2f}", verdict(theirs / ours, 3), digests[0] == digests[1]]
    print(markdown_table(["Rows", "treecompile, s", "pandas UDF, s", "Ratio", "Identical"], [row]))


if __name__ == "__main__":
    main()
