import io
import json
from dataclasses import dataclass

import pytest

from tests.support import ROOT
from treecompile.cli import app


@dataclass
class Outcome:
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(scope="session")
def penguins():
    return ROOT / "examples" / "penguins.csv"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder, and checks its exit code."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0, stdin=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        got, outcome = app.run(list(map(str, arguments))), Outcome(*capsys.readouterr())
        assert got == status, outcome
        return outcome

    return run


@pytest.fixture
def error(run):
    """Runs a command that must refuse its input, and returns its one line."""

    def error(*arguments, status=2, **settings):
        (line,) = [line for line in run(*arguments, status=status, **settings).err.splitlines() if line[:5] != "Note:"]
        assert line.startswith("Error: ")
        return line

    return error
