"""What `load` refuses, and what it keeps beside the predictions."""

import catboost
import lightgbm
import numpy as np
import pytest
import xgboost
from scipy import sparse
from sklearn import ensemble
from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MaxAbsScaler, OneHotEncoder, PolynomialFeatures, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treecompile as tc
from tests.conformance import data
from tests.conformance.booster_sources import lgb_classifier, lgb_regressor, xgb_regressor
from tests.conformance.hazards import case
from tests.conformance.sklearn_sources import boosted, forest
from treecompile.importers import source_answers
from treecompile.model import read_rows
from treecompile.model.features import Lookup

pytestmark = pytest.mark.filterwarnings("ignore")


class Doubled(DecisionTreeRegressor):
    def predict(self, X):
        return 2 * super().predict(X)


class Shifted(StandardScaler):
    def transform(self, X, copy=None):
        return super().transform(X) + 1


class Homemade(BaseEstimator):
    def fit(self, X, y):
        return self


tree = DecisionTreeRegressor(max_depth=2)
REFUSED = {
    "scikit-learn's 'LinearRegression'": LinearRegression(),
    "Homemade is not supported": Homemade(),
    "Doubled overrides DecisionTreeRegressor.predict": Doubled(),
    "Shifted overrides StandardScaler.transform": make_pipeline(Shifted(), tree),
    "step 'PolynomialFeatures'": make_pipeline(PolynomialFeatures(), tree),
    r"FunctionTransformer\(cos\)": make_pipeline(FunctionTransformer(np.cos), tree),
    "init=LinearRegression": ensemble.GradientBoostingRegressor(n_estimators=1, init=LinearRegression()),
    "BaggingClassifier of 'LogisticRegression'": ensemble.BaggingClassifier(LogisticRegression(), 1),
    "voting 'hard'": ensemble.VotingClassifier([("a", forest())]),
    "with different links": ensemble.VotingClassifier([("a", forest()), ("b", boosted())], voting="soft"),
    "different float types": ensemble.VotingRegressor([("a", tree), ("b", xgb_regressor())]),
    "'OneVsRestClassifier'": OneVsRestClassifier(DecisionTreeClassifier()),
    "ends with expm1": TransformedTargetRegressor(tree, func=np.log1p, inverse_func=np.expm1),
    "booster 'gblinear'": xgboost.XGBRegressor(booster="gblinear", n_estimators=1),
    "pred_early_stop": lgb_classifier(pred_early_stop=True),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refused_by_name(message):
    X, y = data.numbers()
    source = REFUSED[message].fit(X, data.binary(y))
    with pytest.raises(tc.UnsupportedModelError, match=message):
        tc.load(source)


@pytest.mark.parametrize(
    "source", [None, 3, [1], np.zeros((2, 2)), lightgbm.CVBooster(), xgboost.DMatrix([[1]])], ids=type
)
def test_no_model(source):
    with pytest.raises(tc.UnsupportedModelError, match=type(source).__name__):
        tc.load(source)


@pytest.mark.parametrize(
    "source",
    [
        forest(),
        lgb_regressor(),
        xgb_regressor(),
        catboost.CatBoostRegressor(),
        make_pipeline(StandardScaler(), forest()),
    ],
    ids=type,
)
def test_unfitted(source):
    with pytest.raises(ValueError, match="fit"):
        tc.load(source)


def test_subclass_that_predicts_as_its_parent():
    class Tuned(DecisionTreeRegressor):
        def describe(self):
            return "tuned"

    X, y = data.numbers()
    source = Tuned(max_depth=3).fit(X, y)
    np.testing.assert_array_equal(tc.load(source).predict(X), source.predict(X))


def test_a_model_is_its_own_source():
    fitted = case("DecisionTreeRegressor")
    assert tc.load(fitted.model) is fitted.model
    assert source_answers(fitted.model, fitted.model, read_rows(fitted.model.schema, fitted.X)) is None


def test_a_parallel_ensemble_is_asked_in_tree_order():
    X, y = data.numbers()
    source = ensemble.BaggingRegressor(n_estimators=9, random_state=0).fit(X, y).set_params(n_jobs=2)
    model = tc.load(source)
    np.testing.assert_array_equal(
        source_answers(source, model, read_rows(model.schema, X))["prediction"], model.predict(X)
    )


@pytest.mark.parametrize("name", ["XGBRegressor", "LGBMRegressor", "ExtraTreeRegressor"])
def test_sparse_rows(name):
    fitted = case(name)
    X = sparse.csr_matrix(np.where(fitted.X > 0, fitted.X, 0))
    np.testing.assert_array_equal(fitted.model.predict(X), fitted.source.predict(X))


@pytest.mark.parametrize("step", [MaxAbsScaler(), SimpleImputer()])
def test_sparse_rows_are_refused_where_a_step_would_treat_them_otherwise(step):
    X = sparse.random(50, 3, 0.5, "csr", random_state=0)
    model = tc.load(make_pipeline(step, xgboost.XGBRegressor(n_estimators=2)).fit(X, np.arange(50)))
    with pytest.raises(tc.UnsupportedModelError, match="sparse X"):
        model.predict(X)


def test_lightgbm_rounds_an_integer_array():
    X = 2**24 + np.arange(200)[:, None]
    source = lgb_regressor(min_child_samples=1, min_data_in_bin=1).fit(X.astype(float), X[:, 0] > 2**24 + 100)
    assert (source.predict(X) != source.predict(X.astype(float))).any()
    np.testing.assert_array_equal(tc.load(source).predict(X), source.predict(X))


def test_a_table_may_lack_the_columns_that_a_pipeline_drops():
    fitted = case("ColumnTransformer")
    X = fitted.X.drop(columns="zone")
    np.testing.assert_array_equal(fitted.model.predict(X), fitted.source.predict(X))


def test_one_hot_columns_stay_linear_in_size():
    X = np.arange(3000)[:, None] % 1500
    source = make_pipeline(OneHotEncoder(), DecisionTreeRegressor(max_depth=200)).fit(X, X[:, 0])
    model = tc.load(source)
    assert sum(feature.values.size for feature in model.features if isinstance(feature, Lookup)) < 2000
    np.testing.assert_array_equal(model.predict(X), source.predict(X))


@pytest.mark.parametrize("name", ["DecisionTreeRegressor", "LGBMRegressor", "XGBRegressor", "CatBoostRegressor"])
def test_node_weights_count_the_training_rows(name):
    fitted = case(name)
    forest = fitted.model.forest
    leaves = np.flatnonzero(forest.is_leaf & (forest.tree == 0))
    reached = fitted.model.apply(fitted.X).reshape(len(fitted.X), -1)[:, 0]
    assert forest.weight[0] == len(fitted.X)
    assert forest.weight[leaves].tolist() == [(reached == leaf).sum() for leaf in forest.id[leaves]]
