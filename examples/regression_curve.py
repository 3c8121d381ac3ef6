"""A regression tree is a step curve. Too few steps miss the shape, and too many follow the noise."""

import matplotlib.pyplot as plt
import numpy as np

import treecompile as tc

rng = np.random.default_rng(0)
X = rng.uniform(0, 6, (200, 1))
y = np.sin(X[:, 0]) + rng.normal(0, 0.25, 200)
grid = np.linspace(0, 6, 500)

figure, axes = plt.subplots(1, 3, figsize=(13, 4), sharey=True, layout="constrained")
for depth, ax in zip((2, 4, None), axes, strict=True):
    tree = tc.DecisionTreeRegressor(max_depth=depth).fit(X, y)
    error = np.sqrt(np.mean((tree.predict(grid[:, None]) - np.sin(grid)) ** 2))
    title = f"max_depth={depth}: {tree.get_n_leaves()} steps, error {error:.2f}"
    print(title)
    tc.plot_steps(tree, X, y, ax=ax).set_title(title)
    ax.plot(grid, np.sin(grid), "k--", linewidth=1)
    ax.label_outer()

figure.savefig("regression_curve.png")
print("Wrote regression_curve.png")
