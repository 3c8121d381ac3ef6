"""Single CART trees."""

from dataclasses import replace
from typing import Any, ClassVar, Self

from scipy import sparse
from sklearn.utils import Bunch, Tags
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.validation import check_is_fitted

from ..model import Model
from .arrays import TreeArrays
from .base import Classifier, Estimator, Regressor, mean_model
from .chance import draw_seeds
from .criteria import CLASSIFICATION_CRITERIA, CRITERIA, REGRESSION_CRITERIA
from .data import Data, read_held_out
from .grower import Sample, grow
from .grown import Grown
from .held_out import cross_validated_path, node_losses, pruning_path
from .parameters import GROWTH, IMPURITY, NON_NEGATIVE, count_features, limits_of
from .pruning import reduced_error_splits
from .search import exact_finder


class Cart(Estimator):
    """One CART tree, or the mean of several."""

    criterion: str
    max_features: Any
    ccp_alpha: Any
    random_state: Any

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        if tags.classifier_tags:
            tags.classifier_tags.multi_label = True
        return tags


class _DecisionTree(Cart):
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **GROWTH,
        **IMPURITY,
        "splitter": [StrOptions({"best", "random"})],
        "ccp_alpha": [NON_NEGATIVE, StrOptions({"cv"})],
        "cv": ["cv_object"],
    }
    splitter: str
    cv: Any

    def get_depth(self) -> int:
        """The most splits between the root and a leaf."""
        check_is_fitted(self)
        return self.tree_.max_depth

    def get_n_leaves(self) -> int:
        """The number of leaves."""
        check_is_fitted(self)
        return self.tree_.n_leaves

    def decision_path(self, X: Any) -> sparse.csr_matrix:
        """Shape (rows, nodes): 1 at each node that a row passes through."""
        leaves = self.apply(X)
        return self.tree_.paths(leaves)

    def cost_complexity_pruning_path(self, X: Any, y: Any, sample_weight: Any = None) -> Bunch:
        """``ccp_alphas``, at which a tree grown on this data loses subtrees, and the ``impurities`` of its leaves."""
        self._validate_params()
        return pruning_path(self._grow(self._read(X, y, sample_weight)))

    def prune(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Reduced-error pruning: drops, in place, each subtree that does not lower the loss on these held-out rows."""
        model = self.to_model()
        classes = model.scoring.decision.classes if model.scoring.decision else ()
        data = read_held_out(model.schema, classes, self._table(X), y, sample_weight)
        if data.y.shape[1] != self.n_outputs_:
            raise ValueError(f"y has {data.y.shape[1]} outputs, but the tree has {self.n_outputs_}")
        losses = node_losses(model.forest, data, CRITERIA[self.criterion])
        grown = self._grown.pruned(reduced_error_splits(model.forest.parent, losses))
        self._adopt(grown, replace(model, forest=grown.forest))
        return self

    def _fit(self, data: Data) -> Model:
        self.max_features_ = count_features(self.max_features, data)
        grown, self.ccp_alpha_ = self._grow(data), self.ccp_alpha
        self.__dict__.pop("cv_path_", None)
        if self.ccp_alpha == "cv":
            self.cv_path_ = cross_validated_path(grown, data, self._grow, CRITERIA[self.criterion], self.cv)
            self.ccp_alpha_ = self.cv_path_.best_alpha
        grown = grown.cost_complexity_pruned(self.ccp_alpha_)
        self._adopt(grown, mean_model(self, data, grown.forest))
        return self.model_

    def _grow(self, data: Data) -> Grown:
        criterion, limits = CRITERIA[self.criterion](data), limits_of(self, data)
        sample = Sample.of(data.weight, draw_seeds(self.random_state, 1)[0])
        n_features = count_features(self.max_features, data)
        finder = exact_finder(data, n_features, self.splitter == "random", criterion.additive)
        return grow(finder, criterion, limits, [sample]).with_ordinal_sets(data)

    def _adopt(self, grown: Grown, model: Model) -> None:
        self._grown, self.model_, self.tree_ = grown, model, TreeArrays(grown, model)


class DecisionTreeClassifier(Classifier, _DecisionTree):
    """A CART classification tree, with the parameters and attributes of scikit-learn's.

    Text and category columns are split into sets, and each split learns a side for missing values. Besides:

    growth
        "level" spends ``max_leaf_nodes`` level by level, and "leaf" on the best split anywhere. "auto" is "leaf" if
        there is such a limit.
    min_impurity_split
        A node at or under this impurity is a leaf.
    ccp_alpha, cv
        ``ccp_alpha="cv"`` picks the alpha with the least held-out loss over the folds ``cv``.
    categorical_features
        Numeric columns to treat as categories: names, positions or a mask.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **_DecisionTree._parameter_constraints,
        "criterion": [StrOptions(set(CLASSIFICATION_CRITERIA))],
        "class_weight": [dict, list, StrOptions({"balanced"}), None],
    }

    def __init__(
        self,
        *,
        criterion: str = "gini",
        splitter: str = "best",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = None,
        random_state: Any = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        min_impurity_split: float | None = None,
        class_weight: Any = None,
        ccp_alpha: float | str = 0.0,
        cv: Any = 5,
        monotonic_cst: Any = None,
        growth: str = "auto",
        categorical_features: Any = None,
    ) -> None:
        self._store(locals())


class DecisionTreeRegressor(Regressor, _DecisionTree):
    """A CART regression tree. `DecisionTreeClassifier` explains the parameters that scikit-learn's lacks."""

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **_DecisionTree._parameter_constraints,
        "criterion": [StrOptions(set(REGRESSION_CRITERIA))],
    }

    def __init__(
        self,
        *,
        criterion: str = "squared_error",
        splitter: str = "best",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = None,
        random_state: Any = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        min_impurity_split: float | None = None,
        ccp_alpha: float | str = 0.0,
        cv: Any = 5,
        monotonic_cst: Any = None,
        growth: str = "auto",
        categorical_features: Any = None,
    ) -> None:
        self._store(locals())
