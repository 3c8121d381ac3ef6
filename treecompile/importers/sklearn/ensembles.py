"""AdaBoost, Bagging and IsolationForest."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.ensemble._iforest import _average_path_length

from ...model import Decision, Model, Scoring, UnsupportedModelError
from ...model.floats import last_true
from ...model.steps import Arithmetic, Exp, Softmax, Take
from ..building import require_known
from ..libraries import library_class
from .trees import accepts_missing, forest_of, schema_of, takes_categories, tree_of

_TREES = ("DecisionTreeClassifier", "DecisionTreeRegressor", "ExtraTreeClassifier", "ExtraTreeRegressor")


def convert_adaboost_classifier(source: Any) -> Model:
    n_classes = source.n_classes_
    if n_classes < 2:
        raise UnsupportedModelError("an AdaBoostClassifier with one class is not supported")
    trees = []
    for estimator, weight in zip(_trees(source), source.estimator_weights_, strict=False):
        votes = estimator.classes_[estimator.tree_.value[:, 0].argmax(axis=1), None] == source.classes_
        value = np.where(votes, weight, -1 / (n_classes - 1) * weight)
        # Of two scores, the first is always the second negated.
        trees.append(tree_of(estimator, value[:, 1] if n_classes == 2 else value))
    mean = Arithmetic("/", (float(source.estimator_weights_.sum()),))
    if n_classes == 2:
        scoring = Scoring(
            (0.0,),
            raw=(mean, Arithmetic("*", (2.0,))),
            proba=(mean, Take((0, 0)), Arithmetic("*", (-1.0, 1.0)), Softmax(2)),
            decision=Decision((source.classes_,), (0.0,)),
        )
    else:
        scoring = Scoring(
            (0.0,) * n_classes,
            raw=(mean,),
            prediction=(mean,),
            proba=(mean, Arithmetic("/", (n_classes - 1.0,)), Softmax(n_classes)),
            decision=Decision((source.classes_,)),
        )
    return Model(schema_of(source, allows_missing=accepts_missing(source)), forest_of(trees), scoring)


def convert_adaboost_regressor(source: Any) -> Model:
    trees = [tree_of(estimator, estimator.tree_.value[:, 0, 0]) for estimator in _trees(source)]
    scoring = Scoring((0.0,), median_weights=tuple(source.estimator_weights_[: len(trees)].tolist()))
    return Model(schema_of(source, allows_missing=accepts_missing(source)), forest_of(trees), scoring)


def convert_bagging(source: Any) -> Model:
    classifies = hasattr(source, "classes_")
    trees = []
    for estimator, columns in zip(_trees(source), source.estimators_features_, strict=True):
        value = estimator.tree_.value[:, :, 0]
        if classifies:
            # A tree's classes are the numbers of those that its sample held.
            value = np.zeros((len(value), source.n_classes_))
            value[:, estimator.classes_] = estimator.tree_.value[:, 0]
        trees.append(tree_of(estimator, value, columns=columns))
    forest = forest_of(trees)
    scoring = Scoring.mean(forest.n_trees, forest.width, (source.classes_,) if classifies else ())
    return Model(schema_of(source, allows_missing=accepts_missing(source.estimators_[0])), forest, scoring)


def convert_isolation(source: Any) -> Model:
    # With as many columns as there are, a tree gets them in their own order, whatever was drawn for it.
    sampled = source._max_features != source.n_features_in_
    lengths = zip(source._decision_path_lengths, source._average_path_length_per_tree, strict=True)
    trees = [
        tree_of(estimator, depths + below - 1.0, columns=columns if sampled else None)
        for estimator, columns, (depths, below) in zip(
            _trees(source), source.estimators_features_, lengths, strict=True
        )
    ]
    usual, offset = len(trees) * float(_average_path_length([source._max_samples])[0]), float(source.offset_)
    if not usual:
        raise UnsupportedModelError("an IsolationForest with one sample a tree is not supported")
    cut = float(last_true(lambda total: -(2 ** -(total / usual)) - offset < 0, 1)[0])
    score = (Arithmetic("/", (usual,)), Arithmetic("*", (-math.log(2),)), Exp(), Arithmetic("*", (-1.0,)))
    scoring = Scoring(
        (0.0,), raw=(*score, Arithmetic("+", (-offset,))), decision=Decision((np.array([-1, 1]),), (cut,))
    )
    return Model(schema_of(source), forest_of(trees), scoring)


def _trees(source: Any) -> Sequence[Any]:
    require_known([library_class(source.estimators_[0]).__name__], _TREES, f"{type(source).__name__} of")
    if any(map(takes_categories, source.estimators_)):
        raise UnsupportedModelError(f"{type(source).__name__} of trees with categorical_features is not supported")
    return source.estimators_
