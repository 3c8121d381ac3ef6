"""Exported files, built as a user would build them."""

import subprocess
from dataclasses import replace

import numpy as np
import pytest

import treecompile as tc
from tests.backends.c.checks import STRICT, run
from tests.random_models import AWKWARD, chain_model, random_model
from tests.support import require_program
from treecompile.backends.c.literals import c_string
from treecompile.backends.c.toolchain import find_compiler
from treecompile.model import Decision, Forest, Input, Model, Schema, Scoring, Tree
from treecompile.model.features import Linear
from treecompile.model.hashing import category_hash

NAMES = (*AWKWARD, "", "nul\0inside", "nul", "unseen", "/*", "ends in \\", "\u202e", "A B")


def output_of(folder, body, *codes, flags=()):
    includes = [f'#include "{path.name}"' for code in codes for path in code.write(folder) if path.suffix == ".h"]
    (folder / "main.c").write_text("\n".join([*includes, "#include <stdio.h>", f"int main(void) {{ {body} }}", ""]))
    sources = [path.name for path in folder.glob("*.c")]
    run([*find_compiler(), "-std=c99", *STRICT, *flags, *sources, "-lm", "-o", "main"], folder)
    return run([folder / "main"], folder).split()


def awkward_model():
    inputs = (Input(NAMES[0], NAMES), Input("hashed", tuple(map(category_hash, "abc")), hashed=True))
    tree = Tree([1, -1, -1], [2, -1, -1], 0, 0, 0, np.eye(len(NAMES))[:3], sets={0: [1, 4]})
    scoring = Scoring((0.0,) * len(NAMES), decision=Decision((np.array(NAMES, object),)))
    return Model(Schema((*inputs, *map(Input, NAMES[1:]))), Forest.of([tree]), scoring, origin="*/ ??/\n")


@pytest.mark.parametrize("device", [None, "avr"])
def test_users_text_stays_text(tmp_path, device):
    findable = [name for name in NAMES if "\0" not in name]
    calls = [f"model_code(0, {c_string(name)})" for name in (*findable, "other")]
    calls += ['model_code(MODEL_INPUT_HASHED, "c")', 'model_code(1, "d")', 'model_code(2, "a")']
    body = "".join(f'printf("%d ", (int){call});' for call in calls)
    body += 'for (size_t i = 0; i < sizeof model_classes; i++) printf("%02x", ((const uint8_t *)model_classes)[i]);'
    *codes, labels = output_of(tmp_path, body, tc.export(awkward_model(), device=device))
    assert list(map(int, codes)) == [*map(NAMES.index, findable), len(NAMES), 2, 3, -1]
    stored = np.frombuffer(bytes.fromhex(labels), f"S{len(labels) // 2 // len(NAMES)}")
    assert [label.decode() for label in stored] == list(NAMES)


def test_two_models_link_into_one_program(tmp_path):
    model = chain_model(3)
    first, second = tc.export(model, name="first"), tc.export(model, name="second", layout="table", device="cortex-m0")
    body = """const double a[] = {0, 0}; const float b[] = {1, -2};
        printf("%g %g", first_predict(a), (double)second_predict(b));"""
    assert list(map(float, output_of(tmp_path, body, first, second))) == model.predict([[0, 0], [1, -2]]).tolist()


def test_fused_multiplication_changes_no_answer(tmp_path):
    native = ["-O3", "-march=native", "-ffp-contract=fast"]
    tree = Tree([-1], [-1], 0, 0, 0, [0], formula=[1])
    model = Model(Schema((Input("x"),)), Forest.of([tree]), Scoring((0.0,)), (Linear((0,), (0.1,), -1.0),))
    body = 'const double x[] = {10}; printf("%g", model_predict(x));'
    # Fused, 0.1 * 10 - 1 is 5.55e-17.
    assert output_of(tmp_path, body, tc.export(model), flags=native) == ["0"]


def test_fast_math_is_refused(tmp_path):
    tc.export(chain_model(2)).write(tmp_path)
    done = subprocess.run([*find_compiler(), "-ffast-math", "-c", "model.c"], cwd=tmp_path, capture_output=True)
    assert done.returncode
    assert b"-ffast-math and its parts change this model's answers" in done.stderr


def test_the_header_names_what_a_user_passes_and_gets():
    model = replace(chain_model(1), schema=Schema((Input("Bill (mm)"), Input("island", ("Biscoe", "Dream")))))
    header = tc.export(model, name="birds").files["birds.h"]
    for text in ("BIRDS_INPUT_BILL_MM = 0", "BIRDS_CODE_ISLAND_DREAM = 1", "double birds_predict(const double *row);"):
        assert text in header


@pytest.mark.system
@pytest.mark.parametrize("compiler", ["gcc -std=c99", "clang -std=c99", "g++ -x c++", "clang++ -x c++ -std=c++11"])
def test_no_compiler_warns(tmp_path, compiler):
    require_program(compiler.split()[0])
    for seed in range(len(compiler), 400, 10):
        options = {
            "layout": ["ifelse", "table"][seed // 10 % 2],
            "device": [None, "cortex-m0", "riscv32"][seed % 3],
            "input_dtype": [None, None, None, "uint8", "int16", "float32", "int32"][seed % 7],
        }
        tc.export(random_model(seed, refusals=True), name=f"m{seed}", **options).write(tmp_path)
    run([*compiler.split(), *STRICT, "-c", *(path.name for path in tmp_path.glob("*.c"))], tmp_path)


@pytest.mark.system
@pytest.mark.parametrize("options", [{}, {"device": "cortex-m0"}])
def test_a_cmake_project_passes_its_self_test_until_a_leaf_changes(tmp_path, options):
    require_program("cmake")
    model = chain_model(4)
    tc.export(model, package="cmake", **options).write(tmp_path)
    run(["cmake", "-S", ".", "-B", "build"], tmp_path)
    run(["cmake", "--build", "build"], tmp_path)
    assert "100% tests passed" in run(["ctest", "--test-dir", "build"], tmp_path)
    tc.export(replace(model, scoring=Scoring((0.01,))), **options).write(tmp_path)
    run(["cmake", "--build", "build", "--clean-first"], tmp_path)
    assert subprocess.run([tmp_path / "build" / "model_self_test"]).returncode == 1
