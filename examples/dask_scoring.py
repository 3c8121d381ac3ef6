"""Scores a Dask DataFrame on worker processes. Run: pip install "dask[dataframe,distributed]" """

from pathlib import Path

import dask.dataframe as dd
import pandas as pd
from dask.distributed import Client

import treecompile as tc


def with_predictions(part: pd.DataFrame, predictor: tc.Predictor) -> pd.DataFrame:
    return part.assign(prediction=predictor.predict(part))


if __name__ == "__main__":
    penguins = pd.read_csv(Path(__file__).with_name("penguins.csv"))
    model = tc.DecisionTreeClassifier(max_depth=4).fit(penguins.drop(columns="species"), penguins["species"])

    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        # A predictor pickles as its model. Each worker builds it on arrival, or finds it in its machine's cache.
        predictor = client.scatter(tc.compile(model, threads=1), broadcast=True)
        frame = dd.from_pandas(penguins, npartitions=4)
        scored = frame.map_partitions(with_predictions, predictor, meta={**frame.dtypes, "prediction": "str"})
        print(scored.groupby(["species", "prediction"]).size().compute().sort_index())
