"""Turns a boosted model into one Python file that needs only the standard library."""

import subprocess
import sys

from sklearn.datasets import load_iris
from sklearn.ensemble import GradientBoostingClassifier

import treecompile as tc

iris = load_iris()
booster = GradientBoostingClassifier(n_estimators=20, max_depth=2, random_state=0)
booster.fit(iris.data, iris.target_names[iris.target])

print("Wrote", *tc.export(booster, target="python", name="iris_model").write("."))
print(tc.verify(booster, iris.data, target="python"))

# With -S, Python sees no installed package: no NumPy, no scikit-learn and no treecompile.
program = "import iris_model; row = [6.1, 2.8, 4.7, 1.2]; print(iris_model.predict(row), iris_model.predict_proba(row))"
print(subprocess.check_output([sys.executable, "-S", "-c", program], text=True))
