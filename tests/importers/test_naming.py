"""Names for inputs, and for categories that a source knows by code or by hash."""

import catboost
import numpy as np
import pandas as pd
import pytest
import xgboost
from packaging.version import Version

import treecompile as tc
from tests.conformance import data
from tests.conformance.booster_sources import counting, lgb_regressor, xgb_regressor
from tests.conformance.hazards import case
from treecompile.importers import source_answers
from treecompile.model import read_rows

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize("name", ["LightGBM category codes", "XGBoost category codes"])
def test_codes_get_names(name):
    fitted, names = case(name), [f"kind {code}" for code in range(71)]
    model = tc.load(fitted.source, feature_names=[*"abc", "kind"], categories={"kind": names})
    X = np.vstack([fitted.X, [0, 0, 0, 99]])
    frame = pd.DataFrame(X[:, :3], columns=[*"abc"]).assign(kind=pd.Series(X[:, 3]).map("kind {:.0f}".format, "ignore"))
    np.testing.assert_array_equal(model.predict(frame.iloc[:, ::-1]), fitted.source.predict(X))
    np.testing.assert_array_equal(model.predict(X), fitted.source.predict(X))
    with pytest.raises(ValueError, match="at least"):
        tc.load(fitted.source, categories={3: names[:4]})


@pytest.mark.parametrize("name", ["LightGBM category codes", "XGBoost category codes", "DecisionTreeRegressor"])
@pytest.mark.parametrize("names", [[f"kind {code}" for code in range(71)], range(1000, 1071)], ids=type)
def test_the_source_is_asked_by_code(name, names):
    source = case(name).source
    model = tc.load(source, categories={3: names})
    rows = read_rows(model.schema, pd.DataFrame([[0.5, 0, 0, names[code]] for code in (0, 1, 5, 70)]))
    expected = source.predict(np.array([[0.5, 0, 0, code] for code in (0, 1, 5, 70)]))
    np.testing.assert_array_equal(source_answers(source, model, rows)["prediction"], expected)
    np.testing.assert_array_equal(model.predict(rows), expected)


def test_codes_that_are_compared_as_numbers_allow_no_new_name():
    fitted = case("DecisionTreeRegressor")
    model = tc.load(fitted.source, categories={0: ["zero", "one"]})
    np.testing.assert_array_equal(model.predict([["one", 0, 0, 0]]), fitted.source.predict([[1, 0, 0, 0]]))
    with pytest.raises(ValueError, match="unknown category"):
        model.predict([["two", 0, 0, 0]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"feature_names": ["a"]}, "5 inputs, but 1 names"),
        ({"categories": {"colour": ["red"]}}, "'colour', which is no input"),
        ({"categories": {"mode": ["tram"]}}, "its own categories for 'mode'"),
        ({"categories": {"km": "abc"}}, "a list"),
    ],
)
def test_wrong_names(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        tc.load(case("LightGBM pandas categories").source, **options)


def test_hashes_get_names():
    fitted = case("CatBoost counters")
    model = tc.load(fitted.source, categories={"mode": ["never used", *data.TOWNS]})
    assert set(model.inputs[1].categories) == set(data.TOWNS) and not model.inputs[1].hashed
    np.testing.assert_array_equal(model.predict(fitted.X), fitted.source.predict(fitted.X))
    with pytest.raises(ValueError, match="knows 2 categories of 'mode' that are not among those given"):
        tc.load(fitted.source, categories={"mode": data.TOWNS[2:]})


def test_catboost_file_with_names(tmp_path):
    fitted = case("CatBoost counters")
    pool = catboost.Pool(fitted.X, cat_features=["mode", "size", "zone"])
    fitted.source.save_model(str(tmp_path / "model"), format="json", pool=pool)
    model = tc.load(tmp_path / "model")
    assert not any(column.hashed for column in model.inputs)
    np.testing.assert_array_equal(model.predict(fitted.X), fitted.source.predict(fitted.X))


def test_catboost_combinations_of_many_categories():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(0, [3000, 40, 5, 4], (4000, 4)), columns=[*"abcd"])
    y = (X["b"] + X["c"] + X["d"]) % 2 ^ (X["a"] % 7 == 0) ^ (X["c"] == 0)
    source = counting(cat_features=[*"abcd"], max_ctr_complexity=4, model_size_reg=0).fit(X[:3000], y[:3000])
    np.testing.assert_array_equal(tc.load(source).apply(X), source.calc_leaf_indexes(X))


def test_xgboost_names_outside_ascii():
    X, y = data.table()
    X["mode"] = X["mode"].cat.rename_categories({"bus": "autobús", "car": "車"})
    source = xgb_regressor(enable_categorical=True).fit(X, y)
    if Version(xgboost.__version__) >= Version("3.4"):
        np.testing.assert_array_equal(tc.load(source).predict(X), source.predict(X))
    else:
        with pytest.raises(tc.UnsupportedModelError, match="names of 'mode'"):
            tc.load(source)
    model = tc.load(source, categories={"mode": X["mode"].cat.categories})
    by_code = X.assign(**{name: X[name].cat.codes.replace(-1, np.nan) for name in ("mode", "size", "zone")})
    expected = source.predict(by_code.to_numpy(), validate_features=False)
    np.testing.assert_array_equal(model.predict(X.astype({"mode": object})), expected)


def test_lightgbm_list_that_two_columns_could_own():
    rng = np.random.default_rng(0)
    grades = pd.Categorical.from_codes(rng.integers(0, 3, 200), ["bad", "fair", "good"], ordered=True)
    X = pd.DataFrame({"rooms": rng.integers(0, 3, 200), "grade": grades})
    source = lgb_regressor().fit(X, X["rooms"] + 3 * grades.codes)
    with pytest.raises(tc.UnsupportedModelError, match="belong to 'rooms' or to 'grade'"):
        tc.load(source)
    model = tc.load(source, categories={"grade": grades.categories})
    np.testing.assert_array_equal(model.predict(X), source.predict(X))
