"""Writes orbital's SQL for a pickled scikit-learn model. orbital pins an older onnx, so this runs in its own venv."""

import pickle
import sys
import time

import orbital
from sklearn.pipeline import Pipeline

estimator, names, dialect, options = pickle.load(sys.stdin.buffer)
start = time.perf_counter()
features = dict.fromkeys(names, orbital.types.DoubleColumnType())
parsed = orbital.parse_pipeline(Pipeline([("model", estimator)]), features=features)
query = orbital.export_sql("flights", parsed, dialect=dialect, **options)
pickle.dump((query, time.perf_counter() - start), sys.stdout.buffer)
