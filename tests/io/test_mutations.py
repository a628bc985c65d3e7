import gzip

import pandas as pd
import pytest

from genebraid import InputError
from genebraid.io.mutations import maf_files, read_mutations

SAMPLES = pd.Index(["S1", "S2", "S3"])
HEADER = (
    "Hugo_Symbol\tCenter\tStart_Position\tVariant_Classification\tTumor_Sample_Barcode\t"
    "HGVSp_Short\n"
)
ROWS = (
    "TP53\tx\t100\tMissense_Mutation\tS1\tp.R175H\n"
    "TP53\ty\t100\tMissense_Mutation\tS1\tp.R175H\n"
    "GATA3\tx\t200\tFrame_Shift_Ins\tS2\tp.P409Afs*99\n"
    "TTN\tx\t300\tSilent\tS3\tp.L5L\n"
    "TTN\tx\t400\t3'UTR\tS2\t\n"
    "Unknown\tx\t500\tMissense_Mutation\tS2\t.\n"
)
MAF = HEADER + ROWS


def read(tmp_path, text, name="calls.maf"):
    path = tmp_path / name
    path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    return read_mutations([path], SAMPLES)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (MAF, "calls.maf"),
        ("#version gdc-1.0.0\n#filedate 20170929\n" + MAF, "calls.maf.gz"),
        ("\ufeff" + MAF.replace("\n", "\r\n") + "\r\n\t\t\t\t\t\r\n", "calls.txt"),
        (MAF + HEADER + ROWS, "joined.maf"),
        (HEADER + "".join(f"{n}\t{row}" for n, row in enumerate(ROWS.splitlines(True))), "r.maf"),
        (HEADER + ROWS.replace("\n", "\t\n"), "trailing.maf"),
        (MAF.replace("\tx\t", '\t"5 inch\t', 1), "quote.maf"),
        (MAF.replace("\t", ","), "calls.csv"),
        (MAF.replace("\t", ";"), "calls.csv"),
        (HEADER.lower() + ROWS.replace("Missense_Mutation", "missense_variant"), "calls.tsv"),
    ],
)
def test_a_maf_as_it_is_shipped_or_saved(tmp_path, text, name):
    calls = read(tmp_path, text, name)
    variants = pd.concat(map(calls.in_gene, calls.variants["gene"].unique()))
    found = variants[["sample", "gene", "position", "residue"]].to_numpy().tolist()
    assert found == [["S1", "TP53", 100, 175], ["S2", "GATA3", 200, 409]]
    assert list(calls.profiled) == ["S1", "S2", "S3"]


@pytest.mark.parametrize(
    ("effect", "counts"),
    [
        *[(e, True) for e in ("Splice_Site", "In_Frame_Del", "Nonstop_Mutation", "stop_gained")],
        *[
            (e, True)
            for e in ("Translation_Start_Site", "nonsynonymous SNV", "splice_donor_variant")
        ],
        *[(e, False) for e in ("Splice_Region", "5'Flank", "IGR", "RNA", "synonymous SNV")],
        ("splice_donor_5th_base_variant", False),
    ],
)
def test_which_classes_count(tmp_path, effect, counts):
    assert len(read(tmp_path, f"{HEADER}TP53\tx\t1\t{effect}\tS1\t\n").variants) == counts


def test_cbioportal_lists_sequenced_samples_and_germline_calls(tmp_path):
    text = "#sequenced_samples: S1 S4\n" + MAF.replace("Center", "Mutation_Status")
    calls = read(tmp_path, text.replace("GATA3\tx", "GATA3\tGermline"))
    assert list(calls.profiled) == ["S1", "S2", "S3", "S4"]
    assert set(calls.variants["gene"]) == {"TP53"}


@pytest.mark.parametrize(
    "position", ["8111433", "8,111,433", "8.111.433", "8 111 433", "8111433.0", "8.111433E+06"]
)
def test_positions_as_spreadsheets_show_them(tmp_path, position):
    calls = read(tmp_path, MAF.replace("200", position))
    assert calls.in_gene("GATA3")["position"].tolist() == [8111433]


def test_several_mafs_are_one(tmp_path):
    lines = ROWS.splitlines(keepends=True)
    paths = [tmp_path / "a.maf", tmp_path / "b.maf"]
    paths[0].write_text(HEADER + "".join(lines[:3]))
    paths[1].write_text(HEADER + "".join(lines[1:]))
    calls = read_mutations(paths, SAMPLES)
    assert (len(calls.variants), len(calls.profiled)) == (2, 3)


