import contextlib
import datetime
import gzip
import tracemalloc
from itertools import product
from types import SimpleNamespace

import h5py
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from input_files import EXPRESSION, VARIATIONS, assert_holds, joined, read, rows_of, workbook, write
from scipy import sparse

from genebraid import InputError
from genebraid.io import text
from genebraid.io.cells import NumberStyle
from genebraid.io.expression import matrix
from genebraid.io.formats import read_matrix
from genebraid.io.tables import Rows

CLEAN = joined(rows_of(EXPRESSION, na_rep="NA"))
SMALL = {name: save(EXPRESSION.head(5)) for name, save in VARIATIONS.items()}


@pytest.mark.parametrize("name", VARIATIONS)
def test_each_variation_gives_the_clean_result(tmp_path, name):
    assert_holds(read(write(tmp_path, name, VARIATIONS[name](EXPRESSION))), EXPRESSION)


@pytest.mark.parametrize("corner", ["sample", "", "id"])
def test_samples_in_rows(tmp_path, corner):
    flipped = EXPRESSION.T.rename_axis(corner).assign(subtype=list("xyxyx"), age=range(5))
    for source in (flipped, write(tmp_path, "a.csv", flipped.to_csv())):
        cohort = read(source)
        assert_holds(cohort, EXPRESSION)
        assert cohort.clinical.loc["c-3"].tolist() == ["x", 2]


