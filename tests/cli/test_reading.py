"""A file as people really save it reads as the clean one does, or gets a message that names the cause."""

import gzip
import json
import re
import unicodedata

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from treecompile.cli.data import open_data
from treecompile.cli.data.cells import readings
from treecompile.cli.data.database import scratch_database
from treecompile.cli.data.training import read_training_data
from treecompile.cli.options import Columns, Reading
from treecompile.model.tables import Labels

CLEAN = "kind,width,town\nb,1.5,Köln\na,,Paris\nb,1200.25,\na,-3,Köln\n"
CELLS = {"width": [1.5, None, 1200.25, -3], "town": ["Köln", "Paris", None, "Köln"], "kind": list("baba")}


def cells_of(data):
    def listed(column):
        if isinstance(column, Labels):
            return [None if code < 0 else column.names[code] for code in column.codes]
        return [None if np.isnan(value) else value for value in column.tolist()]

    return {
        **dict(zip(data.names, (listed(data.X.column(at)) for at in range(len(data.names))), strict=True)),
        "kind": data.y.tolist(),
    }


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", reading=None, **columns):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_training_data(path, Reading(**reading or {}), Columns(**{"label": "kind", **columns}))

    return read


def with_column(cells, delimiter=","):
    return f"kind{delimiter}x\n" + "".join(f'{"ab"[at % 2]}{delimiter}"{cell}"\n' for at, cell in enumerate(cells))


SAVED_OTHERWISE = {
    "clean": CLEAN,
    "byte order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "grouped decimal commas": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"').replace("1200.25", '"1200,25"'),
    "grouped thousands": CLEAN.replace("1200.25", '"1,200.25"'),
    "typeset numbers": CLEAN.replace("1200", "1\u202f200").replace("-3", "\u2212３"),
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title rows": "Widths,,\n,,\nExported,2024-01-01,\n" + CLEAN,
    "ragged title rows": "Widths, as measured in May, June, July, August\n\n" + CLEAN,
    "a title that is the label": "kind\n" + CLEAN,
    "group names": ",Sizes,Places\n" + CLEAN,
    "blank rows": CLEAN.replace("\na,,", "\n\n  \n,,\na,,") + ",,\n\n",
    "padding": CLEAN.replace(",", " , ").replace("Paris", "\u00a0Paris"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators in the rows alone": CLEAN.replace("n\n", "n,\n").replace("town,", "town"),
    "all quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "spelt gaps": CLEAN.replace("a,,", "a,#N/A,").replace("25,\n", "25,NULL\n"),
    "a dash for a number": CLEAN.replace("a,,", "a,-,"),
    "decomposed accents": CLEAN.replace("Köln", unicodedata.normalize("NFD", "Köln"), 1),
    "label in capitals": CLEAN.replace("kind", "KIND"),
    "row numbers": "".join(f"{at or ''},{line}\n" for at, line in enumerate(CLEAN.splitlines())),
}


@pytest.mark.parametrize("way", SAVED_OTHERWISE)
def test_delimited_text_reads_as_the_clean_file(read, way):
    assert cells_of(read(SAVED_OTHERWISE[way])) == CELLS


def test_other_formats_read_as_the_clean_file(read, tmp_path):
    frame = pd.DataFrame(CELLS)
    frame.to_parquet(tmp_path / "data.parquet")
    with pd.ExcelWriter(tmp_path / "data.xlsx") as book:
        frame.to_excel(book, sheet_name="First", index=False, startrow=2, startcol=1)
        frame[:2].to_excel(book, sheet_name="Second", index=False)
    rows = [{name: cell for name, cell in row.items() if pd.notna(cell)} for row in frame.to_dict("records")]
    assert cells_of(read("\n\n".join(map(json.dumps, rows[:])), "data.JSONL")) == CELLS
    assert cells_of(read(gzip.compress(CLEAN.encode()), "data.csv.gz")) == CELLS
    assert cells_of(read(None, "data.parquet")) == cells_of(read(None, "data.xlsx")) == CELLS
    assert "--sheet chooses 'Second'" in read(None, "data.xlsx").notes[0]
    assert len(read(None, "data.xlsx", {"sheet": "Second"}).y) == 2
    with pytest.raises(ValueError, match="no sheet 'Third'; it has 'First', 'Second'"):
        read(None, "data.xlsx", {"sheet": "Third"})


@pytest.mark.parametrize(("encoding", "town"), [("cp1252", "Köln"), ("cp949", "서울"), ("utf-16", "Köln")])
def test_another_encoding_is_refused_until_it_is_named(read, encoding, town):
    content = CLEAN.replace("Köln", town).encode(encoding)
    with pytest.raises(ValueError, match=f"is not utf-8 text.*--encoding.*{encoding}"):
        read(content)
    assert cells_of(read(content, reading={"encoding": encoding}))["town"][0] == town


def test_a_path_is_no_pattern_and_adds_no_column(read, tmp_path):
    (tmp_path / "year=2020").mkdir()
    pd.DataFrame(CELLS).to_parquet(tmp_path / "year=2020" / "it's[1].parquet")
    pd.DataFrame(CELLS)[:2].to_parquet(tmp_path / "year=2020" / "it's1.parquet")
    assert cells_of(read(None, "year=2020/it's[1].parquet")) == CELLS


def test_parquet_keeps_types_and_names_that_differ_in_case(read, tmp_path):
    frame = pd.DataFrame({"kind": [1, 2], "x": np.float32([0.1, 0.2]), "nest": [{"a": [1]}] * 2, "X": [True, False]})
    frame.to_parquet(tmp_path / "data.parquet")
    data = read(None, "data.parquet", ignore=["nest"])
    assert data.names == ["x", "X"]
    assert_array_equal(data.X.column(0), np.float32([0.1, 0.2]), strict=True)
    assert_array_equal(data.X.column(1), [1, 0])


def test_numbers_are_rounded_as_python_rounds_them(read):
    values = np.random.default_rng(0).standard_normal(300) * 10.0 ** np.arange(-150, 150)
    assert_array_equal(read(with_column(values.tolist())).X.column(0), values)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,234", {".": 1234, ",": 1.234}),
        ("0,123", {",": 0.123}),
        ("1.234,5", {",": 1234.5}),
        ("12,34,567", {".": 1234567}),
        ("1'000", {".": 1000, ",": 1000}),
        ("1,5e3", {",": 1500}),
        *((text, {}) for text in ["1,2,3", "1 2", "1.000.5", "10²", "1_0", ".", "e5", ""]),
    ],
)
def test_the_ways_to_read_a_number(text, expected):
    assert readings(text) == expected


