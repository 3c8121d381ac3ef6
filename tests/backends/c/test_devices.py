"""Cross-compiled code on emulated chips."""

import re
from functools import cache

import numpy as np
import pytest
from sklearn.datasets import load_digits, load_wine
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier

import treecompile as tc
from tests.backends.c.checks import STRICT, assert_agrees, boundary_rows, run
from tests.random_models import chain_model, random_model
from tests.support import require_program
from treecompile.backends.c.devices import DEVICES
from treecompile.backends.c.emulator import EmulatedEngine
from treecompile.backends.c.program import Program
from treecompile.model import Forest, Input, Model, Schema, Scoring, Tree


@pytest.fixture(params=DEVICES)
def device(request):
    return installed(request.param)


def installed(name):
    require_program(DEVICES[name].prefix + "gcc")
    require_program(DEVICES[name].emulator)
    return DEVICES[name]


@cache
def digits_forest():
    X, y = load_digits(return_X_y=True)
    return RandomForestClassifier(10, max_depth=8, random_state=0).fit(X[:1200], y[:1200]), X[1200:]


@cache
def wine_models():
    X, y = load_wine(return_X_y=True)
    forest, boosted = RandomForestClassifier(5, max_depth=3), GradientBoostingClassifier(n_estimators=4, max_depth=2)
    return [estimator.set_params(random_state=0).fit(X, y) for estimator in (forest, boosted)]


@pytest.mark.system
def test_random_models_agree_and_build_without_warnings(device, tmp_path):
    for position, dtype in enumerate(["float32", "float32", "int16", "float32"]):
        seed = 10 * list(DEVICES).index(device.name) + position
        plain = device.name == "avr"
        models = (random_model(s, derived=not plain, forks=not plain, refusals=True) for s in range(seed, 999, 50))
        model = next(m for m in models if not (plain and Program.of(m, "m", "auto", "riscv32", dtype).floats_for))
        options = {"device": device.name, "layout": ["ifelse", "table"][position % 2], "input_dtype": dtype}
        engine = tc.compile(model, **options).engine
        assert_agrees(engine, model, boundary_rows(model, seed, dtype, 100), engine.api.bounds)
        tc.export(model, **options).write(tmp_path)
        for language in (["-std=c99"], ["-x", "c++", "-std=c++11"]):
            run([f"{device.prefix}gcc", *device.flags, "-Os", *language, *STRICT, "-c", "model.c"], tmp_path)


@pytest.mark.system
@pytest.mark.parametrize("layout", ["ifelse", "table"])
def test_a_classifier_links_no_floating_point_and_takes_no_ram(device, layout, tmp_path):
    for estimator in wine_models():
        tc.export(estimator, device=device.name, layout=layout).write(tmp_path)
        flags = ["-Os", "-ffunction-sections", "-fdata-sections", "-nostartfiles", "-Wl,--gc-sections,-e,model_predict"]
        script = ["-T", "/dev/null"] * (device.family == "riscv")
        run([f"{device.prefix}gcc", *device.flags, *flags, *script, "model.c", "-lm", "-o", "elf"], tmp_path)
        symbols = run([f"{device.prefix}nm", "-S", "elf"], tmp_path)
        assert "model_predict" in symbols
        assert not re.findall(r"__aeabi_(?:[fd]|\w+2[fd])\w*|__\w+[sd]f\d?\b|\bexpf?\b", symbols)
        assert not re.findall(r"^\w+ \w+ [bBdD] .*", symbols, re.MULTILINE)


@pytest.mark.system
def test_the_digits_forest_runs_on_an_atmega328p():
    installed("avr")
    forest, X = digits_forest()
    fast = tc.compile(forest, device="avr")
    np.testing.assert_array_equal(fast.predict(X), forest.predict(X))
    np.testing.assert_array_equal(fast.apply(X[:50]), forest.apply(X[:50]))
    np.testing.assert_allclose(fast.predict_proba(X[:50]), forest.predict_proba(X[:50]), 0, fast.engine.score_bound)


