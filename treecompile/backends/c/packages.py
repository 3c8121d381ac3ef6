"""Generated C as an Arduino library or a CMake project, with a self-test."""

import numpy as np

from ...model import Model, Rows
from ...model.reference import Reference
from .interface import Interface
from .literals import TEMPLATES
from .samples import sample_rows
from .tables import Table

PACKAGES = ("arduino", "cmake")

_MOST_ROWS, _MOST_BYTES = 16, 2048


def packaged(package: str, files: dict[str, str], api: Interface) -> dict[str, str]:
    name, known = api.name, _known_rows(api)

    def render(template: str) -> str:
        return TEMPLATES.render(f"packages/{template}.j2", api=api, **known)

    sources = {**files, f"{name}_self_test.h": render("self_test.h"), f"{name}_self_test.c": render("self_test.c")}
    if package == "cmake":
        main = {f"{name}_self_test_main.c": render("self_test_main.c")}
        return {**sources, **main, "CMakeLists.txt": render("CMakeLists.txt")}
    return {
        f"{name}/library.properties": render("library.properties"),
        **{f"{name}/src/{file}": text for file, text in sources.items()},
        **{f"{name}/examples/{sketch}/{sketch}.ino": render(f"{sketch}.ino") for sketch in ("Predict", "SelfTest")},
    }


def _known_rows(api: Interface) -> dict[str, Table]:
    matrix, expected = _varied_rows(api.model, api.input_dtype)
    dtype = api.functions["prediction"].dtype
    slack = 0.0
    if dtype.kind == "f":
        slack = api.bounds.get("prediction", 0) * (np.abs(expected).clip(min=1) if api.is_relative("prediction") else 1)
        slack += 8 * np.finfo(dtype).eps * np.abs(expected)
    arrays = {"rows": matrix, "lowest": (expected - slack).astype(dtype), "highest": (expected + slack).astype(dtype)}
    return {name: Table(name, array) for name, array in arrays.items()}


def _varied_rows(model: Model, dtype: np.dtype) -> tuple[np.ndarray, np.ndarray]:
    """A few rows and their predictions, which take turns among all the predictions that a larger sample has."""
    matrix = sample_rows(model, dtype, 256)
    expected = Reference(model).run("prediction", Rows.encoded(model.schema, matrix))
    groups = np.unique(expected, axis=0, return_inverse=True)[1].ravel()
    turn = np.tril(groups == groups[:, None]).sum(axis=1)
    order = turn.argsort(kind="stable")
    chosen = order[np.isfinite(expected[order]).all(axis=1)][: np.clip(_MOST_BYTES // matrix[0].nbytes, 1, _MOST_ROWS)]
    return matrix[chosen], expected[chosen]
