import json

import pandas as pd
import pytest

import genebraid
from genebraid import InputError

QUICK = "skip = ['neighbourhoods', 'survival', 'traits', 'stratify', 'report']\n"
COHORTS = "cohorts = 'cohorts/*.tsv.gz'\n"


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    simulation = genebraid.simulate(genes=400, samples=(70, 50, 40), modules=4)
    return simulation.write(tmp_path_factory.mktemp("inputs"))


@pytest.fixture
def run(inputs, tmp_path):
    def run(text, **options):
        (inputs / "study.toml").write_text(text)
        return genebraid.run(inputs / "study.toml", tmp_path / "out", **options)

    return run


def test_cohorts_and_files_give_every_step_that_they_allow(inputs, tmp_path, cli, monkeypatch):
    from genebraid.io import formats

    parsed, read = [], formats._read
    monkeypatch.setattr(formats, "_read", lambda source: parsed.append(source.item) or read(source))
    cohorts, out = sorted(inputs.glob("cohorts/*.tsv.gz")), tmp_path / "out"
    clinical = [word for f in inputs.glob("cohorts/*.clinical.tsv") for word in ("--clinical", f)]
    files = "--gene-sets", inputs / "gene_sets.gmt", "--maf", inputs / "mutations.maf", *clinical
    done = cli("run", *cohorts, "-o", out, *files)
    assert done.returncode == 0, done.stderr
    assert sorted(parsed) == cohorts
    for file in (
        "enrichment.tsv",
        "survival/modules.tsv",
        "neighbourhoods/enrichment.tsv",
        "report.html",
    ):
        assert (out / file).exists()
    assert [key for key in genebraid.load(out).steps if "mutations" in key] == [
        "mutations/sim1_rnaseq"
    ]


def test_a_study_gives_what_the_commands_give(run, inputs):
    result = run(
        COHORTS
        + QUICK
        + "gene_sets = 'gene_sets.gmt'\nseed = 3\n[modules]\nruns = 4\ngene_sets = []",
        seed=5,
    )
    alone = genebraid.modules(sorted(inputs.glob("cohorts/*.tsv.gz")), runs=4, seed=5)
    pd.testing.assert_frame_equal(result.modules.table, alone.table)


def test_steps_side_by_side_give_the_tables_of_single_commands(run, inputs, tmp_path):
    files = {"gene_sets": "gene_sets.gmt", "network": "interactions.tsv", "maf": "mutations.maf"}
    files["cohorts"], alone = "cohorts", tmp_path / "alone"
    run("".join(f"{key} = '{file}'\n" for key, file in files.items()), threads=4)
    sets, network, maf, cohorts = (inputs / file for file in files.values())
    genebraid.modules(cohorts, alone, gene_sets=sets, threads=1)
    genebraid.neighbourhoods(alone, threads=1)
    genebraid.interactions(alone, network=network, threads=1)
    for folder in (alone, alone / "neighbourhoods", alone / "interactions"):
        genebraid.enrich(folder, sets, threads=1)
    for step in (genebraid.score, genebraid.survival, genebraid.traits, genebraid.stratify):
        step(alone, cohorts, threads=1)
    genebraid.mutations(
        alone,
        cohorts / "sim1_rnaseq.tsv.gz",
        maf=maf,
        clinical=cohorts / "sim1_rnaseq.clinical.tsv",
    )

    def tables(folder):
        return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.tsv")}

    assert tables(tmp_path / "out") == tables(alone)


def test_an_edited_study_redoes_and_retires_only_what_it_must(run, inputs, tmp_path):
    out, modules = tmp_path / "out", "[modules]\nruns = 2\n"
    sets = "[enrich]\ngene_sets = 'gene_sets.gmt'\n[interactions]\nnetwork = 'interactions.tsv'\n"
    run(COHORTS + QUICK + modules + sets)
    genebraid.stratify(out, inputs / "cohorts/sim1_rnaseq.tsv.gz")
    written = (out / "modules.tsv").stat().st_mtime_ns
    assert (out / "interactions/enrichment.tsv").exists()

    run(COHORTS + QUICK + modules + sets + "then = []")
    assert (out / "interactions/modules.tsv").exists()
    assert not (out / "interactions/enrichment.tsv").exists()

    result = run(COHORTS + QUICK + modules + "[score]\ncohorts = 'cohorts/sim[12]*.tsv.gz'")
    assert set(result.steps) == {
        "modules", "score/sim1_rnaseq", "score/sim2_array", "module_correlation",
        "stratify/sim1_rnaseq",
    }  # fmt: skip
    assert not (out / "interactions").exists()
    assert (out / "modules.tsv").stat().st_mtime_ns == written


def test_a_step_with_nothing_to_do_is_skipped_unless_asked_for(run, capsys):
    study = COHORTS + QUICK.replace("'survival', ", "") + "[modules]\nruns = 2\n[survival]\n"
    assert "survival" not in run(study).steps
    assert "Skipped" in capsys.readouterr().err
    with pytest.raises(InputError, match="--clinical"):
        run(study + "covariate = 'age'")


def test_a_file_that_fits_no_cohort_is_an_error(run):
    with pytest.raises(InputError, match="No step could use --maf"):
        run("cohorts = 'cohorts/sim[23]*.tsv.gz'\nmaf = 'mutations.maf'\n" + QUICK)


def test_noise_ends_in_a_report_of_no_modules(tmp_path):
    noise = genebraid.simulate_cancers(cancers=2)
    outside = (noise.truth["module"] == "").to_numpy()
    cohorts = {
        name: genebraid.read_cohort(c.filter(regex="T$")) for name, c in noise.counts.items()
    }
    cohorts = {name: own.with_genes(own.genes[outside]) for name, own in cohorts.items()}
    cohorts = {name: own.to_frame() - own.to_frame().mean() for name, own in cohorts.items()}
    result = genebraid.run(cohorts, tmp_path, method="hogsvd", clinical=noise.clinical)
    assert set(result.steps) == {"modules", "report"}


def test_the_demo_runs_both_workflows_and_says_it_is_simulated(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = cli("demo")
    assert done.returncode == 0, done.stderr
    assert "SIMULATED" in done.stderr
    assert "Skipped" not in done.stderr
    out = tmp_path / "genebraid-demo"
    for folder in (out, out / "pancancer"):
        assert "simulated data" in (folder / "report.html").read_text()
    steps = json.loads((out / "pancancer/manifest.json").read_text())["steps"]
    assert steps["modules"]["parents"] == ["de"]
    hazards = pd.read_csv(out / "pancancer/survival/modules.tsv", sep="\t").query("fdr < 0.001")
    assert sorted(hazards["hr"] > 1) == [False, True]
    assert (out / "pancancer/interactions/survival/modules.tsv").exists()


def test_the_demo_never_replaces_real_results(inputs, tmp_path):
    genebraid.modules(inputs / "cohorts/sim1_rnaseq.tsv.gz", tmp_path, runs=1)
    with pytest.raises(InputError, match="results of your own"):
        genebraid.demo(tmp_path)
