import json

import numpy as np
import pandas as pd
import pytest

import genebraid
from genebraid.methods.pgcna import memory


def tables(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.tsv")}


@pytest.fixture(scope="module")
def small():
    return genebraid.simulate(3, genes=600, samples=(50, 40, 30), modules=5)


@pytest.fixture
def files(small, tmp_path):
    return sorted((small.write(tmp_path / "study") / "cohorts").glob("*.tsv.gz"))


def test_planted_modules_come_back(study, study_modules):
    truth = study.truth.set_index("gene").loc[study_modules.genes, "module"]
    planted = truth[truth != ""]
    found = study_modules.members.set_index("gene")["module"].reindex(planted.index)
    overlap = pd.crosstab(planted, found)
    assert overlap.idxmax(axis=1).is_unique
    assert (overlap.max(axis=1) / planted.value_counts()).min() > 0.95


def test_the_command_writes_what_the_function_returns(cli, files, tmp_path):
    assert cli("modules", *files, "-o", tmp_path / "out", "--runs", 5).returncode == 0
    expected, loaded = genebraid.modules(files, runs=5), genebraid.load(tmp_path / "out")
    for name in ("table", "summary", "edges", "runs", "gene_statistics"):
        pd.testing.assert_frame_equal(getattr(loaded.modules, name), getattr(expected, name))
    assert list(loaded.modules.table)[:3] == ["gene", "module", "weight"]
    assert list(loaded.network.edges)[:4] == ["source", "target", "correlation", "cohorts"]
    assert loaded.modules.summary["size"].is_monotonic_decreasing
    assert list(expected.names) == [f"M{n + 1}" for n in range(len(expected.names))]


def test_a_genes_weight_is_its_connectivity_inside_its_module(study_modules):
    gene, module, weight = study_modules.table.iloc[7][["gene", "module", "weight"]]
    edges, members = study_modules.edges, study_modules[module]
    inside = edges[edges["source"].isin(members) & edges["target"].isin(members)]
    own = inside[(inside["source"] == gene) | (inside["target"] == gene)]
    assert weight == pytest.approx(own["correlation"].sum())


@pytest.mark.parametrize("recipe", ["default", "paper"])
def test_tables_ignore_threads_and_the_order_of_files_rows_and_columns(small, tmp_path, recipe):
    frames = {cohort.name: cohort.to_frame() for cohort in small.cohorts}
    rates = 2 ** (frames.pop("sim1_rnaseq") - 3) * np.linspace(1, 8, 50)
    frames["counts"] = rates.apply(np.random.default_rng(0).poisson)
    for name, threads in (("plain", 1), ("shuffled", 3)):
        (tmp_path / name).mkdir()
        for cohort, frame in frames.items():
            if name == "shuffled":
                frame = frame.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)
            frame.to_csv(tmp_path / name / f"{cohort}.tsv", sep="\t")
        paths = sorted((tmp_path / name).iterdir(), reverse=name == "shuffled")
        genebraid.modules(paths, tmp_path / f"{name}.out", recipe=recipe, runs=20, threads=threads)
    assert tables(tmp_path / "plain.out") == tables(tmp_path / "shuffled.out")


def test_a_recipe_is_a_set_of_options_and_those_given_by_hand_win(files, tmp_path):
    genebraid.modules(files, tmp_path / "out", recipe="paper", runs=7)
    options = json.loads((tmp_path / "out/manifest.json").read_text())["steps"]["modules"][
        "options"
    ]
    chosen = [options[name] for name in ("normalize", "edge_rule", "algorithm", "runs")]
    assert chosen == ["quantile", "highest", "louvain", 7]
    edges = genebraid.load(tmp_path / "out").network.edges
    assert list(edges["weight"]) == list(edges["correlation"])


def test_gene_sets_choose_the_run_by_sces(small):
    runs = genebraid.modules(small.cohorts, gene_sets=small.gene_sets, resolution=4, runs=20).runs
    assert runs["sces"].nunique() > 1
    assert runs.loc[runs["chosen"], "sces"].item() == runs["sces"].max()


