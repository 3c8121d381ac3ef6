"""XGBoost, LightGBM and CatBoost."""

from functools import partial as make

import catboost
import lightgbm
import numpy as np
import xgboost
from catboost import CatBoostClassifier, CatBoostRanker, CatBoostRegressor

from .data import binary, codes, fitted, flags, numbers, pair, positive, share, since, table, thirds, with_gaps, words

XGB = {"n_estimators": 5, "max_depth": 3, "n_jobs": 1, "random_state": 0}
LGB = {"n_estimators": 5, "num_leaves": 7, "min_child_samples": 5, "n_jobs": 1, "random_state": 0, "verbose": -1}
CAT = {"iterations": 9, "depth": 3, "thread_count": 1, "random_seed": 0, "verbose": 0, "allow_writing_files": False}
xgb_classifier, xgb_regressor = make(xgboost.XGBClassifier, **XGB), make(xgboost.XGBRegressor, **XGB)
lgb_classifier, lgb_regressor = make(lightgbm.LGBMClassifier, **LGB), make(lightgbm.LGBMRegressor, **LGB)
cat_classifier, cat_regressor = make(CatBoostClassifier, **CAT), make(CatBoostRegressor, **CAT)
GROUPS = np.arange(240) // 20
NAMED = ["mode", "size", "zone"]
whole_table = make(table, gaps=False)


def marked(value):
    def data():
        X, y = with_gaps()
        return np.nan_to_num(X, nan=value), y

    return data


def all_negative():
    X, y = numbers()
    return X - 20, y


def ordered_table():
    frame, y = table()
    return frame.assign(mode=frame["mode"].cat.as_ordered()), y


def gaps_in_numbers_only():
    frame, y = table()
    return frame.assign(mode=frame["mode"].fillna("tram")), y


def stopped_early(estimator, **options):
    def fit():
        X, y = numbers()
        y = thirds(y)
        return estimator().fit(X[:160], y[:160], eval_set=[(X[160:], y[160:])], **options), X

    return fit


def bare(fit, attribute):
    def unwrapped():
        source, X = fit()
        return (source.get_booster() if attribute == "get_booster" else source.booster_), X

    return unwrapped


def xgb_survival():
    X, y = numbers()
    data = xgboost.DMatrix(X, label_lower_bound=positive(y), label_upper_bound=positive(y) + 1)
    return xgboost.train({"objective": "survival:aft", "max_depth": 2, "base_score": 1.3}, data, 3), X


def squared_error(y, predicted):
    return predicted - y, np.ones(len(y))


def cat_scaled():
    source, X = fitted(cat_classifier, binary)()
    source.set_scale_and_bias(0.7, -0.1)
    source.set_probability_threshold(0.3)
    return source, X


def cat_sum():
    (first, X), (second, _) = fitted(cat_regressor)(), fitted(cat_regressor, np.cos)()
    return catboost.sum_models([first, second], [0.3, 2]), X


xgb_stopped = stopped_early(
    make(xgb_classifier, n_estimators=40, learning_rate=1.5, early_stopping_rounds=2), verbose=False
)
xgb_dart = fitted(make(xgb_classifier, booster="dart", rate_drop=0.5), thirds)
counting = make(cat_classifier, cat_features=NAMED, iterations=12, depth=4, learning_rate=0.5)
# CatBoost combines columns only in long runs, unless it is told to.
combining = make(counting, max_ctr_complexity=4, model_size_reg=0)