@pytest.mark.parametrize("suffix", [".tsv", ".tsv.gz"])
def test_a_file_with_more_rows_than_its_start_suggests(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(text, "_BLOCK_BYTES", 2**12)
    values = np.random.default_rng(0).integers(0, 9, (20_000, 3)).astype(float)
    values[:500] += 1 / 3
    table = pd.DataFrame(values, [f"G{n:05}" for n in range(len(values))], ["S1", "S2", "S3"])
    table.to_csv(path := tmp_path / f"a{suffix}", sep="\t", float_format="%.17g")
    np.testing.assert_array_equal(read_matrix(path, "a").values, values.astype(np.float32))


def test_the_word_sample_above_genes_does_not_turn_the_table(tmp_path):
    assert_holds(read(write(tmp_path, "xena.tsv", CLEAN.replace(b"gene", b"sample"))), EXPRESSION)


def test_a_wide_table_with_no_clue_asks_for_one():
    frame = pd.DataFrame(np.ones((3, 1200)), list("abc"), [f"x{n}y" for n in range(1200)])
    with pytest.raises(InputError, match="`gene` if the rows are genes"):
        read(frame)
    assert len(read(frame.rename_axis("gene")).samples) == 1200


def test_annotation_columns_and_summary_rows_are_no_data(tmp_path):
    frame = pd.concat([EXPRESSION, EXPRESSION.iloc[:2].set_axis(["__no_feature", "Total"])])
    frame.insert(0, "Entrez_Gene_Id", range(1, len(frame) + 1))
    frame.insert(1, "What it does", 'binds "DNA", mostly')
    frame = frame.assign(Length=1000, comment="fine").rename_axis("Hugo_Symbol")
    assert_holds(read(write(tmp_path, "a.csv", frame.to_csv())), EXPRESSION)
    assert_holds(read(frame), EXPRESSION)
    assert_holds(read(frame.reset_index()), EXPRESSION)


def test_rows_of_words_under_the_header_describe_the_samples(tmp_path):
    header, *rows = rows_of(EXPRESSION)
    cohort = read(write(tmp_path, "a.tsv", joined([header, ["group", *"TNTNT"], *rows])))
    assert_holds(cohort, EXPRESSION)
    assert cohort.clinical.loc["a-2", "group"] == "N"


def test_date_cells_in_a_workbook_are_genes(tmp_path):
    rows = [["gene", "a", "b"], [datetime.datetime(2024, 9, 2), 1.5, 2], ["TP53", 3, 4]]
    assert list(read(write(tmp_path, "a.xlsx", workbook(rows))).genes) == ["SEPT2", "TP53"]


def test_thousands_marks_and_the_log_of_zero(tmp_path):
    marks = read(write(tmp_path, "a.csv", 'gene,a,b\nX,"1,234,567",12\nY,3,"4,000"\n'))
    assert marks.values.tolist() == [[1234567, 12], [3, 4000]]
    zeros = read(write(tmp_path, "b.csv", "gene,a,b\nX,-Inf,2.5\nY,3,4\n"))
    assert zeros.values.tolist() == [[2.5, 2.5], [3, 4]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"gene\ta\tb\n", "line 1: .*no rows"),
        (CLEAN[: CLEAN.index(b"ZNF110") + 14], "line 18: the row 'ZNF110' is cut short"),
        (CLEAN.replace(b"ESR1\t", b"ESR1\t1\t"), "line 5: .*7 fields"),
        (CLEAN + b"X\t1\t2\thigh\t4\t5\n", "line 32: 'high' in column 'c-3' of row 'X'"),
        (CLEAN + b"X\t1\t2,5\t3\t4\t5\n", "line 32: '2,5'"),
        (CLEAN + b"X\t1\t2\t1e99\t4\t5\n", "'X' in 'c-3' is infinite"),
        (b"gene\ta\tb\tc\nX\t1\t<2\t3\nY\t4\t<2\t6\n", "line 2: '<2'"),
        (b"gene\ta\tb\nX\tlow\thigh\nY\tlow\tlow\n", "column 'a' holds 'low'"),
        (b"gene\ta\tb\nX\t1,234\t120\n", "decimals or for thousands"),
        (b"gene\ta\tb\nX\tNA\tNA\n", "no values"),
        (b"sample\ttime\tevent\tx\ns1\t1\t0\t3\ns2\t2\t1\t4\n", "table of samples"),
        (CLEAN.split(b"\n", 1)[1], "looks like values"),
        (CLEAN.replace(b"\ta-2", b""), "Add the missing name"),
        (CLEAN.replace(b"a-2", b""), "column 3 has numbers but no name"),
        (CLEAN.replace(b"a-2", b"b-1"), "'b-1' occurs 2 times"),
        (gzip.compress(CLEAN)[:-20], "cut off"),
        (b"#1.2\n3\t1\nName\tDescription\ta\nX\tx\t1\n", "promises 3 rows"),
        (b'!Series_title\t"x"\n', "cut off before its table"),
    ],
)
def test_bad_files_are_refused_with_place_and_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=f"bad.tsv.*{message}"):
        read(write(tmp_path, "bad.tsv", content))


@pytest.mark.parametrize("name", ["book.xlsx", "table.parquet", "packed.zip", "packed.tsv.xz"])
def test_cut_off_binary_files(tmp_path, name):
    with pytest.raises(InputError, match="cut off"):
        read(write(tmp_path, name, VARIATIONS[name](EXPRESSION)[:-40]))


@pytest.mark.parametrize(("limit", "what"), [("MAX_ROWS", "genes"), ("MAX_SAMPLES", "samples")])
def test_limits(tmp_path, monkeypatch, limit, what):
    monkeypatch.setattr(matrix, limit, 4)
    with pytest.raises(InputError, match=f"more than 4 {what}"):
        read(write(tmp_path, "a.tsv", CLEAN))


NUMBER_TEXT = st.builds(
    str.format,
    st.sampled_from(["{!r}", "{:.3f}", "{:+.17e}", "{:.25f}", "{:.0f}", " {:G} ", '"{}"']),
    st.floats(-1e30, 1e30),
)


@given(st.lists(NUMBER_TEXT, min_size=1, max_size=30))
def test_numbers_are_those_of_python(tmp_path_factory, cells):
    rows = [["gene", "a"], ["first", "1"], *(["g", cell] for cell in cells)]
    found = read_matrix(write(tmp_path_factory.mktemp("t"), "a.tsv", joined(rows)), "a")
    assert found.values[1:, 0].tolist() == [np.float32(float(cell.strip('"'))) for cell in cells]


