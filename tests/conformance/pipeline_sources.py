"""Pipelines, which take raw columns."""

from functools import partial as make

import numpy as np
from lightgbm import LGBMRegressor
from sklearn import preprocessing as pre
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer as by_column
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest, VarianceThreshold, f_regression
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union
from xgboost import XGBRegressor

import treecompile as tc

from .booster_sources import CAT, CatBoostRegressor
from .data import binary, fitted, numbers, table, thirds, with_gaps
from .sklearn_sources import LIGHT, forest, regression_forest, regression_histogram

NUMERIC, TEXT = ["km", "unit price"], ["mode", "size"]
light = make(LGBMRegressor, **{**LIGHT, "num_leaves": 12, "min_child_samples": 5})
deep = make(regression_forest, max_depth=5)
raw_table = make(table, dtype=object)
whole_table = make(table, dtype=object, gaps=False)


def far_from_zero():
    X, y = with_gaps()
    return X * [37, 0.01, 1e6, 3] + [1000, 0, -5, 0.1], y


def with_sentinels():
    frame, y = raw_table()
    return frame.fillna({"km": -1, "unit price": -1, "mode": "?"}), y


def with_none():
    frame, y = raw_table()
    return frame.assign(mode=frame["mode"].where(frame["mode"].notna(), None)), y


def with_rare_names():
    frame, y = whole_table()
    frame.loc[[0, len(frame) - 1], "mode"] = ["only in the first fold", "only in the last"]
    return frame, y


def scaled(scaler, model=light):
    return fitted(lambda: make_pipeline(scaler(), model()), data=far_from_zero)


def encoded(encoder, model=deep, data=raw_table, target=np.asarray, output=None, **options):
    def build():
        columns = by_column((encoder(), [*TEXT, "zone"]), (pre.StandardScaler(), NUMERIC), **options)
        return make_pipeline(columns.set_output(transform=output), model())

    return fitted(build, target, data)


def usual():
    numeric = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), pre.StandardScaler())
    text = make_pipeline(SimpleImputer(strategy="most_frequent"), pre.OneHotEncoder(handle_unknown="ignore"))
    return by_column((numeric, NUMERIC), (text, TEXT))


def passed_through(model):
    columns = by_column((pre.RobustScaler(), NUMERIC), remainder="passthrough", verbose_feature_names_out=False)
    return make_pipeline(columns.set_output(transform="pandas"), model)


def imputed_for_catboost():
    columns = by_column((SimpleImputer(strategy="constant", fill_value="none"), TEXT), remainder="passthrough")
    return make_pipeline(columns, CatBoostRegressor(cat_features=[0, 1], **CAT))


def with_sentinel_imputers():
    text = make_pipeline(SimpleImputer(missing_values="?", strategy="most_frequent"), pre.OrdinalEncoder())
    return make_pipeline(
        by_column((SimpleImputer(missing_values=-1, add_indicator=True), NUMERIC), (text, TEXT)), deep()
    )


def twice_over():
    both = by_column((pre.OneHotEncoder(handle_unknown="ignore"), ["zone", "mode"]), ("passthrough", ["zone", "km"]))
    return make_pipeline(both, light())


unknown_as = make(pre.OrdinalEncoder, handle_unknown="use_encoded_value")
one_hot = make(pre.OneHotEncoder, handle_unknown="ignore")

SOURCES = {
    "StandardScaler": scaled(pre.StandardScaler),
    "StandardScaler ahead of float32 cuts": scaled(pre.StandardScaler, deep),
    "MinMaxScaler": scaled(make(pre.MinMaxScaler, (-0.3, 0.7), clip=True)),
    "MaxAbsScaler": scaled(pre.MaxAbsScaler, make(XGBRegressor, n_estimators=4, max_depth=3)),
    "RobustScaler": scaled(pre.RobustScaler, regression_histogram),
    "StandardScaler ahead of linear leaves": scaled(pre.StandardScaler, make(light, linear_tree=True)),
    "SimpleImputer": scaled(make(SimpleImputer, add_indicator=True)),
    "SimpleImputer with sentinels": fitted(with_sentinel_imputers, data=with_sentinels),
    "selectors": fitted(lambda: make_pipeline(VarianceThreshold(), SelectKBest(f_regression, k=2), deep())),
    "PCA": fitted(lambda: make_pipeline(pre.StandardScaler(), PCA(3, whiten=True), deep()), data=numbers),
    "FeatureUnion": scaled(lambda: make_union(pre.MinMaxScaler(), SimpleImputer())),
    "ColumnTransformer": fitted(lambda: make_pipeline(usual(), forest(max_depth=5)), thirds, raw_table),
    "OneHotEncoder": encoded(pre.OneHotEncoder),
    "OneHotEncoder that refuses gaps": encoded(make(pre.OneHotEncoder, drop="first"), data=whole_table),
    "OneHotEncoder with infrequent categories": encoded(
        make(pre.OneHotEncoder, max_categories=4, handle_unknown="infrequent_if_exist", drop="if_binary")
    ),
    "OneHotEncoder with None": encoded(one_hot, data=with_none),
    "OneHotEncoder of a column that is also a number": fitted(twice_over, data=raw_table),
    "sparse output ahead of XGBoost": encoded(one_hot, make(XGBRegressor, n_estimators=4), sparse_threshold=1),
    "sparse output ahead of a forest": encoded(one_hot, data=whole_table, sparse_threshold=1),
    "sparse output ahead of a scaler": encoded(
        one_hot, lambda: make_pipeline(pre.StandardScaler(with_mean=False), light()), sparse_threshold=1
    ),
    "OrdinalEncoder": encoded(make(unknown_as, unknown_value=-1, encoded_missing_value=-2)),
    "OrdinalEncoder ahead of category splits": encoded(
        make(unknown_as, unknown_value=np.nan), make(regression_histogram, categorical_features=[0, 2])
    ),
    "TargetEncoder": encoded(pre.TargetEncoder),
    "TargetEncoder multi-class": encoded(pre.TargetEncoder, forest, target=thirds),
    "categories passed to LightGBM": fitted(lambda: passed_through(light()), data=table),
    "categories passed to XGBoost": fitted(
        lambda: passed_through(XGBRegressor(n_estimators=4, max_depth=3, enable_categorical=True)), data=table
    ),
    "categories imputed for CatBoost": fitted(imputed_for_catboost, data=raw_table),
    "categories numbered for CatBoost": encoded(
        make(unknown_as, unknown_value=-1, encoded_missing_value=-2, dtype=int),
        make(CatBoostRegressor, cat_features=[0, 1, 2], **CAT),
        output="pandas",
    ),
    "ahead of our own tree": fitted(
        lambda: make_pipeline(usual(), tc.DecisionTreeClassifier(max_depth=4)), thirds, raw_table
    ),
    "inside a search": fitted(
        lambda: GridSearchCV(make_pipeline(usual(), light()), {"lgbmregressor__num_leaves": [4, 5]}, cv=2),
        data=raw_table,
    ),
    "inside a calibration": fitted(
        lambda: CalibratedClassifierCV(make_pipeline(usual(), forest()), cv=2), binary, with_rare_names
    ),
}