SOURCES = {
    "XGBRegressor": fitted(xgb_regressor, data=with_gaps),
    "XGBClassifier": fitted(xgb_classifier, thirds, with_gaps),
    "XGBoost binary": fitted(make(xgb_classifier, tree_method="exact", gamma=3), lambda y: y > 1.4),
    "XGBoost multi-label": fitted(xgb_classifier, flags),
    "XGBoost of one tree": fitted(make(xgb_regressor, n_estimators=1)),
    "XGBoost early stopping": xgb_stopped,
    "XGBoost Booster": bare(xgb_stopped, "get_booster"),
    "XGBoost DART": xgb_dart,
    "XGBoost DART Booster": bare(xgb_dart, "get_booster"),
    "XGBoost parallel trees": fitted(make(xgb_classifier, n_estimators=2, num_parallel_tree=2, subsample=0.5), thirds),
    "XGBRFRegressor": fitted(make(xgboost.XGBRFRegressor, **XGB)),
    "XGBoost vector leaves": fitted(make(xgb_regressor, multi_strategy="multi_output_tree"), pair, with_gaps),
    "XGBoost named categories": fitted(make(xgb_regressor, enable_categorical=True), data=table),
    "XGBoost category codes": fitted(make(xgb_regressor, enable_categorical=True, feature_types=[*"qqqc"]), data=codes),
    "XGBoost missing=-999": fitted(make(xgb_regressor, missing=-999.0), data=marked(-999)),
    "XGBoost missing=0": fitted(make(xgb_regressor, missing=0), data=marked(0)),
    "LGBMRegressor": fitted(lgb_regressor, data=with_gaps),
    "LGBMClassifier": fitted(lgb_classifier, words, with_gaps),
    "LightGBM NaN as zero, with a slope": fitted(make(lgb_classifier, sigmoid=0.4), binary, all_negative),
    "LightGBM zero as missing": fitted(make(lgb_regressor, zero_as_missing=True), data=marked(0)),
    "LightGBM zero band": fitted(lgb_regressor, data=marked(0)),
    "LightGBM category codes": fitted(lgb_regressor, data=codes, categorical_feature=[3]),
    "LightGBM pandas categories": fitted(lgb_regressor, data=table),
    "LightGBM ordered categories": fitted(lgb_regressor, data=ordered_table),
    "LightGBM Booster": bare(fitted(lgb_classifier, binary, table), "booster_"),
    "LightGBM forest mode": fitted(make(lgb_classifier, boosting_type="rf", subsample=0.6, subsample_freq=1), thirds),
    "LightGBM DART": fitted(make(lgb_regressor, boosting_type="dart", drop_rate=0.5, skip_drop=0)),
    "LightGBM linear leaves": fitted(make(lgb_regressor, linear_tree=True), data=with_gaps),
    "LightGBM of one leaf": fitted(make(lgb_regressor, min_child_samples=1000)),
    "LightGBM early stopping": stopped_early(
        make(lgb_classifier, n_estimators=40, learning_rate=1.5, early_stopping_round=2)
    ),
    "CatBoostRegressor": fitted(cat_regressor, data=with_gaps),
    "CatBoostClassifier": fitted(make(cat_classifier, nan_mode="Max"), words, with_gaps),
    "CatBoost scale, bias and threshold": cat_scaled,
    "CatBoost sum of models": cat_sum,
    "CatBoost Depthwise": fitted(make(counting, grow_policy="Depthwise", min_data_in_leaf=60), thirds, whole_table),
    "CatBoost Lossguide": fitted(make(cat_regressor, grow_policy="Lossguide", depth=5, max_leaves=7), data=with_gaps),
    "CatBoost one-hot": fitted(make(counting, one_hot_max_size=20), binary, whole_table),
    "CatBoost counters": fitted(counting, thirds, whole_table),
    "CatBoost combined counters": fitted(combining, binary, gaps_in_numbers_only),
    "CatBoost counters for two targets": fitted(
        make(cat_regressor, loss_function="MultiRMSE", cat_features=NAMED), pair, whole_table
    ),
    "CatBoost other counters": fitted(
        make(
            cat_regressor,
            cat_features=NAMED,
            nan_mode="Max",
            max_ctr_complexity=3,
            simple_ctr=["Buckets:TargetBorderCount=2", "BinarizedTargetMeanValue:TargetBorderCount=3", "Counter"],
            combinations_ctr=["Borders:TargetBorderCount=3:Prior=-1:Prior=2"],
        ),
        data=gaps_in_numbers_only,
    ),
}

