"""The generated module as a program that scores a CSV file."""

import subprocess
import sys

import numpy as np
import pytest

import treecompile as tc
from tests.backends.python.generated import stump, summing
from treecompile.model import Decision, Input, steps

INPUTS = [Input("body_mass"), Input("island", ("NA", "Île", " a;b"))]
TREES = [stump(0, 1.0, cut=1.5, missing=1), stump(1, 2.0, codes=[0]), stump(1, 4.0, codes=[1, 2])]
PLAIN = "body_mass,island\n1.25,Île\n1.75,NA\n,\n"


def run(model, folder, text, *arguments):
    (path,) = tc.export(model, "python").write(folder)
    data = text if isinstance(text, bytes) else text.encode()
    done = subprocess.run([sys.executable, "-I", "-S", path, *arguments], input=data, capture_output=True)
    return done.stdout.decode() if done.returncode == 0 else done.stderr.decode()


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        (PLAIN, []),
        ("\ufeff" + PLAIN.replace("\n", "\r\n"), []),
        (PLAIN.replace(",", "\t"), []),
        ("Penguins, by island; 2026\n\n" + PLAIN.replace("body_mass,island", "Body Mass,ISLAND"), []),
        ("sep=;\n" + PLAIN.replace(",", ";"), []),
        (PLAIN.replace(",", ";").replace(".", ","), ["--decimal", ","]),
        (PLAIN.encode("cp1252"), ["--encoding", "cp1252"]),
        ('id, island , body mass\n"a\nb", Île ,1.25\n\n,,\n  \n2,NA, 1.75\n3,NULL,NA\n', []),
        ('body_mass,island\nTRUE," a;b"\n2e0,NA\nnan,Torgersen', []),
    ],
)
def test_ways_to_write_one_file(text, arguments, tmp_path):
    assert run(summing(INPUTS, TREES), tmp_path, text, *arguments) == "prediction\n5.0\n2.0\n1.0\n"


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("", [], "the input is empty"),
        ("island\n", [], "the column 'body_mass' is absent"),
        ("body_mass;island\n1,25;NA\n", [], "holds '1,25', but the decimal mark is '.' (see --decimal)"),
        ("body_mass,island,island\n", [], "line 1: the column 'island' is repeated"),
        (PLAIN + "heavy,NA\n", [], "line 5: column 'body_mass' must hold numbers, but it holds 'heavy'"),
        ("Title\n" + PLAIN + "heavy,NA\n", [], "line 6: column 'body_mass' must hold numbers"),
        (PLAIN + "1,2\n", [], "line 5: column 'island' takes the names in CATEGORIES, but it holds 2.0"),
        (PLAIN + "1,2,3\n", [], "line 5: it has 3 cells, but the header has 2"),
        (PLAIN + '1,"NA\n', [], "line 5: unexpected end of data"),
        (PLAIN, ["--decimal", ","], "line 2: column 'body_mass' holds '1.25', but the decimal mark is ','"),
        (PLAIN.encode("cp1252"), [], "--encoding must name"),
    ],
)
def test_faults_are_named(text, arguments, message, tmp_path):
    printed = run(summing(INPUTS, TREES), tmp_path, text, *arguments)
    assert printed.startswith("error: ")
    assert message in printed


def test_other_outputs(tmp_path):
    decision = Decision((np.array(["no", 'yes, "sure"']),), (2.0,))
    model = summing(INPUTS, TREES, proba=(steps.Arithmetic("/", (8.0,)), steps.Complement()), decision=decision)
    assert run(model, tmp_path, PLAIN) == 'prediction\n"yes, ""sure"""\nno\nno\n'
    assert run(model, tmp_path, PLAIN, "proba").startswith('proba_no,"proba_yes, ""sure"""\n0.375,0.625\n')
    assert run(model, tmp_path, PLAIN, "leaves") == "leaf_0,leaf_1,leaf_2\n1,2,1\n2,1,2\n1,2,2\n"


def test_a_label_is_no_formula_in_a_spreadsheet(tmp_path):
    model = summing(INPUTS, TREES, decision=Decision((np.array(["-5", "=1+1"]),), (2.0,)))
    assert run(model, tmp_path, PLAIN) == "prediction\n'=1+1\n-5\n-5\n"
    assert run(model, tmp_path, PLAIN, "--verbatim") == "prediction\n=1+1\n-5\n-5\n"


def test_names_that_differ_only_in_case_stay_apart(tmp_path):
    model = summing([Input("a"), Input("A")], [stump(0, 1.0)])
    assert run(model, tmp_path, "A,a\n1,-1\n") == "prediction\n1.0\n"
    assert "the column 'a' is absent" in run(model, tmp_path, "A,b\n1,-1\n")


def test_a_first_row_of_data_is_not_taken_for_a_header(tmp_path):
    model = summing([Input("x0"), Input("x1")], [stump(0, 1.0)], named=False)
    assert run(model, tmp_path, "a,b\n-1,1\n") == run(model, tmp_path, "0,1\n-1,1\n") == "prediction\n1.0\n"
    assert "the first line must name the columns" in run(model, tmp_path, "NA,2.5\n-1,1\n")


def test_an_empty_line_of_one_column_is_a_missing_value(tmp_path):
    assert run(summing(INPUTS[:1], TREES[:1]), tmp_path, "body_mass\n2\n\n2\n") == "prediction\n0.0\n1.0\n0.0\n"


def test_a_whole_number_finds_its_category(tmp_path):
    model = summing([Input("ring", ("7", "007"))], [stump(0, 1.0, codes=[0]), stump(0, 2.0, codes=[1])])
    assert run(model, tmp_path, "ring\n7\n7.0\n007\n07\n") == "prediction\n1.0\n1.0\n2.0\n0.0\n"
