"""What each library itself says about some rows, and how closely the contract makes a target agree."""

import copy
import warnings

import catboost
import lightgbm
import numpy as np
import onnx
import onnxruntime
import xgboost
from sklearn.pipeline import Pipeline

from treecompile.model.steps import Arithmetic, Complement, Pool, SignedSquare, Sort, Take

EXACT_STEPS = (Arithmetic, Complement, Pool, SignedSquare, Sort, Take)


def library_answers(source, X):
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        return _answers(source, copy.deepcopy(X))


def _answers(source, X):
    if isinstance(source, onnx.ModelProto):
        return _onnx_answers(source, X)
    if isinstance(source, xgboost.Booster):
        X = xgboost.DMatrix(X, enable_categorical=True)
    methods = {"prediction": "predict", "proba": "predict_proba", "raw": "decision_function"}
    found = {output: getattr(source, name)(X) for output, name in methods.items() if hasattr(source, name)}
    if isinstance(source, Pipeline):
        return _answers(source[-1], source[:-1].transform(X)) | found
    if isinstance(source, xgboost.Booster):
        return found | {"raw": source.predict(X, output_margin=True), "leaves": source.predict(X, pred_leaf=True)}
    if isinstance(source, xgboost.XGBModel):
        found["raw"] = source.predict(X, output_margin=True)
        return found | _xgboost_leaves(source, X)
    if isinstance(source, lightgbm.Booster | lightgbm.LGBMModel):
        return found | {"raw": source.predict(X, raw_score=True), "leaves": source.predict(X, pred_leaf=True)}
    if isinstance(source, catboost.CatBoost):
        return found | {"raw": catboost.CatBoost.predict(source, X), "leaves": source.calc_leaf_indexes(X)}
    return found | ({"leaves": source.apply(X)} if hasattr(source, "apply") else {})


def _xgboost_leaves(source, X):
    try:
        return {"leaves": source.apply(X)}
    except xgboost.core.XGBoostError as error:
        # Only `apply` refuses infinities.
        assert "inf" in str(error)
        return {}


def _onnx_answers(source, X):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(source.SerializeToString(), options)
    (given,) = session.get_inputs()
    prediction, *rest = session.run(None, {given.name: X.astype("f4" if "float" in given.type else "f8")})
    found = {"prediction": prediction}
    for proba in rest:
        found["proba"] = np.array([[*row.values()] for row in proba], "f4") if isinstance(proba, list) else proba
    return found


def assert_agrees(predictor, model, X, expected, *, adds_in_float64=False):
    """``adds_in_float64`` is for Python and SQL, which round to float32 only ahead of a calibrator."""
    adds_in_float64 = adds_in_float64 and not model.scoring.magnifies_rounding
    for output, answer in expected.items():
        actual = predictor.answer(output, X)
        if isinstance(answer, list):
            assert [part.shape for part in actual] == [part.shape for part in answer]
            actual, answer = np.hstack(actual), np.hstack(answer)
        assert actual.shape == answer.shape, output
        is_label = output == "leaves" or (output == "prediction" and model.scoring.decision is not None)
        single = model.scoring.dtype == "float32"
        plain = all(isinstance(step, EXACT_STEPS) for step in model.scoring.steps(output))
        if is_label or (plain and answer.dtype == model.scoring.dtype and not (single and adds_in_float64)):
            np.testing.assert_array_equal(actual, answer, output)
        else:
            ulp = np.finfo(np.float32 if single or answer.dtype == np.float32 else np.float64).eps
            size = np.nanmax(np.abs(model.forest.value)) if single and adds_in_float64 else 0
            np.testing.assert_allclose(actual, answer, rtol=8 * ulp, atol=4 * ulp * (1 + size), err_msg=output)
