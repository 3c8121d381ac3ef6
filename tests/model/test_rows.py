import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from treecompile.model import Forest, Input, Model, Schema, Scoring, Tree, read_rows, reading
from treecompile.model.tables import Labels, read_table

SCHEMA = Schema((Input("size"), Input("colour", ("red", "7", "blue")), Input("note", ignored=True)))
DATA = {"colour": ["blue", None, "pink", "red"], "extra": [[1], [2], [3], [4]], "size": [1.5, 2.0, None, 4.0]}
ENCODED = [[1.5, 2, 0], [2, np.nan, 0], [np.nan, 3, 0], [4, 0, 0]]

TABLES = {
    "pandas": lambda: pd.DataFrame(DATA),
    "pandas objects": lambda: pd.DataFrame(DATA, dtype=object),
    "pandas nullable": lambda: pd.DataFrame(DATA).convert_dtypes(),
    "pandas on Arrow": lambda: pd.DataFrame(DATA).convert_dtypes(dtype_backend="pyarrow"),
    "pandas category": lambda: pd.DataFrame(DATA).astype({"colour": pd.CategoricalDtype(["x", "red", "pink", "blue"])}),
    "Polars": lambda: pl.DataFrame(DATA),
    "Polars category": lambda: pl.DataFrame(DATA).cast({"colour": pl.Categorical, "size": pl.Decimal(5, 2)}),
    "Polars enum": lambda: pl.DataFrame(DATA).cast({"colour": pl.Enum(["pink", "red", "blue"])}),
    "Arrow": lambda: pa.table(DATA),
    "Arrow batch": lambda: pa.record_batch(DATA),
    "Arrow from Polars": lambda: pl.DataFrame(DATA).cast({"colour": pl.Categorical}).to_arrow(),
    "Arrow chunks": lambda: pa.concat_tables(
        pa.table({"size": DATA["size"][at], "colour": pa.array(DATA["colour"][at]).dictionary_encode("encode")})
        for at in (slice(2), slice(2, 4))
    ),
    "records": lambda: pd.DataFrame(DATA).to_records(index=False),
    "mappings": lambda: [dict(zip(DATA, row, strict=True)) for row in zip(*DATA.values(), strict=True)],
    "lists": lambda: [[size, colour, "text"] for size, colour in zip(DATA["size"], DATA["colour"], strict=True)],
}


@pytest.mark.parametrize("kind", TABLES)
def test_columns_and_categories_are_matched_by_name(kind):
    read = read_rows(SCHEMA, TABLES[kind]())
    np.testing.assert_array_equal(read.matrix(), ENCODED)
    assert read.cells(1) == DATA["colour"]


def test_a_number_is_the_category_that_is_spelt_like_it():
    assert read_rows(SCHEMA, [[0, 7, 0], [0, 7.0, 0], [0, 1, 0]]).column(1).tolist() == [1, 1, 3]


def test_an_array_holds_codes_only_where_the_source_says_so():
    inputs = (Input("a", (30, 10, 20)),)
    for schema, X in [(Schema(inputs), [[10], [20], [5]]), (Schema(inputs, codes_in_arrays=True), [[1], [2], [5]])]:
        assert inputs[0].feature_values(read_rows(schema, np.array(X)).column(0)).tolist() == [1, 2, 3]


def test_an_absent_sparse_entry_is_missing_only_where_the_source_says_so():
    X = sparse.csr_array(([0.0, 5.0], [0, 1], [0, 1, 2]), shape=(2, 2))
    inputs = (Input("a"), Input("b"))
    np.testing.assert_array_equal(read_rows(Schema(inputs), X).matrix(), [[0, 0], [0, 5]])
    np.testing.assert_array_equal(read_rows(Schema(inputs, absent="missing"), X).matrix(), [[0, np.nan], [np.nan, 5]])


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.zeros((2, 4)), "X has 4 columns, but the model has 2 inputs"),
        (np.zeros(2), r"for one row, pass X\[i:i\+1\]"),
        ([[1, "a"], [2]], "same length"),
        (np.zeros((1, 2), complex), "complex"),
        (pd.DataFrame({"Size": [1], "kind": ["a"]}), "lacks the column 'size'; it has 'Size', 'kind'"),
        (pd.DataFrame([[1, 2, "a"]], columns=["size", "size", "kind"]), "more than one column named 'size'"),
        (pd.DataFrame({"size": ["big"], "kind": ["a"]}), "column 'size' must hold numbers, but it holds 'big'"),
        (pd.DataFrame({"size": pd.to_datetime(["2020-01-01"]), "kind": ["a"]}), "column 'size' must hold numbers"),
        (pd.DataFrame({"size": [1], "kind": [0]}), "column 'kind' holds numbers, but the model takes names"),
        ({"size": 1, "kind": "a"}, r"pass \[X\] for one row"),
        (pl.LazyFrame({"size": [1]}), "collect"),
    ],
)
def test_bad_input_is_named(X, message):
    with pytest.raises((ValueError, TypeError), match=message):
        read_rows(Schema((Input("size"), Input("kind", ("a", "b")))), X)


def test_a_large_table_is_read_in_parts_that_keep_their_row_numbers(monkeypatch):
    monkeypatch.setattr(reading, "_CELLS_A_PART", 4)
    tree = Tree([1, -1, -1], [2, -1, -1], 0, 10.0, 0, [0, 1, 2])
    model = Model(Schema((Input("x", allows_missing=False),)), Forest.of([tree]), Scoring((0.0,)))
    assert model.predict(pl.DataFrame({"x": np.arange(14)})).tolist() == [1] * 11 + [2] * 3
    with pytest.raises(ValueError, match="row 13"):
        model.predict(pl.DataFrame({"x": [*range(13), None]}))


def test_a_category_type_is_refused_where_the_source_would_read_its_codes():
    schema = Schema((Input("a"),), codes_in_arrays=True)
    assert read_rows(schema, pd.DataFrame({"a": [1, 0]}, dtype="category")).column(0).tolist() == [1, 0]
    with pytest.raises(ValueError, match="'a' has a category type"):
        read_rows(schema, pd.DataFrame({"a": [20, 10]}, dtype="category"))


@pytest.mark.parametrize(
    "column",
    [
        pd.Series([2**62 + 1, 3, -1]),
        pd.Series([0.1, np.nan, 3], dtype="float32"),
        pd.Series([True, False, True]),
        pd.Series([1, None, 3], dtype="Int64"),
        pd.Series(["b", None, "a"], dtype="string"),
        pd.Series([2.5, pd.NA, 1], dtype=object),
        pd.Series(pd.Categorical(["b", None, "a"], ["c", "b", "a"], ordered=True)),
        pd.Series(pd.Categorical([2**60 + 1, None, 2**60])),
        pd.Series(pd.cut([1, 5, np.nan], [0, 2, 6])),
        pd.Series(pd.to_datetime(["2020-01-01", None, "2021-01-01"])),
    ],
    ids=lambda column: str(column.dtype),
)
def test_a_handful_of_pandas_rows_reads_as_many_do(column):
    def read(frame):
        cells = read_table(frame).column(0)
        if isinstance(cells, Labels):
            return cells.codes[:3].tolist(), cells.names, cells.declared, cells.ordered
        return cells[:3].tobytes(), cells.dtype

    frame = pd.DataFrame({"x": column, "other": 0.5})
    assert read(frame) == read(pd.concat([frame] * 10))
