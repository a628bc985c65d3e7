import shutil
from xml.etree import ElementTree

import igraph
import openpyxl
import pandas as pd
import psutil
import pytest
import report_names as odd
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

import genebraid
from genebraid.reporting.methods import methods_text
from genebraid.reporting.packing import packed
from genebraid.steps.report import early_drawing

PICTURED = "BELL\N{SYMBOL FOR BELL}\N{SYMBOL FOR ESCAPE}"


def names(folder, pattern):
    return {path.stem.split(".")[0] for path in folder.glob(pattern)}


def test_each_figure_is_written_in_both_formats(full, pancancer):
    expected = {
        full: "network network_hazard_ratio enrichment module_overlap module_correlation "
        "hazard_ratios mev_heatmap mutations ranked_mev evaluation traits kaplan_meier forest "
        "scores preservation module_network samples",
        pancancer: "network volcano method_overlap spectrum loadings interaction_network rewiring",
    }
    for result, figures in expected.items():
        svg, png = (names(result.path / "figures", pattern) for pattern in ("*.svg", "*.png"))
        assert svg == png >= set(figures.split())


def test_the_workbook_keeps_names_as_text_and_numbers_as_numbers(full):
    book = openpyxl.load_workbook(full.path / "export/results.xlsx")
    assert book.sheetnames[:2] == ["modules", "genes"]
    cells = {cell.value: cell for cell in [*book["genes"]["A"], *book["scores"]["B"]]}
    for name in [*odd.GENES[:-1], odd.FORMULA_SAMPLE]:
        assert (cells[name].data_type, cells[name].number_format) == ("s", "@")
    header, *rows = book["survival"].values
    saved = pd.DataFrame(rows, columns=header).set_index("module")["hr"].astype(float)
    pooled = full.survival.modules.set_index("module")["hr"]
    assert saved[pooled.index].to_numpy() == pytest.approx(pooled.to_numpy(), nan_ok=True)


@pytest.mark.filterwarnings("ignore:Could not add vertex ids")
def test_graphml_and_gephi_tables_hold_the_network(full):
    edges = full.modules.edges.replace(odd.CONTROL_GENE, PICTURED)
    expected = {
        frozenset(pair): r for *pair, r in edges[["source", "target", "correlation"]].to_numpy()
    }
    graph = igraph.Graph.Read_GraphML(str(full.path / "export/network.graphml"))
    found = {frozenset(graph.vs[e.tuple]["name"]): e["correlation"] for e in graph.es}
    assert found == pytest.approx(expected)
    hr = full.survival.genes.set_index("gene")["hr"].rename({odd.CONTROL_GENE: PICTURED})
    assert graph.vs["hr"] == pytest.approx(list(hr[graph.vs["name"]]), nan_ok=True)

    nodes, links = (pd.read_csv(full.path / f"export/gephi_{n}.csv") for n in ("nodes", "edges"))
    assert (
        list(nodes["Id"])
        == graph.vs["name"]
        == list(full.modules.table["gene"].replace(odd.CONTROL_GENE, PICTURED))
    )
    assert {"Label", "module", "color", "x", "y", "betweenness_estimate", "hr"} <= set(nodes)
    pd.testing.assert_frame_equal(
        links[["Source", "Target", "Weight"]].rename(columns=str.lower),
        edges[["source", "target", "weight"]],
        check_dtype=False,
    )


def test_control_characters_leave_every_file_readable(tmp_path):
    genes = ["A\x01", "A\x02", "B\x0bC", "D\x1fE", "F\uffffG"]
    genebraid.import_modules(pd.DataFrame({"gene": genes, "module": "one\x03two"}), tmp_path)
    genebraid.report(tmp_path)
    for file in [tmp_path / "export/network.graphml", *tmp_path.glob("figures/*.svg")]:
        assert "one\u2403two" in "".join(ElementTree.parse(file).getroot().itertext())
    (line,) = (tmp_path / "export/modules.gmt").read_text("utf-8").splitlines()
    assert len(set(line.split("\t")[2:])) == len(genes)
    cells = openpyxl.load_workbook(tmp_path / "export/results.xlsx")["genes"]["A"][1:]
    assert sorted(unescape(cell.value) for cell in cells) == genes


