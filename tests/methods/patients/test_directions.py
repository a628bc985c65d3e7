import numpy as np
import pandas as pd
import pytest
from patient_data import cohort_from, maf_from, modules_from, planted

import genebraid
from genebraid.methods.patients.directions import first_component


def unsigned(name="a", seed=0, samples=100):
    """Half of M1's genes fall as it rises. The modules come without signs, and with them."""
    frame, modules, activity = planted(samples, size=20, background=400, seed=seed, prefix=name)
    signs = pd.Series(1.0, frame.index)
    signs[modules["M1"][1::2]] = -1
    random = np.random.default_rng(seed + 50)
    clinical = pd.DataFrame(
        {"time": random.exponential(np.exp(-activity["M1"])), "event": 1.0, "dose": activity["M1"]}
    )
    cohort = cohort_from(frame.where(signs > 0, 18 - frame, axis=0), clinical, name)
    lists = {module: modules[module] for module in modules.names}
    signed = {module: dict(signs[genes]) for module, genes in lists.items()}
    return cohort, modules_from(lists, frame.index), modules_from(signed, frame.index)


def test_every_step_gives_what_the_true_signs_give():
    cohort, *both = unsigned()
    maf = maf_from((cohort.clinical[["dose"]] > 0).set_axis(["TP53"], axis=1))
    steps = [
        lambda own: genebraid.score(own, cohort)["a"],
        lambda own: genebraid.score(own, cohort).cohorts["a"].eigengenes,
        lambda own: genebraid.survival(own, cohort, restarts=2, random_sets=0).modules,
        lambda own: genebraid.traits(own, cohort).table,
        lambda own: genebraid.mutations(own, cohort, maf=maf).table,
        lambda own: genebraid.stratify(own, cohort, groups=2)["a"].table,
    ]
    for step in steps:
        pd.testing.assert_frame_equal(*map(step, both))
    table = genebraid.preserve(both[0], cohort, permutations=100)["a"].table
    assert set(table["preservation"]) == {"strong"}


def test_cohorts_that_disagree_on_which_half_is_up_do_not_cancel(capsys):
    (first, modules, _), second = unsigned(), unsigned("b", 1)[0]
    second = second.with_genes(second.genes.difference(modules["M1"][:8:2]))
    assert genebraid.score(modules, second)["b"]["M1"].corr(second.clinical["dose"]) < -0.9
    assert genebraid.traits(modules, [first, second]).table["rho"][0] > 0.9
    assert "b: turned M1 round" in capsys.readouterr().err
    pooled = genebraid.survival(modules, [first, second], restarts=2, random_sets=0).modules
    assert pooled["hr_low"][0] > 2


def test_signatures_signed_modules_and_noise_keep_their_signs():
    cohort, modules, _ = unsigned()
    genes = cohort.genes
    for sets in (
        {"one": genes[:30], "overlapping": genes[10:40]},
        {"signed": dict(zip(genes[:20], [-1, *[1] * 19], strict=True))},
        {"noise": genes[100:300], "few": genes[300:305], "alike": modules["M2"]},
    ):
        given = modules_from(sets)
        used = genebraid.score(given, cohort).cohorts["a"].genes
        assert (used["weight"] < 0).sum() == (given.members["weight"] < 0).sum()


def test_learnt_signs_do_not_make_a_broken_module_look_preserved():
    cohort, modules, _ = unsigned(samples=25)
    frame = cohort.to_frame().copy()
    frame.iloc[20:80] = np.random.default_rng(0).permuted(frame.iloc[20:80], axis=1)
    result = genebraid.preserve(modules, cohort_from(frame), permutations=200)["cohort"]
    assert (result.table["preservation"] == "none").tolist() == [False, True, True, True]


@pytest.mark.realdata
def test_unsigned_liver_modules_are_preserved_in_males(shared):
    liver = shared / "data/studies/liver"
    male = pd.read_csv(liver / "LiverMale3600.csv.gz", index_col=0).filter(like="F2_")
    modules = genebraid.import_modules(liver / "female_wgcna_modules.csv")
    (result,) = genebraid.preserve(modules, male, permutations=100).values()
    z = result.table.set_index("module")["z"]
    assert z[["blue", "turquoise", "brown"]].min() > 20
    assert z["lightgreen"] < 10


def test_neighbourhoods_join_genes_that_mirror_each_other():
    cohort, *both = unsigned()
    learnt, given = (
        genebraid.neighbourhoods(own, cohort, module="M1", prune=False, runs=5) for own in both
    )
    pd.testing.assert_frame_equal(learnt.table, given.table)
    assert (learnt.modules.edges["correlation"] < 0).any()
    scores = genebraid.score(learnt.modules, cohort)["a"]
    assert scores.corrwith(cohort.clinical["dose"]).min() > 0.8


def test_signs_can_be_kept_or_fixed_from_one_cohort(tmp_path):
    cohort, modules, signed = unsigned()
    genebraid.import_modules(modules.table, tmp_path / "kept", keep_signs=True)
    assert (genebraid.score(tmp_path / "kept", cohort).cohorts["a"].genes["weight"] > 0).all()
    fixed = genebraid.import_modules(genebraid.score(modules, cohort).cohorts["a"].kme)
    falling = (set(own.members.query("weight < 0")["gene"]) for own in (fixed, signed))
    assert next(falling) == next(falling)


@pytest.mark.parametrize("shape", [(1, 5), (30, 90), (90, 30), (170, 200)])
def test_the_first_component_is_that_of_the_svd_even_in_noise(shape):
    genes = np.random.default_rng(0).normal(size=shape)
    (value, vector), (_, values, vectors) = first_component(genes), np.linalg.svd(genes)
    assert value == pytest.approx(values[0], rel=1e-12)
    np.testing.assert_allclose(vector * np.sign(vector @ vectors[0]), vectors[0], atol=1e-10)


def test_of_equal_components_any_is_first():
    value, vector = first_component(np.eye(3, 5))
    assert (value, np.linalg.norm(vector[:3])) == pytest.approx((1, 1))
