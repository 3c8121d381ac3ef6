"""Model files: they predict as the objects that saved them, and a damaged one is refused by name."""

import json
import pickle
import subprocess
import sys

import catboost
import joblib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import treecompile as tc
from tests.conformance.hazards import case
from tests.conformance.oracle import assert_agrees, library_answers
from treecompile.model import Rows, limits
from treecompile.model.reference import Reference

pytestmark = pytest.mark.filterwarnings("ignore")

FILES = [
    ("XGBoost named categories", "json"),
    ("XGBoost named categories", "ubj"),
    ("XGBoost early stopping", "json"),
    ("XGBoost Booster", "ubj"),
    ("XGBoost DART Booster", "json"),
    ("XGBoost vector leaves", "ubj"),
    ("LightGBM Booster", "txt"),
    ("CatBoostClassifier", "json"),
    ("CatBoost scale, bias and threshold", "json"),
    ("CatBoost Lossguide", "json"),
    ("CatBoost Depthwise", "json"),
    ("CatBoost Depthwise", "cbm"),
    ("CatBoost combined counters", "json"),
    ("CatBoost combined counters", "cbm"),
    ("CatBoost Poisson", "cbm"),
    ("ONNX forest of named classes", "onnx"),
    ("ONNX TreeEnsemble", "onnx"),
]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def save(name, suffix):
        source, path = case(name).source, folder / f"{len(name)}{name[-9:].replace(' ', '')}.{suffix}"
        if path.exists():
            return path
        if suffix == "onnx":
            path.write_bytes(source.SerializeToString())
        elif isinstance(source, catboost.CatBoost):
            source.save_model(str(path), format=suffix)
        else:
            getattr(source, "booster_", source).save_model(path)
        return path

    return save


@pytest.mark.parametrize(("name", "suffix"), FILES)
def test_file_predicts_as_its_source(saved, name, suffix):
    fitted, model = case(name), tc.load(saved(name, suffix))
    X = fitted.every_hazard(np.float64)[0]
    assert_agrees(model, model, X, library_answers(fitted.source, X))


@pytest.mark.parametrize("name", ["ColumnTransformer", "CatBoost combined counters", "Calibrated isotonic multi-class"])
def test_our_own_file_keeps_everything(tmp_path, name):
    fitted = case(name)
    fitted.model.save(tmp_path / "model")
    model, X = tc.load(str(tmp_path / "model")), fitted.every_hazard(np.float32)[0]
    assert_agrees(model, model, X, library_answers(fitted.source, X))


def test_files_need_none_of_the_libraries(saved):
    script = """
import sys, treecompile
for path in sys.argv[1:]:
    treecompile.load(path)
print(*{"xgboost", "lightgbm", "catboost", "onnx", "sklearn", "pandas"} & set(sys.modules))
"""
    paths = [saved(name, suffix) for name, suffix in FILES if suffix != "onnx"]
    assert subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, check=True).stdout.strip() == b""


def test_lightgbm_file_with_windows_line_ends(saved, tmp_path):
    (tmp_path / "model").write_bytes(saved("LightGBM Booster", "txt").read_bytes().replace(b"\n", b"\r\n"))
    fitted = case("LightGBM Booster")
    np.testing.assert_array_equal(
        tc.load(tmp_path / "model").predict_raw(fitted.X), fitted.source.predict(fitted.X, raw_score=True)
    )


DAMAGED = [*FILES[:2], *FILES[5:7], *FILES[10:14], *FILES[-2:], ("LightGBM linear leaves", "txt")]


@pytest.mark.parametrize(("name", "suffix"), DAMAGED)
@given(share=st.floats(0, 0.98))
def test_truncated_file_is_refused(saved, name, suffix, share):
    whole = saved(name, suffix)
    content, path = whole.read_bytes(), whole.with_suffix(".cut")
    path.write_bytes(content[: int(share * len(content))])
    with pytest.raises(tc.InvalidModelError, match=path.name):
        tc.load(path)


def loads_or_is_refused(path):
    """A change may go unnoticed, as in a leaf's value. The result must then be a model that works."""
    try:
        model = tc.load(path)
    except (tc.InvalidModelError, tc.UnsupportedModelError) as error:
        assert 0 < len(str(error)) < 1000
    else:
        rows = Rows.encoded(model.schema, np.zeros((1, model.n_inputs)))
        assert len(Reference(model).run("prediction", rows)) == 1