@settings(max_examples=150)
@given(st.sampled_from(sorted(SMALL)), st.data())
def test_no_damage_gives_a_traceback(tmp_path_factory, name, data):
    content = SMALL[name]
    start = data.draw(st.integers(0, len(content)))
    end = data.draw(st.integers(start, len(content)))
    patch = data.draw(st.text('\t\n\r",;#!1e.- ', max_size=4)).encode()
    path = write(tmp_path_factory.mktemp("t"), name, content[:start] + patch + content[end:])
    with contextlib.suppress(InputError):
        assert read(path, normalize="quantile").values.size


@given(st.integers(100, len(CLEAN)))
def test_a_cut_file_is_refused_or_read_as_its_whole_rows(tmp_path_factory, length):
    with contextlib.suppress(InputError):
        cohort = read(write(tmp_path_factory.mktemp("t"), "a.tsv", CLEAN[:length]))
        whole = EXPRESSION.loc[cohort.genes, EXPRESSION.columns[:-1]]  # the last number may be cut
        assert_holds(cohort.with_samples(whole.columns.sort_values()), whole)


def test_a_large_file_crosses_blocks_in_bounded_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "_BLOCK_BYTES", 2**16)
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.integers(0, 99, (9000, 300)), random.permutation(9000))
    frame = frame.rename(index="G{}".format, columns="S{}".format)
    path = write(tmp_path, "a.csv", frame.to_csv())
    read(write(tmp_path, "warm.tsv", CLEAN))
    tracemalloc.start()
    cohort = read(path, normalize="auto")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * cohort.values.nbytes
    assert_holds(read(path), frame)


def test_gct_with_symbols_as_descriptions_and_with_sample_annotation(tmp_path):
    old = "#1.2\n2\t2\nName\tDescription\ta\tb\nENSG000001.2\tX\t1\t2\nENSG000002\tY\t3\t4\n"
    new = "#1.3\n2\t2\t1\t1\nid\tband\ta\tb\nage\tna\t50\t60\nX\t1\t1\t2\nY\t2\t3\t4\n"
    expected = pd.DataFrame([[1, 2], [3, 4]], list("XY"), list("ab"))
    assert_holds(read(write(tmp_path, "a.gct", old)), expected)
    assert_holds(cohort := read(write(tmp_path, "b.gct", new)), expected)
    assert cohort.clinical["age"].tolist() == [50, 60]


SERIES = """!Series_title\t"A test"
!Sample_title\t"one"\t"two"\t"three"
!Sample_geo_accession\t"GSM1"\t"GSM2"\t"GSM3"
!Sample_characteristics_ch1\t"age: 50"\t"er: pos"\t"age: 70; time: 12:30"
!Sample_characteristics_ch1\t"er: neg"\t""\t"er: NA"
!Sample_platform_id\t"GPL1"\t"GPL1"\t"GPL1"
!series_matrix_table_begin
"ID_REF"\t"GSM1"\t"GSM2"\t"GSM3"
1\t100\t200\t400
2\t300\t400\t800
3\t5\tnull\t7
4\t8\t9\t10
!series_matrix_table_end
"""
PLATFORM = """^PLATFORM = GPL{}
!platform_table_begin
ID\tgene_assignment
1\tNM_1 // {} // a title /// NM_2 // MIR21 // a title
2\tNM_3 // {} // a title
3\tNM_4 // B // a title
4
!platform_table_end
"""


