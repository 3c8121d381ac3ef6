"""A tree cuts along the axes, so a slanted boundary becomes a staircase. PCA turns the data back first."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline

import treecompile as tc

points = np.random.default_rng(0).uniform(-1, 1, (2300, 2)) * [2, 0.6]
labels = np.where(points[:, 1] > 0, "above", "below")
angle = np.radians(40)
rotated = points @ [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
X, y, X_new, y_new = rotated[:300], labels[:300], rotated[300:], labels[300:]

models = {
    "A tree alone": tc.DecisionTreeClassifier(min_impurity_decrease=0.005, random_state=0),
    "PCA, then a tree": make_pipeline(PCA(), tc.DecisionTreeClassifier(min_impurity_decrease=0.005, random_state=0)),
    "An oblique tree": tc.ObliqueTreeClassifier(max_depth=1),
}

figure, axes = plt.subplots(1, 3, figsize=(13, 4.4), sharey=True, layout="constrained")
for (name, model), ax in zip(models.items(), axes, strict=True):
    model.fit(X, y)
    title = f"{name}: {len(tc.rules(model))} leaves, {model.score(X_new, y_new):.1%} on new data"
    print(title)
    tc.plot_regions(model, X, y, ax=ax).set_title(title, fontsize=11)
    ax.label_outer()

# The rules, like the generated code, take in the rotation and read the original columns.
print(tc.rules(models["PCA, then a tree"]))

figure.savefig("rotation.png")
print("Wrote rotation.png")
