"""Flash and instructions on emulated chips, beside the best of emlearn, micromlgen and m2cgen for each figure.

Run ``python -m benchmarks.embedded``. It needs those three packages, and the ARM and AVR compilers and emulators.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

import treecompile as tc
from treecompile.backends.c.devices import DEVICES
from treecompile.backends.c.emulator import EmulatedEngine
from treecompile.backends.c.program import Program

from .common import cached, markdown_table
from .embedded_peers import peer_sources

CASES = {
    "digits, one tree": (datasets.load_digits, DecisionTreeClassifier(max_depth=8, random_state=0)),
    "digits, forest of 10": (datasets.load_digits, RandomForestClassifier(10, max_depth=8, random_state=0)),
    "breast cancer, forest of 30": (
        datasets.load_breast_cancer,
        RandomForestClassifier(30, max_depth=6, random_state=0),
    ),
    "diabetes, forest of 20": (datasets.load_diabetes, RandomForestRegressor(20, max_depth=6, random_state=0)),
    "wine, XGBoost, 30 rounds": (datasets.load_wine, XGBClassifier(n_estimators=30, max_depth=4, random_state=0)),
    "digits, XGBoost, 10 rounds": (datasets.load_digits, XGBClassifier(n_estimators=10, max_depth=4, random_state=0)),
}
SPEED_TARGETS = {"cortex-m0": 5.0, "cortex-m4f": 1.25}
FLASH_TARGETS = {"float32": 2.0, "int16": 1.35}
MOST_STACK = 256


class Peer(NamedTuple):
    name: str
    flash: int
    instructions: float
    wrong: int


def fitted(case: str, dtype: str) -> tuple[Any, np.ndarray]:
    """The estimator and its held-out rows. For integer input, columns of fractions are scaled to the range of int16."""
    load, estimator = CASES[case]
    X, y = load(return_X_y=True)
    if dtype == "int16" and (X % 1).any():
        X = np.rint(X * 32767 / np.abs(X).max(axis=0))
    X_train, X_test, y_train, _ = train_test_split(X.astype(np.float32), y, test_size=0.3, random_state=0)
    return estimator.fit(X_train, y_train), X_test.astype(dtype)


@cached
def peers(case: str, device: str, dtype: str) -> list[Peer]:
    estimator, X = fitted(case, dtype)
    api = Program.of(tc.load(estimator), "model", "table", device, dtype).api
    found = []
    for name, files in peer_sources(estimator, replace(api, device=None)):
        engine = EmulatedEngine(DEVICES[device], api, files)
        flash = engine.objects.alone("model_predict").flash
        try:
            records = engine.records("prediction", X)
        except RuntimeError:
            # emlearn's loadable regressor reads unaligned floats, which faults a Cortex-M0. Its size still counts.
            found.append(Peer(name, flash, np.inf, len(X)))
            continue
        wrong = int((~np.isclose(records["results"][:, 0], estimator.predict(X), rtol=1e-5)).sum())
        found.append(Peer(name, flash, records["ticks"].mean() / DEVICES[device].ticks, wrong))
    return found


def check(estimator: Any, X: np.ndarray, **options: Any) -> None:
    fast = tc.compile(estimator, input_dtype=X.dtype, **options)
    bound = fast.engine.api.bounds.get("prediction", 0)
    np.testing.assert_allclose(fast.predict(X), estimator.predict(X), rtol=0, atol=bound)


def against(ours: float, peer: Peer, theirs: float, target: float) -> list[str]:
    ratio, wrong = theirs / ours, f", {peer.wrong} wrong" * bool(peer.wrong)
    verdict = f"{ratio:.2f}x ({'meets' if ratio >= target else 'MISSES'} {target:g}x)"
    return [f"{ours:,.0f}", f"{theirs:,.0f} ({peer.name}{wrong})", verdict]


def main() -> None:
    small, fast = [], []
    for dtype, flash_target in FLASH_TARGETS.items():
        for case in CASES:
            estimator, X = fitted(case, dtype)
            for device, speed_target in SPEED_TARGETS.items():
                layouts = ["table", "ifelse"] if dtype == "float32" else ["table"]
                for layout in layouts:
                    check(estimator, X, device=device, layout=layout)
                table, *rest = tc.measure_size(estimator, device=device, X=X, input_dtype=dtype, layouts=layouts)
                peer = min(peers(case, device, dtype), key=lambda peer: peer.flash)
                stack = f"{table.stack}{'' if table.stack < MOST_STACK else ' (MISSES)'}"
                flash = against(table.flash, peer, peer.flash, flash_target)
                small.append([case, dtype, device, *flash, stack, f"{table.mean:,.0f}"])
                for branches in rest:
                    peer = min(peers(case, device, dtype), key=lambda peer: peer.instructions)
                    speed = against(branches.mean, peer, peer.instructions, speed_target)
                    fast.append([case, device, *speed, f"{branches.flash:,}"])
    columns = ["Model", "Input", "Device", "Table, bytes", "Smallest peer", "Ratio", "Stack", "Instructions"]
    print(markdown_table(columns, small), end="\n\n")
    print(markdown_table(["Model", "Device", "If-else, instructions", "Fastest peer", "Ratio", "Flash"], fast))

    estimator, X = fitted("digits, forest of 10", "float32")
    check(estimator, X, device="avr")
    (size,) = tc.measure_size(estimator, device="avr", X=X, layouts=["table"])
    print(
        f"\nDigits forest on an ATmega328P: {size.flash:,} B of flash, {size.stack} B of stack, {size.mean:,.0f} cycles"
    )


if __name__ == "__main__":
    main()
