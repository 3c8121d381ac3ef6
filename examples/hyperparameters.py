"""What each hyperparameter does to a tree's decision regions, on two moons."""

import matplotlib.pyplot as plt
from sklearn.datasets import make_moons

import treecompile as tc

X, y = make_moons(300, noise=0.25, random_state=42)
X_new, y_new = make_moons(2000, noise=0.25, random_state=0)

SETTINGS = [
    {},  # Grows until every leaf is pure, and so draws a box around each stray point.
    {"max_depth": 2},  # Asks at most two questions.
    {"max_leaf_nodes": 9},  # Keeps the eight splits that help most.
    {"min_samples_leaf": 10},  # Makes no leaf for a handful of points.
    {"min_samples_split": 40},  # Leaves small nodes alone, but may cut a small leaf off a large node.
    {"min_weight_fraction_leaf": 0.1},  # The same as min_samples_leaf, as a share of the sample weight.
    {"min_impurity_decrease": 0.005},  # Splits only for a clear gain.
    {"ccp_alpha": 0.008},  # Grows in full, then prunes the branches that gain too little for their size.
    {"criterion": "entropy"},  # Another measure of impurity, which seldom changes much.
    {"max_features": 1},  # Offers each split one input, drawn at random.
    {"splitter": "random"},  # Offers each split one random cut for each input.
    {"class_weight": {0: 1, 1: 10}, "max_depth": 4},  # Gives doubtful ground to class 1.
]

figure, axes = plt.subplots(3, 4, figsize=(15, 10), sharex=True, sharey=True, layout="constrained")
for settings, ax in zip(SETTINGS, axes.flat, strict=True):
    tree = tc.DecisionTreeClassifier(**settings, random_state=0).fit(X, y)
    name = ", ".join(f"{key}={value!r}" for key, value in settings.items()) or "no limits"
    result = f"{tree.get_n_leaves()} leaves, training {tree.score(X, y):.1%}, new data {tree.score(X_new, y_new):.1%}"
    print(f"{name:42}{result}")
    tc.plot_regions(tree, X, y, ax=ax).set_title(f"{name}\n{result}", fontsize=10)
    ax.label_outer()

figure.savefig("hyperparameters.png")
print("Wrote hyperparameters.png")