@pytest.mark.parametrize("recipe", ["default", "paper"])
@pytest.mark.parametrize("depths", [np.repeat([1, 10], 150), np.geomspace(1, 10, 300)])
def test_independent_sparse_genes_do_not_correlate_through_depth(recipe, depths):
    random = np.random.default_rng(0)
    rates = np.concatenate([random.uniform(0.03, 0.5, 300), random.uniform(50, 500, 300)])
    counts = pd.DataFrame(random.poisson(np.outer(rates, depths))).rename(index="G{:03}".format)
    counts = counts.rename(columns="S{}".format)
    found = genebraid.modules(counts, recipe=recipe, keep_variant=1, keep_weak=True, runs=1)
    # Among 600 independent genes in 300 samples, chance gives best partners of about 0.16.
    sparse = found.edges[found.edges["target"] < "G300"]
    assert sparse["correlation"].mean() < 0.175
    # Even at equal depths, one draw in six has a pair of the rarest genes above 0.3.
    assert (sparse["correlation"] > 0.3).sum() <= 1


def test_cohorts_that_do_not_fit_go_through_a_scratch_file(files, tmp_path, monkeypatch):
    genebraid.modules(files, tmp_path / "free", runs=3)
    plan = memory.MemoryPlan(readers=1, in_memory=[True, False, False], spare_bytes=0)
    monkeypatch.setattr(memory.MemoryPlan, "make", lambda *_: plan)
    genebraid.modules(files, tmp_path / "tight", runs=3)
    assert tables(tmp_path / "free") == tables(tmp_path / "tight")


def test_the_plan_keeps_to_the_limit_and_spills_the_rest():
    plan = memory.MemoryPlan.make([(20_000, 300)] * 100, 2, threads=2, limit=10**9)
    held = sum(plan.in_memory) * 20_000 * 300 * 2
    assert 0 < sum(plan.in_memory) < 100
    assert memory.PROCESS_BYTES + held + plan.spare_bytes < 10**9
    assert all(memory.MemoryPlan.make([(20_000, 300)] * 100, 2, 2, limit=10**10).in_memory)


def test_many_features_under_a_memory_limit_take_fewer_threads():
    tight, free = (memory.MemoryPlan.make([(180_000, 200)], 4, 16, n * 10**9) for n in (1, 10))
    assert 1 <= tight.resamplers < free.resamplers == 16


def write(path, genes, samples):
    values = np.random.default_rng(0).normal(7, 1, (len(genes), samples)).round(2)
    pd.DataFrame(values, genes, [f"S{n}" for n in range(samples)]).to_csv(path, sep="\t")


@pytest.mark.parametrize(
    ("make", "options", "expected"),
    [
        (lambda path, _: path.write_bytes(b""), [], ["bad.tsv.gz", "empty"]),
        (lambda path, good: path.write_bytes(good[:9000]), [], ["bad.tsv.gz", "cut off"]),
        (lambda path, _: write(path, ["G001", "G002", "G003"], 3), [], ["bad", "3 samples"]),
        (lambda path, _: write(path, ["x", "y", "z"], 9), [], ["bad", "no genes in common"]),
        (None, ["--memory", "100MB"], ["needs about", "0.10 GB"]),
        (None, ["--memory", "4"], ["--memory", "unit"]),
        (None, ["--min-cohorts", "9"], ["from 1 to 3"]),
        (None, ["--keep-variant", "80"], ["--keep-variant"]),
        (None, ["--runs", "0"], ["--runs"]),
        (None, ["--rotate"], ["hogsvd"]),
    ],
)
def test_bad_input_exits_2_and_leaves_earlier_results(
    cli, files, tmp_path, make, options, expected
):
    out = tmp_path / "out"
    genebraid.modules(files, out, runs=2)
    before = tables(out)
    if make is not None:
        make(tmp_path / "bad.tsv.gz", files[0].read_bytes())
        files = [*files, tmp_path / "bad.tsv.gz"]
    done = cli("modules", *files, "-o", out, *options)
    assert done.returncode == 2
    assert all(words in done.stderr for words in expected), done.stderr
    assert tables(out) == before


@pytest.mark.realdata
def test_the_papers_breast_programmes_each_have_a_module(breast_modules):
    module = breast_modules.table.set_index("gene")["module"]
    programmes = [
        ["MKI67", "TOP2A", "CCNB1"],
        ["ESR1", "GATA3"],
        ["ERBB2", "GRB7", "STARD3"],
        ["KRT5", "KRT17"],
        ["COL1A1", "COL3A1", "POSTN"],
        ["CD2", "CD3D"],
        ["IFIT1", "ISG15", "MX1"],
    ]
    homes = [set(module[genes]) for genes in programmes]
    assert all(len(home) == 1 for home in homes)
    assert len(set.union(*homes)) == len(programmes)