@pytest.mark.parametrize(("cell", "delimiter"), [("1,234", ","), ("1.234", ";")])
def test_an_ambiguous_number_needs_the_decimal_mark(read, cell, delimiter):
    content = with_column(["7", cell], delimiter)
    with pytest.raises(ValueError, match=f"line 3: column 'x' holds '{cell}'.*two ways.*--decimal"):
        read(content)
    for mark in ".,":
        assert read(content, reading={"decimal": mark}).X.column(0)[1] == (1.234 if mark in cell else 1234)


@pytest.mark.parametrize("stray", ["12 kg", "1O", "#DIV/0!", "1_2", "+-1", "2,5", "TRUE", "<5"])
def test_a_stray_cell_among_numbers_is_named(read, stray):
    content = "Title\n\n" + with_column(["1.5", "2.5", stray, "4"]).replace("\nb", "\n\nb", 1)
    with pytest.raises(ValueError, match=f"line 7: column 'x' holds '{re.escape(stray)}'.*--missing.*--categorical"):
        read(content)
    assert cells_of(read(content, reading={"missing": [stray]}))["x"] == [1.5, 2.5, None, 4]
    assert stray in read(content, categorical=["x"]).X.column(0).names


@pytest.mark.parametrize("form", ["${}", "{}%", "{} €", "{} kg"])
def test_numbers_with_a_unit_are_not_taken_for_categories(read, form):
    with pytest.raises(ValueError, match="no plain number"):
        read(with_column([form.format(number % 30) for number in range(90)]))


def test_codes_keep_their_zeros_and_digits(read):
    assert cells_of(read(with_column(["007", "7", "10"])))["x"] == ["007", "7", "10"]
    assert cells_of(read(with_column(["007", "7", "10"]), numeric=["x"]))["x"] == [7, 7, 10]
    assert len(read(with_column([10**18, 10**18 + 1])).X.column(0).names) == 2


def test_words_that_may_be_categories_stay(read):
    assert cells_of(read(with_column(["None", "-", "NA", "a\nb", 'c""'])))["x"] == ["None", "-", None, "a\nb", 'c"']
    assert cells_of(read(with_column(["NA", "EU", ""]), reading={"missing": [""]}))["x"] == ["NA", "EU", None]
    assert cells_of(read(with_column([-999, 1]), reading={"missing": ["-999"]}))["x"] == [None, 1]


def test_columns_that_no_model_can_use_are_left_out_and_said_to_be(read):
    content = "kind,x,name,day,void\n" + "".join(f"{at % 2},{at % 7},n{at},2024-01-0{at % 9},\n" for at in range(30))
    data = read(content)
    assert data.names == ["x"]
    assert [each["column"] for each in data.readings if each["read_as"] == "left out"] == ["name", "day", "void"]
    assert read(content, categorical=["name,day"]).names == ["x", "name", "day"]


def test_a_row_of_totals_is_not_learned(read):
    rows = "kind,x,y\n" + "".join(f"{at}.5,{at + 1},c\n" for at in range(9))
    data = read(rows + "40.5,45,Total\n")
    assert (len(data.y), data.X.column(1).names) == (9, ["c"])
    assert "adds up the others" in data.notes[0]
    assert len(read(rows + "40,44,c\n").y) == 10