def test_a_series_matrix_takes_its_own_platform_and_characteristics_by_key(tmp_path):
    family = PLATFORM.format(2, "WRONG", "WRONG") + PLATFORM.format(1, "A", "A")
    path = write(tmp_path, "series.txt", SERIES)
    cohort = read(path, platform=write(tmp_path, "family.soft", family))
    expected = pd.DataFrame([[200, 300, 600], [5, None, 7]], list("AB"), ["GSM1", "GSM2", "GSM3"])
    assert_holds(cohort, expected)
    assert cohort.scale == "linear"
    assert cohort.clinical["age"].fillna(0).tolist() == [50, 0, 70]
    assert cohort.clinical["er"].fillna("").tolist() == ["neg", "pos", ""]
    with pytest.raises(InputError, match="cut off before !series_matrix_table_end"):
        read(write(tmp_path, "cut.txt", SERIES.split("4\t8")[0]))


def test_probe_numbers_are_never_taken_for_entrez_identifiers(tmp_path):
    table = pd.DataFrame({"symbol": ["A1BG"], "entrez": [1]})
    assert list(read(write(tmp_path, "series.txt", SERIES), identifiers=table).genes) == list(
        "1234"
    )


def test_featurecounts(tmp_path):
    content = (
        '# Program:featureCounts v2; Command:"featureCounts" "-a"\n'
        "Geneid\tChr\tStart\tEnd\tStrand\tLength\tbam/a.sorted.bam\tbam/b.sorted.bam\n"
        "X\t1;1\t5;9\t7;12\t+;+\t7\t10\t20\nY\t2\t5\t9\t-\t5\t0\t3\n"
    )
    cohort = read(write(tmp_path, "counts.txt", content))
    assert_holds(cohort, pd.DataFrame([[10, 20], [0, 3]], list("XY"), list("ab")))
    assert cohort.scale == "counts"


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("{}.htseq.counts", "X\t{}\nY\t7\n__no_feature\t999\n"),
        ("{}.txt", "gene\tcount\nX\t{}\nY\t7\n"),
        ("{}_ReadsPerGene.out.tab", "N_unmapped\t99\t99\t99\nX\t50\t1\t{}\nY\t8\t0\t7\n"),
        ("{}/ReadsPerGene.out.tab", "N_unmapped\t99\t99\t99\nX\t{}\t9\t8\nY\t7\t4\t3\n"),
        (
            "id-{0}/{0}.rna_seq.star_gene_counts.tsv",
            "# gene-model\ngene_id\tgene_name\tunstranded\tstranded_first\tstranded_second\ttpm\n"
            "N_unmapped\t\t9\t9\t9\t\nENSG00000000001.5\tX\t{}\t9\t8\t1.5\n"
            "ENSG00000000001.5_PAR_Y\tX\t0\t0\t0\t0\nENSG00000000002.1\tY\t7\t4\t3\t2.5\n",
        ),
        ("{}/quant.sf", "Name\tLength\tTPM\tNumReads\nX\t9\t1.5\t{}\nY\t9\t2.5\t7\n"),
    ],
)
def test_a_folder_of_count_files_is_one_cohort(tmp_path, file, content):
    for sample, count in (("a", 10), ("b", 20)):
        write(tmp_path / "run", file.format(sample), content.format(count))
    cohort = read(tmp_path / "run")
    assert_holds(cohort, pd.DataFrame([[10, 20], [7, 7]], list("XY"), list("ab")))
    assert (cohort.name, cohort.scale) == ("run", "counts")


def test_count_files_may_differ_in_order_but_not_in_genes(tmp_path):
    write(tmp_path, "a.txt", "X\t1\nY\t2\nZ\t3\n")
    write(tmp_path, "b.txt", "Y\t5\nZ\t6\nX\t4\n")
    assert read(tmp_path).values.tolist() == [[1, 4], [2, 5], [3, 6]]
    write(tmp_path, "c.txt", "X\t1\nY\t2\n")
    with pytest.raises(InputError, match=r"c\.txt: its 2 rows are not those of a\.txt"):
        read(tmp_path)