@pytest.mark.parametrize("room", [300, 20_000, 200_000])
def test_a_full_disk_is_an_error_that_keeps_the_results(room, tmp_path):
    resource = pytest.importorskip("resource")
    genes = pd.DataFrame({"gene": [f"G{n}" for n in range(room // 1000 + 5)], "module": "one"})
    genebraid.import_modules(genes, tmp_path)
    genebraid.plot.network(tmp_path)  # so that matplotlib has written its cache of fonts
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(genebraid.InputError, match="Free some space"):
            genebraid.report(tmp_path, threads=1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(genebraid.load(tmp_path).steps) == ["modules"]


def test_methods_cite_msigdb_and_go_with_their_releases(tmp_path):
    genes = [f"G{n}" for n in range(12)]
    files = {
        "c2.cp.reactome.v2024.1.Hs.symbols.gmt": "\t".join(["SET", "na", *genes[:6]]),
        "go.obo": "data-version: releases/2022-07-01\n\n[Term]\nid: GO:1\nname: growth\n",
        "go.gaf": "".join(f"a\tb\t{gene}\t\tGO:1" + "\t" * 12 + "\n" for gene in genes[6:]),
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    genebraid.import_modules({"a": genes[:6], "b": genes[6:]}, tmp_path / "out")
    genebraid.enrich(tmp_path / "out", [tmp_path / name for name in files])
    methods = methods_text(genebraid.load(tmp_path / "out"), {})
    text = " ".join(methods["paragraphs"])
    assert "MSigDB was release 2024.1.Hs (C2:CP:REACTOME; " in text
    assert "(Ashburner et al. 2000) was release 2022-07-01." in text
    assert {"Ashburner", "Liberzon"} < {reference.split()[0] for reference in methods["references"]}


@given(st.lists(st.floats(-1e7, 1e7) | st.sampled_from([0.744996, 0.745004, 1.23456e-200])))
def test_the_page_rounds_a_number_only_once(values):
    sent = packed(pd.DataFrame({"x": values}, dtype=float))["x"]
    for style in (".2g", ".3g", ".0f"):
        assert [format(x, style) for x in sent] == [format(x, style) for x in values]


def test_the_gmt_imports_as_the_same_modules(pancancer):
    again = genebraid.import_modules(pancancer.path / "export/modules.gmt")
    assert {name: set(again[name]) for name in again.names} == {
        name: set(pancancer.modules[name]) for name in pancancer.modules.names
    }


def test_methods_follow_the_options(study, tmp_path):
    options = {"recipe": "paper", "runs": 7, "edges_per_gene": 4, "keep_variant": 0.25}
    genebraid.modules(study.cohorts[3:], tmp_path, **options)
    methods = methods_text(genebraid.load(tmp_path), {})
    text, options = methods["paragraphs"]
    assert "--edges-per-gene 4" in options
    assert all(" doi:10." in reference for reference in methods["references"])
    for phrase in (
        "25% most variable",
        "the 4 of highest score, r.",
        "7 times with the Louvain",
        "weighted by r.",
    ):
        assert phrase in text
    assert "quantile" in text.lower()
    assert [reference.split()[0] for reference in methods["references"]] == [
        "Blondel",
        "Care",
        "Fruchterman",
        "Koren",
    ]


def test_methods_give_each_preparation_once(pancancer):
    text = methods_text(pancancer, {})["paragraphs"][0]
    sizes = pancancer.modules.cohorts["samples"]
    assert f"In each cohort, we kept {sizes.min()} to {sizes.max()} of " in text
    assert text.count("counts per million") == 1


def test_the_files_do_not_depend_on_threads_or_on_the_folder(full, tmp_path, cli):
    copy = shutil.copytree(full.path, tmp_path / "copy")
    (copy / "report.html").unlink()
    assert (
        cli(
            "report",
            copy,
            "--title",
            odd.TITLE,
            "--identifiers",
            full.path.parent / "aliases.tsv",
            "--threads",
            1,
        ).returncode
        == 0
    )
    for file in full.steps["report"]["files"]:
        assert (copy / file).read_bytes() == (full.path / file).read_bytes(), file


def test_processes_start_early_and_end_with_the_report(tmp_path):
    genebraid.import_modules({"x": list("ABC"), "y": list("DEF")}, tmp_path)
    before = set(psutil.Process().children())
    with early_drawing(steps=9, threads=2):
        (early,) = set(psutil.Process().children()) - before
        assert genebraid.report(tmp_path).exists()
        assert not early.is_running()


def test_a_report_is_reused_until_a_step_changes(tmp_path, cli):
    table = pd.DataFrame({"gene": list("ABCDEF"), "module": list("xxxyyy")})
    genebraid.import_modules(table, tmp_path)
    genebraid.report(tmp_path)
    assert "up to date" in cli("report", tmp_path).stderr
    genebraid.import_modules(table.iloc[1:], tmp_path)
    assert not (tmp_path / "report.html").exists()
    assert not (tmp_path / "figures").exists()


def test_a_folder_without_results_is_refused(tmp_path, cli):
    done = cli("report", tmp_path)
    assert done.returncode == 2
    assert "no results here" in done.stderr
