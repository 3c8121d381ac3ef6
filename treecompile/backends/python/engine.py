"""Runs a generated module."""

from types import ModuleType
from typing import Any

import numpy as np

from ...model import Model, Output, Rows
from .module import module_text


class PythonEngine:
    # One row goes through the one-row functions, which large batches may never call.
    small_batches = (1,)

    def __init__(self, model: Model) -> None:
        self.model = model
        self.module = ModuleType("model")
        exec(compile(module_text(model, "model"), "<generated model.py>", "exec"), vars(self.module))
        classes = model.scoring.decision.classes if model.scoring.decision else ()
        self._class_numbers = [{label: number for number, label in enumerate(labels.tolist())} for labels in classes]

    def run(self, output: Output, rows: Rows) -> np.ndarray:
        cells = list(zip(*map(rows.cells, range(self.model.n_inputs)), strict=True))
        results = self.module.predict_batch(cells, output)
        if output == "prediction" and self._class_numbers:
            return self._numbered(results)
        if output == "proba" and self.model.shapes.proba_per_label:
            return np.hstack([np.array(part) for part in zip(*results, strict=True)])
        return np.reshape(results, (len(rows), -1))

    def _numbered(self, results: list[Any]) -> np.ndarray:
        columns = np.array(results, object).reshape(len(results), -1).T
        pairs = zip(self._class_numbers, columns, strict=True)
        return np.transpose([[numbers[label] for label in labels] for numbers, labels in pairs])
