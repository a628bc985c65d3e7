import numpy as np
import pandas as pd
import pytest

import genebraid
from genebraid import InputError


@pytest.fixture(scope="module")
def small():
    return genebraid.simulate(genes=500, samples=(90, 70), modules=5)


@pytest.fixture(scope="module")
def found(small):
    return genebraid.modules(small.cohorts, runs=2)


def test_every_table_takes_the_new_names(found):
    new = genebraid.curate(found, merge="m1+M3", drop="M4", rename={"M3": "Cell cycle", "M2": "M1"})
    assert list(new)[:3] == ["Cell cycle", "M1", "M5"]
    assert set(new["Cell cycle"]) == {*found["M1"], *found["M3"]}
    assert new["M1"] == found["M2"]
    assert new.genes.equals(found.genes)
    summary, before = (own.summary.set_index("module") for own in (new, found))
    assert list(summary["found_as"][:2]) == ["M1, M3", "M2"]
    assert summary.at["M1", "coherence"] == before.at["M2", "coherence"]
    assert np.isnan(summary.at["Cell cycle", "coherence"])
    assert set(new.coherence["module"]) == set(new) - {"Cell cycle"}
    assert set(new.table["best_module"]) <= {*new, ""}
    assert new.rejected.iloc[-1]["genes"] == ", ".join(found["M4"])


def test_modules_with_correlated_scores_are_merged(small, found):
    one, two = found["M1"], found["M2"]
    halves = {"a": one[::2], "b": two, "c": one[1::2]}
    merged = genebraid.curate(halves, small.cohorts, merge_above=0.8)
    assert sorted(map(sorted, merged.values())) == sorted([sorted(one), sorted(two)])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Say what to do"),
        ({"merge": "M1+M99"}, "no module 'M99'"),
        ({"merge": "M1+M2", "drop": "M2"}, "both merged and dropped"),
        ({"rename": "M1=m2"}, "Two modules would be called"),
        ({"rename": "M1"}, "as in M3=Stroma"),
    ],
)
def test_mistakes_are_named(found, options, message):
    with pytest.raises(InputError, match=message):
        genebraid.curate(found, **options)


def test_in_a_folder_the_found_modules_are_kept_and_later_steps_still_inherit(small, tmp_path, cli):
    cohort = small.cohorts[0]
    chosen = pd.DataFrame({"sample": cohort.samples, "part": ["a"] * 80 + ["b"] * 10})
    found = genebraid.modules(cohort, tmp_path, runs=2, samples=chosen, where="part=a")
    assert (
        cli("curate", tmp_path, "--rename", "M1=<b>T/NK, 1</b>", "--merge", "M2+M3").returncode == 0
    )
    assert genebraid.load(tmp_path / "earlier/1").modules == found
    scores = genebraid.score(tmp_path, cohort)[cohort.name]
    assert (len(scores), scores.columns[0]) == (80, "<b>T/NK, 1</b>")
    assert genebraid.report(tmp_path, threads=1).exists()


def test_a_study_curates_what_it_finds_and_does_neither_twice(small, tmp_path, capsys):
    home = small.write(tmp_path)
    skipped = ["neighbourhoods", "survival", "traits", "stratify", "report"]
    study = f"cohorts = 'cohorts'\nskip = {skipped}\n"
    (home / "s.toml").write_text(study + "[modules]\nruns = 2\n[curate]\nrename = 'M1=Mine'")
    first = genebraid.run(home / "s.toml", home / "out")
    assert first.scores["sim1_rnaseq"].columns[0] == "Mine"
    assert genebraid.run(home / "s.toml", home / "out").steps == first.steps
    (home / "s.toml").write_text(study + "[modules]\nruns = 2")
    assert genebraid.run(home / "s.toml", home / "out").scores["sim1_rnaseq"].columns[0] == "M1"
    assert not (home / "out/found").exists()
    assert not (home / "out/earlier").exists()


@pytest.mark.parametrize("merge", ["CD8+ T+NK+", "nk+ + cd8+ t", [("CD8+ T", "NK+")]])
def test_names_with_a_plus_can_be_merged(merge):
    modules = {"CD8+ T": ["A", "B"], "NK+": ["C"], "CD8": ["D"]}
    merged = genebraid.curate(modules, merge=merge)
    assert sorted(map(sorted, merged.values())) == [["A", "B", "C"], ["D"]]
