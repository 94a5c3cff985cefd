"""A table with types keeps them, and text is read in the encoding that it has."""

import io

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata

from dyslexcore.errors import InputError
from dyslexcore.importing.tables import cells
from dyslexcore.importing.tables.files import File, TypedFile
from dyslexcore.importing.tables.table import TableFile, read_table

ROWS = pd.DataFrame(
    {
        "subject": ["007", "NA", "12"],
        "code": ["1", "NA", "2"],
        "word": ["a;b;c;d;e;f;g", "'=x", '"so"'],
        "size": [1.234, np.nan, 2.345],
        "price": ["1,5", "2,5", "3,5"],
    }
)


def saved(suffix, folder):
    if not suffix:
        return TypedFile("rows", rows=ROWS)
    path = folder / f"rows{suffix}"
    if suffix == ".parquet":
        ROWS.to_parquet(path)
    elif suffix == ".sav":
        pyreadstat.write_sav(ROWS, path)
    else:
        rows = ROWS.astype(dict.fromkeys(ROWS.select_dtypes("str"), "string[python]"))
        rdata.write_rds(path, rows.set_axis(pd.Index(ROWS.columns, dtype=object), axis="columns"))
    return path


def typed(**columns):
    return read_table(TypedFile("rows", rows=pd.DataFrame(columns)), [], all_columns=True)


@pytest.mark.parametrize("suffix", ["", ".parquet", ".sav", ".rds"])
def test_numbers_stay_numbers_and_text_stays_text(suffix, tmp_path):
    table = read_table(saved(suffix, tmp_path), list(ROWS))
    assert cells.ids(table, "subject").tolist() == ["007", "NA", "12"]
    assert cells.numbers_or_text(table, "code").tolist() == ["1", "NA", "2"]
    assert cells.text(table, "word").tolist() == ROWS["word"].tolist()
    # In a text file, the commas of `price` would make these thousands.
    np.testing.assert_array_equal(cells.numbers(table, "size"), [1.234, np.nan, 2.345])


def test_the_header_of_a_typed_table_is_not_searched_for():
    rows = pd.DataFrame({"a": ["subject", "p1"], "b": ["word", "cat"]})
    file = TableFile(TypedFile("rows", rows=rows), ["subject", "word"])
    assert (file.headers, file.titles) == (["a", "b"], [])
    assert file.read(lambda header: True).cells["a"].tolist() == ["subject", "p1"]


@pytest.mark.parametrize("dtype", ["float32", "Float64", "object", "category"])
def test_every_type_of_number_gives_its_value(dtype):
    table = typed(id=[1, 2, 3], size=pd.Series([0.1, None, 1.234], dtype=dtype))
    assert list(table.numbers) == ["id", "size"]
    np.testing.assert_array_equal(cells.numbers(table, "size"), [0.1, np.nan, 1.234])


def test_ids_that_are_numbers_keep_their_digits():
    table = typed(long=[2**60 + 1, 5], double=[7.0, 8.0], factor=pd.Categorical([1, 2]))
    assert [cells.ids(table, name)[2] for name in table.cells] == [str(2**60 + 1), "7", "1"]


def test_numbers_that_were_loaded_as_text_for_their_dots_are_numbers():
    values = cells.numbers_or_text(typed(landing=["1.5", ".", "20"]), "landing")
    np.testing.assert_array_equal(values, [1.5, np.nan, 20])


def test_blank_rows_are_passed_over_and_a_bad_cell_is_named_by_its_row():
    table = typed(subject=["p1", None, "p2"], time=["200", " ", "slow"])
    with pytest.raises(InputError, match="rows, column 'time', row 4: 'slow' is not a number"):
        cells.numbers(table, "time")
    assert cells.ids(table, "subject").tolist() == ["p1", "p2"]


def test_a_parquet_file_gives_its_named_index_and_its_lists():
    rows = pd.DataFrame({"areas": [[1, 2], [3]]}, pd.Index(["p1", "p2"], name="subject"))
    rows.to_parquet(content := io.BytesIO())
    table = read_table(File("rows.parquet", content.getvalue()), ["subject", "areas"])
    assert table.cells.to_numpy().tolist() == [["p1", "[1 2]"], ["p2", "[3]"]]


@pytest.mark.parametrize(("columns", "problem"), [({}, "is empty"), ({"a": []}, "but no rows")])
def test_an_empty_typed_table_is_refused(columns, problem):
    with pytest.raises(InputError, match=problem):
        typed(**columns)


@pytest.mark.parametrize(
    ("sentence", "encoding"),
    [
        ("小男孩 正在 读 一本 新 书", "gb18030"),
        ("Мальчик читает новую книгу", "cp1251"),
        *(("Voilà 书 книга", name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le")),
    ],
)
def test_text_is_read_in_its_encoding(sentence, encoding):
    text = "".join(f"{word},{at}\n" for at, word in enumerate(sentence.split()))
    table = read_table(File("words.csv", f"word,position\n{text}".encode(encoding)), ["word"])
    assert table.cells["word"].tolist() == sentence.split()
