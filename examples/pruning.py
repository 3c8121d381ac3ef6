"""A full tree learns its training rows by heart. A depth limit or pruning gives a smaller one that is as good."""

import matplotlib.pyplot as plt
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import RepeatedStratifiedKFold, train_test_split

import treecompile as tc

data = load_breast_cancer()
X, X_test, y, y_test = train_test_split(data.data, data.target_names[data.target], random_state=0)

# With so few rows, one round of folds would choose mostly by luck.
folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0)
full = tc.DecisionTreeClassifier(random_state=0).fit(X, y)
pruned = tc.DecisionTreeClassifier(ccp_alpha="cv", cv=folds, random_state=0).fit(X, y)
for name, tree in (("full", full), ("pruned", pruned)):
    scores = f"training {tree.score(X, y):.1%}, held out {tree.score(X_test, y_test):.1%}"
    print(f"{name:6}  {tree.get_n_leaves():2} leaves, {scores}")

figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4), sharey=True, layout="constrained")
tc.plot_validation(full, X, y, "max_depth", range(1, 9), cv=folds, ax=left).set_title("A depth limit")
tc.plot_pruning(full, X, y, cv=folds, ax=right).set_title("The pruning path")
figure.savefig("pruning.png")

tc.plot_tree(tc.load(pruned, feature_names=data.feature_names), show_missing=False).save("pruned_tree.svg")
print("Wrote pruning.png and pruned_tree.svg")
