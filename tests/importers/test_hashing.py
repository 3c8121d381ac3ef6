"""The three forms of the category hash, against CatBoost's own."""

import json
import random

import catboost
import pytest

from treecompile.backends.c.toolchain import load_library
from treecompile.model.hashing import category_hash, name_with_hash
from treecompile.templating import Templates


@pytest.fixture(scope="module")
def hashes(tmp_path_factory):
    """Names of every length that the hash has a branch for, in several scripts."""
    choose = random.Random(0).choices
    names = ["".join(choose(letters, k=size)) for letters in ("abc XYZ", "aé日🌲") for size in range(200)]
    pool = catboost.Pool([[name, number] for number, name in enumerate(names)], [*range(len(names))], cat_features=[0])
    model = catboost.CatBoostRegressor(1, depth=1, verbose=0, thread_count=1, allow_writing_files=False).fit(pool)
    path = tmp_path_factory.mktemp("hashes") / "model.json"
    model.save_model(str(path), format="json", pool=pool)
    listed = json.loads(path.read_bytes())["features_info"]["cat_features_hash"]
    assert {entry["value"] for entry in listed} == set(names)
    return {entry["value"]: entry["hash"] for entry in listed}


def test_reference(hashes):
    assert {name: category_hash(name) for name in hashes} == hashes


def test_generated_python(hashes):
    defined = {}
    exec(Templates("python").macros("hash.j2").category_hash(), defined)
    assert {name: defined["_category_hash"](name) for name in hashes} == hashes


def test_generated_c(hashes):
    declaration = "uint32_t hash(const char *text, size_t length)"
    body = Templates("c").macros("hash.j2").category_hash("city")
    source = f"#include <stddef.h>\n#include <stdint.h>\n{body}\n{declaration} {{ return city(text, length); }}\n"
    _, library = load_library({"hash.c": source}, f"{declaration};")
    assert {name: library.hash(name.encode(), len(name.encode())) for name in hashes} == hashes


@pytest.mark.parametrize("hashed", [0, 1, 2**31, 2**32 - 1, 3510494104])
def test_a_name_can_be_made_for_any_hash(hashed):
    name = name_with_hash(hashed)
    assert name.isascii() and name.isprintable() and category_hash(name) == hashed