# These differ only in their base score and their link.
OBJECTIVES = {
    **{
        f"XGBoost {objective}": fitted(make(xgb_regressor, objective=objective), positive)
        for objective in (
            *("reg:squaredlogerror", "reg:pseudohubererror", "reg:absoluteerror", "reg:gamma", "reg:tweedie"),
            *("count:poisson", "survival:cox"),
        )
    },
    **{
        f"XGBoost {objective}": fitted(make(xgboost.XGBRanker, objective=objective, **XGB), binary, qid=GROUPS)
        for objective in ("rank:ndcg", "rank:pairwise", "rank:map")
    },
    "XGBoost reg:quantileerror": fitted(make(xgb_regressor, objective="reg:quantileerror", quantile_alpha=[0.2, 0.9])),
    "XGBoost quantiles that cross": fitted(
        make(xgb_regressor, objective="reg:quantileerror", quantile_alpha=[0.48, 0.5, 0.52], n_estimators=12)
    ),
    "XGBoost reg:expectileerror": fitted(
        since("xgboost", "3.3", make(xgb_regressor, objective="reg:expectileerror", expectile_alpha=0.8))
    ),
    "XGBoost reg:logistic": fitted(make(xgb_regressor, objective="reg:logistic"), share),
    "XGBoost a tiny base score": fitted(make(xgb_classifier, base_score=1e-8), binary),
    "XGBoost binary:logitraw": fitted(make(xgb_classifier, objective="binary:logitraw"), binary),
    "XGBoost binary:hinge": bare(fitted(make(xgb_classifier, objective="binary:hinge"), binary), "get_booster"),
    "XGBoost multi:softmax": fitted(make(xgb_classifier, objective="multi:softmax"), thirds),
    "XGBoost multi:softprob of two": fitted(make(xgb_classifier, objective="multi:softprob", num_class=2), binary),
    "XGBoost survival:aft": xgb_survival,
    "XGBoost custom objective": fitted(make(xgb_regressor, objective=squared_error)),
    **{
        f"LightGBM {objective}": fitted(make(lgb_regressor, objective=objective), share)
        for objective in (
            *("regression_l1", "huber", "fair", "quantile", "mape", "poisson", "gamma", "tweedie"),
            *("cross_entropy", "cross_entropy_lambda"),
        )
    },
    **{
        f"LightGBM {objective}": fitted(make(lightgbm.LGBMRanker, objective=objective, **LGB), thirds, group=[20] * 12)
        for objective in ("lambdarank", "rank_xendcg")
    },
    "LightGBM reg_sqrt": fitted(make(lgb_regressor, reg_sqrt=True)),
    "LightGBM multiclassova": fitted(make(lgb_classifier, objective="multiclassova", sigmoid=2), thirds),
    "LightGBM multiclass of two": fitted(make(lgb_classifier, objective="multiclass", num_class=2), binary),
    "LightGBM custom objective": fitted(make(lgb_regressor, objective=squared_error)),
    **{
        f"CatBoost {loss}": fitted(make(cat_regressor, loss_function=loss), positive)
        for loss in (
            *("MAE", "Poisson", "Tweedie:variance_power=1.5", "RMSEWithUncertainty", "MultiQuantile:alpha=0.2,0.7"),
            *("Cox", "LogLinQuantile"),
        )
    },
    "CatBoost MultiRMSE": fitted(make(cat_regressor, loss_function="MultiRMSE"), pair),
    "CatBoost Logloss": fitted(cat_classifier, lambda y: y > 1),
    "CatBoost CrossEntropy": fitted(make(cat_classifier, loss_function="CrossEntropy"), share),
    "CatBoost MultiLogloss": fitted(make(cat_classifier, loss_function="MultiLogloss"), flags),
    "CatBoost MultiClass of two": fitted(make(cat_classifier, loss_function="MultiClass"), lambda y: binary(y) * 2.5),
    "CatBoost MultiClassOneVsAll": fitted(make(cat_classifier, loss_function="MultiClassOneVsAll"), thirds),
    "CatBoost YetiRank": fitted(make(CatBoostRanker, **CAT), share, group_id=GROUPS),
}
