"""Opens the MODEL of a command."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..api import load
from ..importers.files import PICKLE_SIGNATURE, ZIP_SIGNATURE
from ..model import InvalidModelError, Model
from ..model.wording import listed
from .options import ModelFile, split_names

# What skops does not trust by itself, among the parts of the models that can be compiled. These hold only data, and
# a model's structure is checked before its library is asked to run it.
_TRUSTED = frozenset(
    {
        "collections.OrderedDict",
        "lightgbm.basic.Booster",
        *(f"lightgbm.sklearn.LGBM{task}" for task in ("Classifier", "Regressor", "Ranker")),
        "numpy.dtype",
        "sklearn.calibration._CalibratedClassifier",
        "sklearn.calibration._SigmoidCalibration",
        "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
        "sklearn.metrics._scorer._PassthroughScorer",
        "sklearn.model_selection._split.KFold",
        "sklearn.model_selection._split.StratifiedKFold",
        "sklearn.tree._tree.Tree",
        "xgboost.core.Booster",
        *(
            f"xgboost.sklearn.XGB{task}"
            for task in ("Classifier", "Regressor", "Ranker", "RFClassifier", "RFRegressor")
        ),
    }
)


@dataclass(frozen=True, eq=False)
class Loaded:
    model: Model
    # The library's own object where the file held one, for checking against. Otherwise the model again.
    source: Any
    # The options of `load` that turn the source into the model.
    naming: dict[str, Any]

    @classmethod
    def of(cls, model: Model) -> "Loaded":
        return cls(model, model, {})


def load_model(file: ModelFile) -> Loaded:
    names = None if file.feature_names is None else split_names(file.feature_names)
    categories = dict(map(_categories, file.categories or ()))
    naming: dict[str, Any] = {"feature_names": names, "categories": categories}
    with file.model.open("rb") as stream:
        head = stream.read(8)
    if re.match(PICKLE_SIGNATURE, head):
        source = _unpickle(file.model, file.allow_pickle)
    elif re.match(ZIP_SIGNATURE, head):
        source = _open_skops(file.model, file.allow_pickle)
    else:
        return Loaded.of(load(file.model, **naming))
    return Loaded(load(source, **naming), source, naming)


def _unpickle(path: Path, allowed: bool) -> Any:
    if not allowed:
        raise ValueError(
            f"{path} is a pickle or joblib file, and opening one runs any code that it holds. "
            "If you trust its source, pass --allow-pickle"
        )
    import joblib

    try:
        return joblib.load(path)
    except ImportError as error:
        raise ImportError(f"{path} needs a package that is not installed: {error}") from None
    except Exception as error:
        # A damaged pickle can raise anything.
        raise InvalidModelError(f"{path} cannot be unpickled: {error!r}") from None


def _open_skops(path: Path, trusts_all: bool) -> Any:
    try:
        import skops.io
    except ImportError:
        raise ImportError(f"{path} looks like a skops file, which needs: pip install 'treecompile[skops]'") from None
    try:
        unknown = skops.io.get_untrusted_types(file=path)
        if trusts_all or _TRUSTED.issuperset(unknown):
            return skops.io.load(path, trusted=unknown)
    except ImportError:
        raise
    except Exception as error:
        raise InvalidModelError(f"{path} is a zip archive, but no sound skops file: {error}") from None
    raise ValueError(
        f"{path} holds {listed(sorted(set(unknown) - _TRUSTED))}, which may run code when opened. "
        "If you trust its source, pass --allow-pickle"
    )


def _categories(given: str) -> tuple[str, list[str]]:
    name, equals, names = given.partition("=")
    if not equals:
        raise ValueError(f"--categories takes INPUT=A,B,C, not {given!r}")
    return name, split_names(names)
