import base64
import gzip

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata

from dyslexcore.errors import InputError
from dyslexcore.importing.tables import limits
from dyslexcore.importing.tables.typed_files import r_tables, spss_tables

GROUPS = pd.Index(["dyslexia", "контроль"], dtype=object)
WORDS = pd.DataFrame(
    {
        "subject": [7.0, 7.0, np.nan],
        "word": pd.array(["ёжик", None, "狐狸"], dtype="string[python]"),
        "group": pd.Categorical.from_codes([1, 0, -1], GROUPS),
        "count": pd.array([2, None, 0], dtype="Int32"),
        "skip": pd.array([False, True, None], dtype="boolean"),
        "time": [210.5, np.nan, 180.0],
    }
)
WORDS_CSV = [
    "subject,word,group,count,skip,time",
    "7,ёжик,контроль,2,False,210.5",
    "7,,dyslexia,,True,",
    ",狐狸,,0,,180.0",
]
# Written by R itself, which abbreviates the first two columns: a tibble of id = 3:1,
# code = as.character(c(7L, NA, 9L)), day = as.Date(c("2020-01-02", NA, NA)), list = list(1, 2, 3).
TIBBLE = base64.b64decode(
    "H4sIAAAAAAACA22QXU7DMAzH3STd1kl8SDvH9rw39oA4AUi8VVmTokpdC0kkxBOchYvAFXjgGogLsOA0DoyKSJbjv2P/"
    "7FzPAYCDmGTAc7xCfnV5sVyjtsBAoH2gMbQMowL9cdXvbmXlyqZzVt+NsmIrrSbtaNCj34fKgNrMYDjJv3xCOvt/aCdK"
    "19oYrUrrTNPdxDTzI8QplSeNo02fYtvi4B1heBzl7f01CI/DCNPn5HGLwxHyqpXWEuRnz3PpNEEXBAxNs7PffYZ4A6N4"
    "lsK/kE7udIIIElmjEq7qlaY7V/IhyW1jXewkPBUzyk3cti1VTdFcSSdXtUHKiFyY/n6V6OGfWPg37/1XWO8bZfVlIyAC"
    "AAA="
)


def lines(table):
    return table.to_csv(index=False).splitlines()


@pytest.fixture
def saved(tmp_path):
    def save(writer, data, **options):
        path = tmp_path / "saved"
        if writer is pyreadstat.write_sav:
            writer(pd.DataFrame(data), path, **options)
        else:
            writer(path, data, **options)
        return path.read_bytes()

    return save


@pytest.mark.parametrize("compression", ["gzip", "bzip2", "xz", None])
@pytest.mark.parametrize("file_format", ["xdr", "ascii"])
def test_an_rds_file_gives_its_table(saved, compression, file_format):
    content = saved(rdata.write_rds, WORDS, compression=compression, file_format=file_format)
    tables = r_tables("words.rds", content)
    assert list(tables) == [""]
    assert lines(tables[""]) == WORDS_CSV
    assert tables[""].isna().sum().eq(1).all()


def test_a_workspace_gives_every_table_and_nothing_else(saved):
    objects = {"слова": WORDS, "scores": np.arange(3.0), "study": {"reports": {"words": WORDS}}}
    tables = r_tables("study.RData", saved(rdata.write_rda, objects))
    assert list(tables) == ["слова", "study$reports$words"]
    assert all(lines(table) == WORDS_CSV for table in tables.values())


def test_abbreviated_columns_and_dates_are_read_and_lists_left_out():
    table = r_tables("tibble.rds", TIBBLE)[""]
    assert lines(table) == ["id,code,day", "3,7,2020-01-02", "2,,", "1,9,"]


def test_an_r_file_without_a_table_is_refused(saved):
    with pytest.raises(InputError, match=r"scores\.rds holds no data frame.*saveRDS"):
        r_tables("scores.rds", saved(rdata.write_rds, np.arange(3.0)))


@pytest.mark.parametrize("compression", ["gzip", "xz", None])
def test_a_cut_r_file_is_refused(saved, compression):
    content = saved(rdata.write_rds, WORDS, compression=compression)
    for end in range(0, len(content), 13):
        with pytest.raises(InputError, match=r"cut\.rds.*saveRDS"):
            r_tables("cut.rds", content[:end])


@pytest.mark.parametrize("read", [r_tables, spss_tables])
@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n", gzip.compress(b"a,b\n", mtime=0)])
def test_another_kind_of_file_is_refused(read, content):
    with pytest.raises(InputError, match=r"wrong\.bin.*save the data"):
        read("wrong.bin", content)


@pytest.mark.parametrize(("limit", "unit"), [("ROWS", "rows"), ("UNPACKED_BYTES", "unpacked")])
def test_r_files_keep_to_the_limits(saved, monkeypatch, limit, unit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match=f"{unit}; the limit is 2"):
        r_tables("words.rds", saved(rdata.write_rds, WORDS))


@pytest.mark.parametrize("compress", [False, True])
def test_spss_labels_and_missing_values(saved, compress):
    columns = {
        "subject": [1.0, 2.0, 3.0],
        "group": [1.0, 2.0, 9.0],
        "rating": [1.0, 3.0, 5.0],
        "time": [210.5, -99.0, np.nan],
        "word": ["ёжик", "", "none"],
    }
    content = saved(
        pyreadstat.write_sav,
        columns,
        compress=compress,
        variable_value_labels={"group": {1: "control", 2: "dyslexia"}, "rating": {1: "low"}},
        missing_ranges={"group": [9], "time": [{"lo": -100, "hi": -1}], "word": ["none"]},
    )
    table = spss_tables("people.sav", content)[""]
    assert lines(table)[1:] == ["1,control,1,210.5,ёжик", "2,dyslexia,3,,", "3,,5,,"]
    assert table["word"].isna().tolist() == [False, True, True]


@pytest.mark.parametrize("compress", [False, True])
def test_a_cut_spss_file_is_refused(saved, compress):
    content = saved(pyreadstat.write_sav, {"time": np.arange(50) / 3}, compress=compress)
    for end in range(0, len(content), 29):
        with pytest.raises(InputError, match=r"cut\.sav.*In SPSS"):
            spss_tables("cut.sav", content[:end])


def test_an_spss_file_without_cases_is_refused(saved):
    with pytest.raises(InputError, match="holds no cases"):
        spss_tables("none.sav", saved(pyreadstat.write_sav, {"time": np.array([])}))


def test_spss_files_keep_to_the_row_limit(saved, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 2)
    with pytest.raises(InputError, match="5 rows; the limit is 2"):
        spss_tables("long.sav", saved(pyreadstat.write_sav, {"time": np.arange(5.0)}))