@pytest.mark.system
def test_verify_runs_the_chip():
    installed("cortex-m0")
    report = tc.verify(wine_models()[1], device="cortex-m0")
    assert report.ok
    assert not any(check.skipped for check in report.checks)


@pytest.mark.system
def test_tables_are_smaller_and_branches_are_faster():
    installed("cortex-m0")
    branches, table = tc.measure_size(wine_models()[1], device="cortex-m0")
    assert table.flash < branches.flash
    assert branches.mean < table.mean <= table.worst < table.tie
    assert branches.ram == table.ram == 0 < table.stack < 256


@pytest.mark.system
def test_the_counter_and_the_stack_gauge_read_true(device):
    api = Program.of(chain_model(1), "model", "table", device.name, None).api

    def cost(nops, local_bytes):
        body = f'volatile char a[{local_bytes}]; a[0] = 0; __asm__ volatile(".rept {nops}\\nnop\\n.endr"); return 0;'
        files = {"model.h": api.header(), "model.c": f"float model_predict(const float *row) {{ {body} }}"}
        (record,) = EmulatedEngine(device, api, files).records("prediction", np.zeros((1, 2), np.float32))
        return np.array([record["ticks"] / device.ticks, record["stack"]])

    np.testing.assert_allclose(cost(1000, 48) - cost(0, 16), [1000, 32], atol=1)


@pytest.mark.system
def test_a_model_too_large_for_the_chip_is_refused_but_still_measured():
    installed("avr")
    trees = [Tree([1, -1, -1], [2, -1, -1], 0, number / 7, 0, [0, number / 3, 2]) for number in range(3000)]
    model = Model(Schema((Input("x"),)), Forest.of(trees), Scoring((0.0,)))
    with pytest.raises(tc.UnsupportedModelError, match=r"bytes of flash, but the emulated avr .* has 32,768"):
        tc.compile(model, device="avr").predict([[0]])
    (size,) = tc.measure_size(model, device="avr", layouts=["table"])
    assert size.flash > 32768
    assert size.mean is None


# As much of Arduino.h as the sketches use, printing through the serial port.
ARDUINO = """
#include <avr/io.h>
#include <avr/pgmspace.h>
#include <avr/sleep.h>
#include <stdlib.h>
class __FlashStringHelper;
#define F(text) reinterpret_cast<const __FlashStringHelper *>(PSTR(text))
struct {
    void begin(long) { UCSR0B = _BV(TXEN0); }
    void put(char letter) { UDR0 = letter; __builtin_avr_delay_cycles(400); }
    void println(const __FlashStringHelper *text) {
        for (const char *at = (const char *)text; pgm_read_byte(at); at++) put(pgm_read_byte(at));
        put('\\n');
    }
} Serial;
void delay(long) { sleep_enable(); sleep_cpu(); }
void setup(), loop();
int main() { setup(); loop(); }
"""


@pytest.mark.system
@pytest.mark.parametrize(("sketch", "printed"), [("SelfTest", "wine: self-test passed"), ("Predict", "cultivar [012]")])
def test_the_arduino_sketches_run(tmp_path, sketch, printed):
    installed("avr")
    X, y = load_wine(return_X_y=True)
    forest = RandomForestClassifier(5, max_depth=3, random_state=0).fit(X, [f"cultivar {label}" for label in y])
    tc.export(forest, name="wine", device="avr", package="arduino").write(tmp_path)
    library = tmp_path / "wine"
    assert "name=wine" in (library / "library.properties").read_text()
    (tmp_path / "sketch.cpp").write_text(ARDUINO + (library / "examples" / sketch / f"{sketch}.ino").read_text())
    sources = ["sketch.cpp", *library.glob("src/*.c")]
    run(["avr-gcc", "-mmcu=atmega328p", "-Os", "-Iwine/src", *sources, "-lm", "-o", "sketch.elf"], tmp_path)
    assert re.search(printed, run(["simavr", "-m", "atmega328p", "-f", "16000000", "sketch.elf"], tmp_path))


def test_a_missing_tool_is_named_with_its_package(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(tc.TargetUnavailableError, match="apt install gcc-avr avr-libc"):
        tc.compile(chain_model(1), device="avr")
