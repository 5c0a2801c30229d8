"""Tables as spreadsheets save them, and as they must receive them."""

import numpy as np
import pandas as pd
import pytest

from striate.io import read_table, write_table

CLEAN = "path,search time,site\nété.jpg,1.5,Köln\nsub/b.jpg,2.125,\n"
GERMAN = CLEAN.replace(",", ";").replace("1.5", "1,5").replace("2.125", "2,125")


def table_of(folder, content, **options):
    path = folder / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, ["path"], **options)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        GERMAN,
        CLEAN.encode("utf-8-sig"),
        GERMAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n,,,,\n\n"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("sub/", "sub\\"),
        CLEAN.replace("2.125,", "2.125"),
        CLEAN.replace("path,search time", "PATH,Search_Time"),
        CLEAN.replace("path", "File"),
        CLEAN.replace("1.5", '"1,5"').replace("2.125", '"2,125"'),
        "sep=;\n" + GERMAN,
        "Moths, spring;;\n\n" + GERMAN,
        '"Moths" of 2020\npath\n' + CLEAN,
        CLEAN + "path,search time,site\n",
    ],
)
def test_spreadsheet_flavours(tmp_path, content):
    rows = table_of(tmp_path, content, aliases={"file": "path"}).rows
    assert [(row.path("path"), row.number("search_time"), row.text("site")) for row in rows] == [
        (tmp_path / "été.jpg", 1.5, "Köln"),
        (tmp_path / "sub" / "b.jpg", 2.125, None),
    ]
    assert list(rows[0].cells) == ["path", "search_time", "site"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('path,t\na,2.5\nb,"1,234"\n', "decimals or thousands"),
        ("path;t\na;2,5\nb;1.234\n", "decimals or thousands"),
        ("path,t\na,2.5\nb,3 s\n", "'3 s'.*not a plain number"),
        ("path,t\na,2.5\nb,1e999\n", "not a plain number"),
        ("path,t\na,2.5\nb,1,5\n", "more cell"),
    ],
)
def test_a_bad_cell_spoils_only_its_row(tmp_path, content, cause):
    good, bad = table_of(tmp_path, content).rows
    assert good.number("t") == 2.5
    with pytest.raises(ValueError, match=f"table.csv, line 3: .*{cause}"):
        bad.number("t")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("path\n", "no rows"),
        ("name,t\na,1\n", "header row with the column.*path"),
        ("path,Path\na,b\n", "more than one column"),
        ('path,t\n"a,1\nb,2\n', "line 2: check the quotes"),
        (b"PK\x03\x04\0\0\x81", "save it as CSV"),
    ],
)
def test_a_bad_table_is_refused(tmp_path, content, cause):
    with pytest.raises(ValueError, match=cause):
        table_of(tmp_path, content)


def test_accents_match_in_either_unicode_form(tmp_path):
    (tmp_path / "\u00e9.jpg").touch()
    assert table_of(tmp_path, "path\ne\u0301.jpg\n").rows[0].path("path").exists()


def test_text_stays_text_and_comes_back(tmp_path):
    names = ["=1+1.jpg", "@a", "+b", "-c", "'=d", "-1.5", 'é,"\nf', "'g"]
    write_table(path := tmp_path / "a.csv", ["path", "=x"], ({"path": n, "=x": -2} for n in names))
    written = pd.read_csv(path)
    assert list(written["path"]) == [f"'{name}" for name in names[:5]] + names[5:]
    assert list(written["'=x"]) == [-2] * len(names)
    assert [row.text("path") for row in read_table(path, ["path"]).rows] == names


@pytest.mark.parametrize("columns", [["name", "x"], {"name": str, "x": float}])
@pytest.mark.parametrize(("name", "read"), [("a.csv", pd.read_csv), ("a.parquet", pd.read_parquet)])
def test_pandas_reads_what_is_written(tmp_path, columns, name, read):
    rows = [{"name": "a"}, {"name": "b", "x": np.float64(0.1)}, {"name": "\udce9", "x": np.nan}]
    write_table(tmp_path / name, columns, rows)
    table = read(tmp_path / name)
    assert list(table["name"]) == ["a", "b", "\\udce9"]
    np.testing.assert_array_equal(table["x"], [np.nan, 0.1, np.nan])


@pytest.mark.parametrize("name", ["table.tsv", "TABLE.TSV"])
def test_a_tsv_file_gets_tabs(tmp_path, name):
    write_table(tmp_path / name, ["a", "b"], [{"a": 1, "b": "x,y"}])
    assert (tmp_path / name).read_text().splitlines() == ["a\tb", "1\tx,y"]
