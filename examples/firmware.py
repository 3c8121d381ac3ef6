"""Turns a small forest into C for a Cortex-M0: no heap, and no library to link."""

from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

import treecompile as tc

wine = load_wine()
X_train, X_test, y_train, y_test = train_test_split(wine.data, wine.target_names[wine.target], random_state=0)
forest = RandomForestClassifier(n_estimators=5, max_depth=3, random_state=0).fit(X_train, y_train)
print(f"Accuracy on held-out wines: {forest.score(X_test, y_test):.1%}")

model = tc.load(forest, feature_names=wine.feature_names)
code = tc.export(model, target="c", name="wine", device="cortex-m0")
print("Wrote", *code.write("firmware"))
print(code.files["wine.h"])

# This runs the code on an emulated chip, or says what to install for that.
print(tc.verify(forest, X_test, device="cortex-m0"))
