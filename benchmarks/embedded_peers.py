"""The code that emlearn, micromlgen and m2cgen generate, each behind treecompile's header."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from treecompile.backends.c.interface import Interface
from treecompile.backends.c.literals import c_type


def peer_sources(estimator: Any, api: Interface) -> Iterator[tuple[str, dict[str, str]]]:
    """The name and the files of each way in which a peer converts the estimator."""
    result = "int" if api.labels else "float"
    opening = f'#include "model.h"\n{result} model_predict(const {c_type(api.input_dtype)} *row)'
    for convert in (_emlearn, _micromlgen, _m2cgen):
        # Each peer has its own error for a model that it does not support.
        # Importing emlearn changes NumPy's handling of errors, which `errstate` undoes.
        with (
            suppress(ValueError, TypeError, NotImplementedError),
            warnings.catch_warnings(action="ignore"),
            np.errstate(),
        ):
            for name, file, code, body in convert(estimator, api):
                files = {"model.h": api.header(), file: f"#include <stdint.h>\n{code}\n{opening}\n{{\n{body}\n}}\n"}
                yield name, files | (_emlearn_headers() if convert is _emlearn else {})


def _emlearn(estimator: Any, api: Interface) -> Iterator[tuple[str, str, str, str]]:
    import emlearn

    count, dtype = api.model.n_inputs, c_type(api.input_dtype)
    code = emlearn.convert(estimator, method="inline", dtype=dtype).save(name="peer", include_proba=False)
    yield "emlearn", "model.c", code, f"return peer_predict(row, {count});"
    if api.input_dtype == np.int16:
        code = emlearn.convert(estimator, method="loadable", dtype=dtype).save(name="peer", include_proba=False)
        function = "eml_trees_predict" if api.labels else "eml_trees_regress1"
        yield "emlearn (loadable)", "model.c", code, f"return {function}(&peer, row, {count});"


def _emlearn_headers() -> dict[str, str]:
    import emlearn

    return {path.name: path.read_text() for path in Path(emlearn.includedir).glob("*.h")}


def _micromlgen(estimator: Any, api: Interface) -> Iterator[tuple[str, str, str, str]]:
    import micromlgen

    code = micromlgen.port(estimator, classname="Peer").replace("#pragma once", "").replace("<cstdarg>", "<stdint.h>")
    # It knows only float input, so the type is changed in its text.
    code = code.replace("(float *x)", f"(const {c_type(api.input_dtype)} *x)")
    yield "micromlgen", "model.cpp", code, "return Eloquent::ML::Port::Peer().predict(row);"


def _m2cgen(estimator: Any, api: Interface) -> Iterator[tuple[str, str, str, str]]:
    import m2cgen

    # It knows only double input, and is spared a copy of the row by changing the type in its text.
    code = m2cgen.export_to_c(estimator).replace("double * input", f"const {c_type(api.input_dtype)} * input")
    body = "return score(row);"
    if api.labels:
        count = len(api.labels[0].values)
        body = f"""double p[{count}]; int best = 0; score(row, p);
            for (int j = 1; j < {count}; j++) if (p[j] > p[best]) best = j;
            return best;"""
    yield "m2cgen", "model.c", code, body