@pytest.mark.parametrize(
    "text",
    [
        "gene\tS1\tS2\tS3\nTP53\t1\t0\tNA\nKRAS\tNA\t1\tNA\n",
        "sample,TP53,KRAS\nS1,TRUE,\nS2,WT,2\nS3,,\n",
        "Hugo_Symbol\tEntrez_Gene_Id\tS1\tS2\nTP53\t7157\t1.0\t0.0\nKRAS\t3845\t\t1.0\n",
    ],
)
def test_a_table_of_flags_either_way_round(tmp_path, text):
    calls = read(tmp_path, text, "flags.txt")
    assert calls.variants[["sample", "gene"]].to_numpy().tolist() == [
        ["S1", "TP53"],
        ["S2", "KRAS"],
    ]
    assert calls.unknown.to_numpy().tolist() == [["S1", "KRAS"]]
    assert list(calls.profiled) == ["S1", "S2"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MAF.replace("Missense_Mutation", "HIGH"), "no known class, such as 'HIGH'"),
        (MAF.replace("Variant_Classification", "Kind"), "no Variant_Classification"),
        (HEADER, "no variants"),
        (HEADER + "\tx\t1\tSilent\tS1\t\n", "no variant names its gene"),
        (MAF + "TP53\tx\t10", "cut off"),
        (MAF + MAF.replace("Hugo_Symbol\tCenter", "Center\tHugo_Symbol"), "a second header"),
        (MAF.replace("400\t", "400\tx\t"), "line 6: the row has 7 fields"),
        (MAF.replace("GATA3\tx", "GATA3"), "line 4: the row has 5 fields"),
        ("gene\tS1\tS2\nTP53\t0\t5310\n", "TP53 in S2 is '5310'"),
        ("gene\tS1\tS2\nTP53\t1\t7.3\n", "TP53 in S2 is '7.3'"),
        ("gene\tA\tB\nTP53\t1\t0\n", "no MAF"),
        ("gene\tS1\tS2\nTP53\t1\t0\nTP53\t0\t0\n", "'TP53' occurs twice"),
    ],
)
def test_what_cannot_be_read_is_explained(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_a_maf_in_many_blocks(tmp_path, monkeypatch):
    text = MAF + "#comment\n\n" + HEADER + ROWS.replace("S1", "S4")
    whole = read(tmp_path, text)
    monkeypatch.setattr("genebraid.io.mutations._CHARACTERS_AT_ONCE", 5)
    pd.testing.assert_frame_equal(read(tmp_path, text.rstrip("\n")).variants, whole.variants)
    assert whole.variants["sample"].tolist() == ["S1", "S2", "S4"]
    with pytest.raises(InputError, match="line 17: the row has 2 fields"):
        read(tmp_path, text + "TP53\tx\n")


def with_filters(*flags):
    rows = (f"G{n}\tS{n}\tMissense_Mutation\t{flag}\n" for n, flag in enumerate(flags))
    return "Hugo_Symbol\tTumor_Sample_Barcode\tVariant_Classification\tFILTER\n" + "".join(rows)


def test_calls_that_failed_their_filter_are_left_out(tmp_path):
    passed = ["PASS", ".", "", "wga", "wga,native_wga_mix"]
    failed = ["germline;panel_of_normals", "oxog,wga", "common_variant"]
    calls = read(tmp_path, with_filters(*passed, *failed, "nonpreferredpair"))
    assert calls.variants["gene"].tolist() == [f"G{n}" for n in range(5)]
    assert list(calls.profiled) == [f"S{n}" for n in range(8)]
    with pytest.raises(InputError, match="no call has passed its FILTER, which holds good, poor"):
        read(tmp_path, with_filters("good", "poor"))


def test_a_file_without_calls_is_a_sample_without_mutations(tmp_path, capsys):
    files = {"S1.maf": HEADER + ROWS.splitlines(True)[0], "S2.final.maf": HEADER, "x.maf": HEADER}
    for name, text in {**files, "MANIFEST.txt": "id\n"}.items():
        (tmp_path / name).write_text(text)
    calls = read_mutations(maf_files([tmp_path]), SAMPLES)
    assert (list(calls.profiled), len(calls.variants)) == (["S1", "S2"], 1)
    assert "no known sample in x." in capsys.readouterr().err


@pytest.mark.realdata
def test_the_mafs_of_a_gdc_cart(shared):
    folder = shared / "data/formats/gdc/LIHC.mafs"
    (empty,) = folder.glob("8ed9d464*")
    row = ["f", empty.name, "TCGA-ZZ-0001, TCGA-ZZ-0001", "TCGA-ZZ-0001-10A, TCGA-ZZ-0001-01A"]
    sheet = pd.DataFrame([row], columns=["File ID", "File Name", "Case ID", "Sample ID"])
    calls = read_mutations(maf_files([folder]), SAMPLES, [sheet])
    assert (len(calls.profiled), calls.variants["sample"].nunique()) == (15, 14)
    assert "TCGA-ZZ-0001-01A" in calls.profiled