def test_a_workbook_is_searched_for_the_label_and_keeps_its_errors(read, tmp_path):
    with pd.ExcelWriter(tmp_path / "data.xlsx") as book:
        pd.DataFrame({"Notes": ["None"]}).to_excel(book, sheet_name="Notes")
        pd.DataFrame({"kind": list("abab"), "x": [1.234, "2,5", "3,5", "#DIV/0!"]}).to_excel(book, index=False)
    with pytest.raises(ValueError, match="line 5: column 'x' holds '#DIV/0!'"):
        read(None, "data.xlsx", {"decimal": ","})
    assert cells_of(read(None, "data.xlsx", {"decimal": ",", "missing": ["#DIV/0!"]}))["x"] == [1.234, 2.5, 3.5, None]


def test_nothing_is_skipped_or_merged_without_a_note(read):
    notes = "\n".join(read("Title\n" + CLEAN + ",,\n,9,Paris\nTotal,1,köln\n").notes)
    for expected in ["1 line above", "1 empty row", "1 row without a label", "line 8", "'Total'", "'köln' (1 row)"]:
        assert expected in notes


@pytest.mark.parametrize(
    ("labels", "task", "expected", "classifies"),
    [
        ("0 1 1.0 0", None, [0, 1, 1, 0], True),
        ("0 1 1 0", "regress", [0, 1, 1, 0], False),
        ("0.5 1 1 0.5", None, [0.5, 1, 1, 0.5], False),
        ("0.5 1 1 0.5", "classify", ["0.5", "1", "1", "0.5"], True),
        ("10 20 35 41", None, [10, 20, 35, 41], False),
        ("01 02 01 02", None, ["01", "02", "01", "02"], True),
        ("true false true true", None, ["true", "false", "true", "true"], True),
    ],
)
def test_the_task_follows_from_the_label(read, labels, task, expected, classifies):
    data = read("kind,x\n" + "".join(f"{label},1\n" for label in labels.split()), task=task)
    assert (data.y.tolist(), data.classifies) == (expected, classifies)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "nothing in it"),
        ("a.csv", "kind,x\n", "no rows of data"),
        ("a.csv", CLEAN.replace("kind", "kinds"), "no column 'kind'. Did you mean 'kinds'"),
        ("a.csv", CLEAN.replace("town", "width"), r"more than one column named 'width' \(columns 2 and 3\)"),
        ("a.csv", CLEAN + "b,4\n", "line 6: the row has 2 cells"),
        ("a.csv", CLEAN + "b,4,5,Rome\n", "line 6: the row has 4 cells"),
        ("a.csv", CLEAN + "b,4,5,6,Rome\n", "line 6: the row has 5 cells"),
        ("a.csv", CLEAN.replace("\na,,", '\n"a,,'), "line 3: a quote opens here"),
        ("a.csv", CLEAN.replace("Paris", '"Paris'), "line 3: a quote opens here"),
        ("a.csv", "1,2,3\n4,5,6\n", "line 1 holds numbers.*--no-header"),
        ("a.csv", CLEAN.replace("-3", "-inf"), "line 5: column 'width' holds infinity"),
        ("a.csv", "kind\na\nb\n", "no column to learn from"),
        ("a.jsonl", '{"kind": 1}\n{"kind": \n', "line 2: JSON Lines"),
        ("a.json", '[{"kind": 1}]', "line 1: JSON Lines"),
        ("a.parquet", CLEAN, "cannot be read as Parquet"),
        ("a.xlsx", CLEAN, "cannot be read as a spreadsheet"),
        ("a.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-9], "damaged gzip"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_faulty_file_gets_its_cause(read, name, content, message):
    with pytest.raises(ValueError, match=message):
        read(content, name)


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_batches_hold_every_row_once_and_in_order(tmp_path, suffix):
    frame = pd.DataFrame({"n": range(9000), "text": ['one\n"two",\n\nthree', "four", "five"] * 3000})
    path = tmp_path / f"data.{suffix}"
    savers = {"csv": {"index": False}, "jsonl": {"orient": "records", "lines": True}, "parquet": {}}
    getattr(frame, "to_" + suffix.replace("jsonl", "json"))(path, **savers[suffix])
    with open_data(path, Reading(), ["n"]) as file:
        parts = [(batch.numbers(0).values, batch.labels(1), batch.place(0)) for batch in file.batches(30_011)]
    assert len(parts) > 2
    assert_array_equal(np.concatenate([numbers for numbers, _, _ in parts]), frame["n"])
    assert [labels.names[code] for _, labels, _ in parts for code in labels.codes] == frame["text"].tolist()
    row = int(parts[-1][0][0])
    assert parts[-1][2].endswith(f"line {2 + row + 3 * -(-row // 3)}" if suffix == "csv" else f" {row + 1}")


def test_duckdb_never_fetches_an_extension():
    with scratch_database() as database:
        assert not database.value("SELECT current_setting('autoinstall_known_extensions')")
        assert not database.value("SELECT current_setting('autoload_known_extensions')")
