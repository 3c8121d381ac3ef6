import re
import subprocess
import sys

import pytest

import treecompile as tc
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def code_of(page):
    return "\n".join(re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE))


def cases():
    for page in filter(code_of, PAGES):
        needs_system = page.stem in ("microcontrollers", "spark")
        yield pytest.param(page, id=page.stem, marks=[pytest.mark.system] if needs_system else [])


@pytest.mark.parametrize("page", list(cases()))
def test_the_code_of_a_page_runs(page, tmp_path):
    (tmp_path / "page.py").write_text(code_of(page), encoding="utf-8")
    done = subprocess.run([sys.executable, "page.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_reference_lists_every_public_name():
    reference = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    assert [name for name in tc.__all__ if f"`{name}" not in reference or not getattr(tc, name).__doc__] == []
