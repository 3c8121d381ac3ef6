"""Tunes a tree with scikit-learn's GridSearchCV, and compiles the search's best tree."""

from sklearn.datasets import make_moons
from sklearn.model_selection import GridSearchCV, train_test_split

import treecompile as tc

X, X_test, y, y_test = train_test_split(*make_moons(2000, noise=0.35, random_state=0), random_state=0)

grid = {"max_leaf_nodes": [4, 8, 16, 64], "min_samples_leaf": [1, 20]}
search = GridSearchCV(tc.DecisionTreeClassifier(random_state=0), grid, cv=3).fit(X, y)
untuned = tc.DecisionTreeClassifier(random_state=0).fit(X, y)

print("Best settings:", search.best_params_)
print(f"Held out: untuned {untuned.score(X_test, y_test):.1%}, tuned {search.score(X_test, y_test):.1%}")

# A fitted search is a source like any other.
print(tc.rules(search, show_missing=False))
print("Wrote", *tc.export(search, target="c", name="moons").write("tuned"))
