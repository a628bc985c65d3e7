import numpy as np
import pandas as pd
import pytest
from input_files import CLINICAL, EXPRESSION, assert_holds, read, write

import genebraid
from genebraid import InputError
from genebraid.io import formats
from genebraid.runtime.remembered import remembering
from genebraid.steps.cohorts import open_cohorts


def times(sources):
    return {source.name: source.read().clinical.loc["a-2", "time"] for source in sources}


@pytest.mark.parametrize(
    ("cohort", "table", "names"),
    [
        ("{}.csv", "{}.clinical.csv", ["a", "b"]),
        ("{}_expr.csv", "{}_clinical.csv", ["a_expr", "b_expr"]),
        ("{}/data.csv", "{}/clinical.csv", ["a_data", "b_data"]),
    ],
)
def test_cohorts_with_the_same_sample_names_get_their_own_tables(tmp_path, cohort, table, names):
    cohorts = [write(tmp_path, cohort.format(n), EXPRESSION.to_csv()) for n in "ab"]
    tables = [write(tmp_path, table.format(n), CLINICAL.assign(time=ord(n)).to_csv()) for n in "ab"]
    expected = dict(zip(names, [97, 98], strict=True))
    assert times(open_cohorts(cohorts[::-1], clinical=tables)) == expected
    assert times(open_cohorts(cohorts, clinical=dict(zip(names, tables, strict=True)))) == expected
    assert times(open_cohorts(sorted({path.parent for path in cohorts}))) == expected


def test_a_given_table_overrules_the_one_in_the_folder(tmp_path):
    write(tmp_path, "a.csv", EXPRESSION.to_csv())
    write(tmp_path, "a.clinical.csv", CLINICAL.to_csv())
    write(tmp_path, "README.txt", "About this folder")
    assert times(open_cohorts(tmp_path, clinical=CLINICAL.assign(time=1))) == {"a": 1}


def test_the_order_of_rows_and_columns_changes_nothing():
    frame = pd.concat([EXPRESSION, EXPRESSION.iloc[3:9] ** 0.5, EXPRESSION.iloc[5:7] / 3])
    one = read(frame, normalize="quantile")
    other = read(frame.iloc[::-1, ::-1], normalize="quantile")
    assert_holds(other, one.to_frame())
    assert one.history == other.history


def test_empty_rows_and_failed_libraries_are_left_out_with_a_note(capsys):
    frame = pd.DataFrame({"a": [5, 0, np.nan], "b": [0, 0, np.nan]}, list("XYZ"))
    assert_holds(read(frame), frame.loc[["X", "Y"], ["a"]])
    assert "Left out 1 sample (b): no values" in capsys.readouterr().err


def test_a_cohort_keeps_its_scale_history_and_table():
    cohort = read(EXPRESSION * 100, clinical=CLINICAL, normalize="quantile")
    again = read(cohort, normalize="quantile")
    assert_holds(again, cohort.to_frame())
    assert (again.scale, again.history) == (cohort.scale, cohort.history)
    pd.testing.assert_frame_equal(again.clinical, cohort.clinical)


def test_files_are_parsed_once_while_remembered(tmp_path, monkeypatch):
    path = write(tmp_path, "a.csv", EXPRESSION.to_csv())
    with remembering():
        read(path)
        monkeypatch.setattr(formats, "_read", None)
        assert_holds(read(path), EXPRESSION)


@pytest.mark.parametrize(
    ("cohorts", "message"),
    [([], "No cohort"), ("absent.tsv", "no such file"), (np.ones((3, 3)), "not ndarray")],
)
def test_what_is_no_cohort(cohorts, message):
    with pytest.raises(InputError, match=message):
        genebraid.read_cohort(cohorts)


@pytest.mark.realdata
@pytest.mark.parametrize(
    ("file", "platform", "shape", "scale", "gene"),
    [
        ("geo/GSE19161_series*", "GSE19161_family*", (658, 61), "log", "PAX8"),
        ("geo/GSE51280_series*", "GSE51280_family*", (123, 24), "log", "ESR1"),
        ("geo/GSE26471_series*", "none", (54675, 1), "linear", "1007_s_at"),
        ("geo/GDS507*", "GPL97*", (22645, 17), "linear", "PRPF8"),
        ("geo/GDS507*", "none", (22645, 17), "linear", "PRPF8"),
        ("gct/all_aml*", "none", (7129, 38), "linear", "M37197_at"),
        ("gct/prosp*", "none", (23692, 122), "ratio", "ACAP3"),
        ("cbioportal/study_es_0", "none", (6, 526), "ratio", "MMP2"),
        ("cbioportal/coadread*", "none", (300, 592), "linear", "A1BG"),
    ],
)
def test_real_formats(shared, file, platform, shape, scale, gene):
    folder = shared / "data/formats"
    (source,) = open_cohorts(folder.glob(file), platform=folder.glob(f"geo/{platform}"))
    reading = source.reading()
    assert (reading.shape, reading.scale) == (shape, scale)
    assert gene in reading.cohort.genes


@pytest.mark.realdata
def test_a_series_without_values_points_to_its_supplementary_files(shared):
    with pytest.raises(InputError, match=r"supplementary files.*counts\.csv\.gz"):
        read(shared / "data/formats/geo/GSE99709_series_matrix.txt.gz")


@pytest.mark.realdata
def test_the_scale_of_every_public_matrix(shared):
    ratios = ("GSE1992", "GSE4335", "Sotiriou", "KIRC.expr")
    files = [*shared.glob("data/cohorts/*/*.tsv.gz"), *shared.glob("data/tcga/*.tsv.gz")]
    assert len(files) == 29
    for file in files:
        scale = "ratio" if file.name.startswith(ratios) else "log"
        cohort = read(file)
        assert cohort.scale == ("counts" if "counts" in file.name else scale), file
        assert all("mitochondrial" in sentence for sentence in cohort.history)


@pytest.mark.realdata
def test_real_values_equal_those_of_pandas(shared):
    file = shared / "data/cohorts/breast/Sotiriou2003_NCI.tsv.gz"
    assert_holds(read(file), pd.read_csv(file, sep="\t", index_col=0))