@pytest.mark.parametrize(("name", "suffix"), DAMAGED)
@settings(max_examples=40)
@given(
    place=st.randoms(use_true_random=False),
    patch=st.binary(min_size=1, max_size=4) | st.sampled_from([b"9", b"-", b"\xff" * 4]),
)
def test_overwritten_bytes(saved, name, suffix, place, patch):
    whole = saved(name, suffix)
    content, path = bytearray(whole.read_bytes()), whole.with_suffix(".patched")
    start = place.randrange(len(content))
    content[start : start + len(patch)] = patch
    path.write_bytes(content)
    loads_or_is_refused(path)


@pytest.mark.parametrize("name", ["XGBoost named categories", "CatBoost Depthwise", "CatBoost combined counters"])
@settings(max_examples=40)
@given(
    place=st.randoms(use_true_random=False),
    value=st.sampled_from([None, -1, -7, 0, 10**9, 10**30, 0.5, float("nan"), "", "99999999999", [], [[]], {}, True]),
)
def test_replaced_json_value(saved, name, place, value):
    whole = saved(name, "json")
    document = child = json.loads(whole.read_text())
    while child is document or (isinstance(child, dict | list) and child and place.random() < 0.93):
        parent, key = child, place.choice([*child] if isinstance(child, dict) else range(len(child)))
        child = parent[key]
    parent[key] = value
    whole.with_suffix(".changed").write_text(json.dumps(document))
    loads_or_is_refused(whole.with_suffix(".changed"))


@pytest.mark.parametrize(
    ("name", "suffix", "old", "new", "message"),
    [
        ("XGBoost DART Booster", "json", b"multi:softprob", b"multi:novel", "objective 'multi:novel'"),
        ("XGBoost DART Booster", "json", b'"parents"', b'"slopes"', "tree field 'slopes'"),
        ("XGBoost DART Booster", "json", b'"version":[', b'"version":[9,', "major version 9"),
        ("LightGBM Booster", "txt", b"objective=binary", b"objective=novel", "objective 'novel'"),
        ("LightGBM Booster", "txt", b"shrinkage=", b"slope=", "tree field 'slope'"),
        ("LightGBM Booster", "txt", b"version=v4", b"version=v9", "version 'v9'"),
        ("CatBoostClassifier", "json", b'"MultiClass"', b'"Novel"', "loss 'Novel'"),
        ("CatBoostClassifier", "json", b'"leaf_weights"', b'"slopes"', "tree field 'slopes'"),
        ("ONNX forest of named classes", "onnx", b"ZipMap", b"Scaler", "operator 'Scaler'"),
        ("ONNX forest of named classes", "onnx", b"BRANCH_LEQ", b"BRANCH_XOR", "mode 'BRANCH_XOR'"),
    ],
)
def test_unknown_things_are_named(saved, tmp_path, name, suffix, old, new, message):
    (tmp_path / "model").write_bytes(saved(name, suffix).read_bytes().replace(old, new))
    with pytest.raises(tc.UnsupportedModelError, match=message):
        tc.load(tmp_path / "model")


@pytest.mark.parametrize(
    "content", [b"", b"a,b\n1,2\n", b"{}", b"[1]", b'{"a":' * 100_000, b"{L" + b"\xff" * 9], ids=len
)
def test_other_files_are_no_models(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(tc.InvalidModelError, match=r"no model file|damaged"):
        tc.load(tmp_path / "file")


def test_pickles_are_not_opened(tmp_path):
    (tmp_path / "plain").write_bytes(pickle.dumps(case("DecisionTreeRegressor").source))
    joblib.dump(case("DecisionTreeRegressor").source, tmp_path / "packed", compress=3)
    for name in ("plain", "packed"):
        with pytest.raises(tc.UnsupportedModelError, match=r"pickle.*run any code"):
            tc.load(tmp_path / name)


def test_catboost_json_that_lost_counters_is_refused(tmp_path):
    case("CatBoost counters for two targets").source.save_model(str(tmp_path / "model"), format="json")
    with pytest.raises(tc.UnsupportedModelError, match=r"Save it as \.cbm"):
        tc.load(tmp_path / "model")


def test_lightgbm_dump_is_refused(tmp_path):
    (tmp_path / "dump").write_text(json.dumps(case("LightGBM Booster").source.dump_model()))
    with pytest.raises(tc.UnsupportedModelError, match="Use save_model"):
        tc.load(tmp_path / "dump")


def test_file_past_the_limit_is_not_read(saved, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100)
    with pytest.raises(tc.UnsupportedModelError, match="bytes in its file; the limit is 100"):
        tc.load(saved("LightGBM Booster", "txt"))
