import importlib.util
import subprocess
import sys

import pytest

from treecompile.backends.c import cache
from treecompile.backends.c.toolchain import find_compiler, load_library
from treecompile.model import TargetUnavailableError


@pytest.fixture
def libraries(tmp_path, monkeypatch):
    monkeypatch.setenv("TREECOMPILE_CACHE", str(tmp_path))
    return tmp_path / "libraries"


def answer(number):
    _, library = load_library({"a.c": f"int answer(void) {{ return {number}; }}"}, "int answer(void);")
    return library.answer()


def test_a_second_build_comes_from_the_cache(libraries, monkeypatch):
    assert answer(1) == 1
    monkeypatch.setattr(subprocess, "run", None)
    assert answer(1) == 1
    assert libraries.stat().st_mode & 0o077 == 0


def test_source_and_flags_are_part_of_the_key(libraries, monkeypatch):
    assert (answer(1), answer(2)) == (1, 2)
    for number in (3, 4):
        monkeypatch.setenv("CFLAGS", f"-DN={number}")
        assert answer("N") == number


def test_a_damaged_library_is_built_again(libraries):
    answer(1)
    (library,) = libraries.iterdir()
    start = library.read_bytes()[:1000]
    # This process has the file mapped, so it must not shrink in place.
    library.unlink()
    library.write_bytes(start)
    assert answer(1) == 1


def test_a_cache_that_others_can_write_is_not_used(libraries):
    libraries.mkdir()
    libraries.chmod(0o777)
    assert answer(1) == 1
    assert not list(libraries.iterdir())


def test_a_cache_that_cannot_be_made_is_done_without(libraries):
    libraries.write_text("a file in its place")
    assert answer(1) == 1


def test_the_cache_keeps_to_its_size(libraries, monkeypatch):
    answer(1)
    (first,) = libraries.iterdir()
    monkeypatch.setattr(cache, "MAX_BYTES", first.stat().st_size * 1.5)
    answer(2)
    assert len(list(libraries.iterdir())) == 1
    assert not first.exists()


def test_eight_processes_build_at_once(libraries):
    script = (
        "from treecompile.backends.c.toolchain import load_library\n"
        "print(load_library({'a.c': 'int f(void) { return 7; }'}, 'int f(void);')[1].f())"
    )
    builds = [subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) for _ in range(8)]
    assert [build.communicate()[0].strip() for build in builds] == [b"7"] * 8
    assert not list(libraries.glob(".*"))


def test_without_a_system_compiler_zig_is_next_and_then_an_error(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("CC", raising=False)
    assert find_compiler()[-2:] == ["ziglang", "cc"]
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(TargetUnavailableError, match="pip install ziglang"):
        find_compiler()


def test_a_wrong_cc_is_named(monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler -O1")
    with pytest.raises(TargetUnavailableError, match="no-such-compiler"):
        find_compiler()


def test_a_new_build_is_loaded_from_the_cache(libraries):
    with cache.cached_build("key", lambda path: path.write_bytes(b"code")) as library:
        assert library.parent == libraries