def test_a_pgcna2_folder(tmp_path):
    header, *rows = rows_of(EXPRESSION)
    write(tmp_path, "#FileInfo.txt", "Filename\tHeaderLines\none.txt\t3\n")
    write(tmp_path, "one.txt", joined([["batch", *"11222"], header, ["age", *"56789"], *rows]))
    write(tmp_path, "unlisted.txt", "anything")
    assert_holds(cohort := read(tmp_path), EXPRESSION)
    assert cohort.clinical.loc["a-2"].tolist() == [1, 6]


@pytest.mark.parametrize("layout", ["array", "csr_matrix", "csc_matrix"])
def test_h5ad_and_anndata(tmp_path, layout):
    values = EXPRESSION.T.to_numpy()
    with h5py.File(tmp_path / "a.h5ad", "w") as file:
        for axis, names in (("obs", EXPRESSION.columns), ("var", EXPRESSION.index)):
            file[f"{axis}/_index"] = names.to_numpy(object)
            file[axis].attrs.update(
                {"_index": "_index", "column-order": ["kind"] * (axis == "obs")}
            )
        file["obs/kind/codes"], file["obs/kind/categories"] = [0, 1, -1, 0, 1], ["x", "y"]
        if layout == "array":
            file["X"] = values
        else:
            values = getattr(sparse, layout)(values)
            file.update(
                {f"X/{part}": getattr(values, part) for part in ("data", "indices", "indptr")}
            )
            file["X"].attrs.update({"encoding-type": layout, "shape": values.shape})
    obs = pd.DataFrame({"kind": ["x", "y", None, "x", "y"]}, EXPRESSION.columns)
    for source in (tmp_path / "a.h5ad", SimpleNamespace(X=values, obs=obs, var=EXPRESSION[[]])):
        assert_holds(cohort := read(source), EXPRESSION)
        assert cohort.clinical["kind"].fillna("").tolist() == ["y", "x", "", "y", "x"]
    with h5py.File(tmp_path / "a.h5ad", "a") as file:
        file["layers/counts"] = np.full(values.shape, 7)
    assert (read_matrix(tmp_path / "a.h5ad", "a", "counts").values == 7).all()
    with pytest.raises(InputError, match=r"no values in 'tpm'.*are: counts"):
        read_matrix(tmp_path / "a.h5ad", "a", "tpm")


@pytest.mark.parametrize("style", [NumberStyle(), NumberStyle(","), NumberStyle(",", ".")])
def test_arrow_reads_every_short_cell_as_python_does(style):
    cells = ["".join(cell) for size in range(4) for cell in product("19.,-e_", repeat=size)]
    for cell in [*cells, "0x1", "1e999", "+1", "1d2", "nan(1", "1.234,5", "1 000"]:
        rows = Rows(f"{cell}\n".encode(), np.array([[[0, len(cell)]]]), [1])
        values, faults = rows.numbers([0], style)
        assert len(faults) == (style.parse(cell) is None), cell
        np.testing.assert_equal(values[0, 0], np.array(style.parse(cell), np.float32), cell)


def test_a_series_whose_platform_names_no_genes_takes_the_users_own(tmp_path):
    write(tmp_path / "GSE1", "GSE1_series_matrix.txt", SERIES)
    bare = "^PLATFORM = GPL1\n!platform_table_begin\nID\tSPOT_ID\n1\ta\n2\tb\n3\tc\n4\td\n"
    write(tmp_path / "GSE1", "GPL1.soft", f"{bare}!platform_table_end\n")
    with pytest.raises(InputError, match=r"GPL1\.soft: no column gives gene.*--platform"):
        read(tmp_path / "GSE1")
    for own in ("probe\tsymbol\n1\tA\n4\tB\n", "1\tA\n4\tB\n"):
        cohort = read(tmp_path / "GSE1", platform=write(tmp_path, "own.tsv", own))
        assert cohort.to_frame()["GSM1"].to_dict() == {"A": 100, "B": 8}
