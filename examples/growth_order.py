"""With the same number of leaves, level-wise growth stays balanced and leaf-wise growth goes where the error is."""

import matplotlib.pyplot as plt
import numpy as np

import treecompile as tc

rng = np.random.default_rng(0)
X = rng.uniform(0, 1, (800, 1))
# One jump on the left, and a steep climb on the right.
y = 6 * (X[:, 0] > 0.4) + 10 * X[:, 0] ** 12 + rng.normal(0, 0.2, 800)
X, y, X_new, y_new = X[:400], y[:400], X[400:], y[400:]

figure, axes = plt.subplots(2, 2, figsize=(14, 10), height_ratios=[1, 2.2], layout="constrained")
for growth, (top, bottom) in zip(("level", "leaf"), axes.T, strict=True):
    tree = tc.DecisionTreeRegressor(max_leaf_nodes=8, growth=growth).fit(X, y)
    error = np.sqrt(np.mean((tree.predict(X_new) - y_new) ** 2))
    title = f"growth={growth!r}: {tree.get_n_leaves()} leaves, depth {tree.get_depth()}, error {error:.2f}"
    print(title)
    tc.plot_steps(tree, X, y, ax=top).set_title(title)
    tc.plot_tree(tree, show_missing=False, ax=bottom)

figure.savefig("growth_order.png")
print("Wrote growth_order.png")
