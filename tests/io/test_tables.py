import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from input_files import write

from genebraid import InputError
from genebraid.io import text
from genebraid.io.cells import NumberStyle, number_style
from genebraid.io.names import short_names
from genebraid.io.tables import read_table, typed
from genebraid.prepare.column_names import find_column


def table_of(folder, content, **options):
    table = read_table(write(folder, "table.txt", content), **options)
    return [list(table.columns), *table.to_numpy().tolist()]


@pytest.mark.parametrize(
    "content",
    [
        "sample\tgroup\na\tx\nb\ty\n",
        "My samples\nsample\tgroup\na\tx\nb\ty\n",
        "Samples, 2024\nsample,group\na,x\nb,y\n",
        "#sample\tgroup\na\tx\nb\ty\n",
        "#Name\tKind\n#1\t1\nsample\tgroup\na\tx\nb\ty\n",
        "sample group\na  x\nb y\n",
    ],
)
def test_a_table_of_words_finds_its_header(tmp_path, content):
    assert table_of(tmp_path, content) == [["sample", "group"], ["a", "x"], ["b", "y"]]


def test_quoted_cells_hold_separators_quotes_and_line_breaks(tmp_path):
    content = 'id,"two\nlines",c\n1,"a, ""b""",5" wide\n2,"x\ny",NA\n'
    expected = [["id", "two lines", "c"], ["1", 'a, "b"', '5" wide'], ["2", "x\ny", "NA"]]
    assert table_of(tmp_path, content) == expected


def test_one_column_no_header_and_chosen_columns(tmp_path):
    assert table_of(tmp_path, "gene\nTP53|7157\nA|1\n") == [["gene"], ["TP53|7157"], ["A|1"]]
    assert table_of(tmp_path, "A\tB\nC\tD\n", header=False) == [[0, 1], ["A", "B"], ["C", "D"]]
    assert table_of(tmp_path, "a\tB_b\tc\n1\t2\t3\n", columns=["b b"]) == [["B_b"], ["2"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a\tb\n1\r2\t3\n", "stray line break"),
        ("a\tb\tc\n1\t2\t3\n4\t5\t6\n7\t8\n", "line 4: .* cut short"),
        ("a,b\n1,2\n3,4\n5,6,7\n", "line 4: .* 3 fields"),
        ('a\tb\n1\t"2\n3\t4\n5\t6\n', "line 2: a quotation mark"),
        (b"\x89PNG\0\0", "not text"),
        (gzip.compress(b"a\tb\n1\t2\n" * 100, mtime=0)[:-9], "cut off"),
    ],
)
def test_damage_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=f"table.txt.*{message}"):
        table_of(tmp_path, content)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("plain_rows", [0, 16381, 16382, 40_000])  # around the end of a chunk
@pytest.mark.parametrize("word", ["Zürich", "É", "“5 µg” ± €", "ÀÉÎÕÜÇÑØÅ"])
def test_text_is_read_in_any_usual_encoding(tmp_path, encoding, plain_rows, word):
    content = "id\tsite\n" + "a\tb\n" * plain_rows + f"c\t{word}\n"
    path = write(tmp_path, "table.txt", content.encode(encoding))
    assert read_table(path).iloc[-1].tolist() == ["c", word]
    with text.open_text(path) as file:
        assert file.read() == content


def test_quoted_cells_may_cross_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "_BLOCK_BYTES", 7)
    rows = [[f"s{n}", "one\ntwo" if n % 3 else "x"] for n in range(300)]
    assert table_of(tmp_path, pd.DataFrame(rows).to_csv(index=False))[1:] == rows


def test_line_numbers_carry_over_from_the_fast_path(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "_BLOCK_BYTES", 100)
    with pytest.raises(InputError, match="line 1002: "):
        table_of(tmp_path, "id\tb\n" + "1\t2\n" * 1000 + "3\n")


def test_a_file_that_unpacks_past_the_limit_is_refused_from_its_start(tmp_path):
    path = write(tmp_path, "large.gz", gzip.compress(b"a\t1\n" * 2**22) * 300)
    with pytest.raises(InputError, match="the limit is 1 GB"), text.open_bytes(path, 10**9) as file:
        any(not file.read(2**22) for _ in range(60))


def test_an_endless_line_is_refused(tmp_path):
    with pytest.raises(InputError, match="a line passes the limit"):
        table_of(tmp_path, gzip.compress(b"a" * 2**20) * 40)


CELLS = st.text("ab1 .;,|\t\"'#é", max_size=5).map(str.strip)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=6), st.sampled_from("\t,;"))
def test_what_pandas_writes_is_read_back(tmp_path_factory, rows, separator):
    frame = pd.DataFrame(rows, columns=["a", "b"]).rename(index="s{}".format).rename_axis("sample")
    found = table_of(tmp_path_factory.mktemp("t"), frame.to_csv(sep=separator))
    assert found == [["sample", "a", "b"], *frame.reset_index().to_numpy().tolist()]


def test_a_data_frame_gives_the_cells_of_its_file():
    frame = pd.DataFrame({"n": [1, np.nan], "t": [" x ", None]}, ["a", "b"])
    assert read_table(frame).to_numpy().tolist() == [["a", "1", "x"], ["b", "", ""]]
    assert find_column(read_table(frame), ["missing", "N"]) == "n"


@pytest.mark.parametrize(
    ("cells", "style"),
    [
        (["1.5", "2"], NumberStyle()),
        (["1,5", "2,345"], NumberStyle(",")),
        (["1,234", "5,678"], NumberStyle(",")),
        (["1,234.5", "12"], NumberStyle(".", ",")),
        (["1,234", "12.5"], NumberStyle(".", ",")),
        (["1,234,567", "12"], NumberStyle(".", ",")),
        (["1.234,5", "12"], NumberStyle(",", ".")),
        (["1,234", "120"], None),
    ],
)
def test_number_styles(cells, style):
    assert number_style(cells) == style


def test_a_dash_is_a_gap_only_among_numbers():
    assert typed(pd.Series(["1,5", "-", "NA"])).fillna(-1).tolist() == [1.5, -1, -1]
    assert typed(pd.Series(["+", "-", "NA"])).fillna("?").tolist() == ["+", "-", "?"]
    assert typed(pd.Series(["None", "None"])).tolist() == ["None", "None"]
    assert typed(pd.Series(["1_0", "2"])).tolist() == ["1_0", "2"]


def test_one_level_has_one_spelling():
    levels = typed(pd.Series(["Stage I", "stage\N{NO-BREAK SPACE}I", "AA", "Aa"]))
    assert levels.tolist() == ["stage I", "stage I", "AA", "Aa"]


def test_names_grow_only_where_they_clash(tmp_path):
    files = ["a.x.tsv", "a.y.tsv", "b.tsv.gz", "one/data.tsv", "two/data.tsv"]
    names = short_names([tmp_path / file for file in files])
    assert names == ["a.x", "a.y", "b", "one_data", "two_data"]
    with pytest.raises(InputError, match="given twice"):
        short_names([tmp_path / "a.tsv"] * 2)
