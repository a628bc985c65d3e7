"""The parts of the evidence, each against a plain calculation."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from genebraid import Cohort
from genebraid.methods.evidence.chance import log_choices, log_fdr, surprise
from genebraid.methods.evidence.pool import Members, Pool
from genebraid.methods.evidence.verdicts import Judge
from genebraid.methods.pgcna import resampling
from genebraid.methods.pgcna.damping import damped, undamped_table
from genebraid.methods.pgcna.profiles import profiles_of
from genebraid.methods.pgcna.tiles import CORRELATION

GENES = pd.Index([f"G{n:03}" for n in range(60)])


def profiles(values, name="c", genes=GENES):
    samples = pd.Index([f"{name}{n:03}" for n in range(values.shape[1])])
    cohort = Cohort(name=name, values=values, genes=genes, samples=samples, scale="log")
    return profiles_of(cohort, "spearman", 1)


@pytest.fixture
def ranks():
    """Two cohorts, of which the second lacks every fifth gene."""
    random = np.random.default_rng(0)
    frames = [
        pd.DataFrame(random.normal(size=(60, n)) + random.normal(size=n), GENES) for n in (31, 48)
    ]
    return [frames[0].rank(axis=1), frames[1].drop(GENES[::5]).rank(axis=1)]


def pool_of(ranks):
    return Pool(
        [profiles(own.to_numpy(), "ab"[n], own.index) for n, own in enumerate(ranks)], GENES, 1
    )


def test_kme_is_the_correlation_with_the_other_genes_over_cohorts(ranks):
    labels = np.repeat([0, 1, -1], 20)
    found = pool_of(ranks).membership(Members.of(labels))

    def kme(gene, module):
        has = [own for own in ranks if gene in own.index]
        others = GENES[labels == module].drop(gene, errors="ignore")
        each = [own.loc[gene].corr(own.reindex(others).mean()) for own in has]
        return np.average(each, weights=[own.shape[1] ** 0.5 for own in has])

    np.testing.assert_allclose(
        found.own, [kme(g, m) for g, m in zip(GENES[:40], labels, strict=False)], atol=1e-5
    )
    both = np.array([[kme(gene, module) for module in (0, 1)] for gene in GENES[40:]])
    np.testing.assert_allclose(found.rival_kme[40:], both.max(axis=1), atol=1e-5)
    assert list(found.rival) == [1] * 20 + [0] * 20 + list(both.argmax(axis=1))


def test_correlations_in_halves_are_those_of_the_halves(ranks):
    partners = (np.arange(60)[:, None] + [1, 7]) % 60
    found = resampling.scores_in_halves(pool_of(ranks), partners, prior=0, seed=3)
    for half in (0, 13):
        each = []
        for own in ranks:
            order, starts, flags = resampling._halves(own.shape[1], 3)
            chosen = order[np.repeat(flags[:, half], np.diff(starts)) > 0]
            r = own.iloc[:, chosen].reindex(GENES).T.corr().to_numpy()
            each.append(np.take_along_axis(r, partners, axis=1))
        expected = np.ma.average(np.ma.masked_invalid(each), axis=0, weights=np.sqrt([31, 48]))
        np.testing.assert_allclose(found(half), expected, atol=2e-4)


def test_damping_takes_large_singular_values_halfway_to_the_median(ranks):
    unit = stats.zscore(ranks[0].to_numpy(), axis=1)
    u, s, v = np.linalg.svd(unit, full_matrices=False)
    median = np.median(s[:-1] ** 2) ** 0.5  # centring leaves the last one empty
    expected = np.corrcoef(u * np.minimum(s, np.sqrt(s * median)) @ v)
    np.testing.assert_allclose(np.corrcoef(damped(profiles(unit)).values), expected, atol=1e-3)


@pytest.mark.parametrize("zeros", [0, 0.8])
@pytest.mark.parametrize(("samples", "size"), [(6, 5), (8, 20), (40, 5), (40, 100)])
def test_the_p_of_a_set_of_shuffled_genes_is_never_too_small(samples, size, zeros):
    sets, random = 100_000 // size, np.random.default_rng(0)
    one = np.arange(samples).clip(int(zeros * samples))
    values = random.permuted(np.tile(one, (sets * size, 1)), axis=1)
    genes = pd.Index([f"{n:06}" for n in range(len(values))])
    judge = Judge(Pool([profiles(values, genes=genes)], genes, 1))
    p = np.exp(-judge._surprises(Members.of(np.arange(len(genes)) // size))[0])
    for level in (0.05, 0.005):
        assert (p <= level).mean() <= level


def test_a_module_must_beat_the_best_set_that_could_be_picked():
    # Five genes at r = 0.3 in 60 samples are significant, unless they are the best of a genome.
    own = surprise(np.array([0.3, 0.6]), np.array(5), np.array(60))
    assert own[0] > -np.log(1e-6)
    assert list(log_choices(np.array(5), 10_000) - own < np.log(0.01)) == [False, True]


def test_the_fdr_is_benjamini_and_hochbergs():
    p = np.random.default_rng(0).uniform(size=30) ** 4
    np.testing.assert_allclose(np.exp(log_fdr(np.log(30 * p))), stats.false_discovery_control(p))


def test_a_match_is_a_communitys_hubs_or_the_communities_inside_the_module():
    random = np.random.default_rng(0)
    labels = random.integers(-1, [[[4]], [[25]]], (2, 3, 80)).astype(np.int32)
    hubs = random.permuted(np.tile(np.arange(80, dtype=np.int32), (2, 3, 1)), axis=2)
    own = np.where(labels[1, 0] < 12, labels[1, 0] // 3, random.integers(-1, 7, 80))

    def best(module, labels, hubs):
        parts = [[gene for gene in hubs if labels[gene] == label] for label in range(25)]
        inside = [gene for part in parts if 2 * len(module & {*part}) > len(part) for gene in part]
        sets = [{*inside}, *({*part[: 2 * len(module)]} for part in parts)]
        return max(len(module & other) / len(module | other) for other in sets)

    expected = [
        [
            max(best({*np.flatnonzero(own == m)}, labels[n, half], hubs[n, half]) for n in (0, 1))
            for m in range(7)
        ]
        for half in range(3)
    ]
    found = resampling.matches(Members.of(own), resampling.Resampled(labels, hubs))
    np.testing.assert_allclose(found, expected)


def test_a_damped_network_reports_the_true_correlations(ranks):
    partners = np.int32((np.arange(60)[:, None] + [1, 7]) % 60)
    partners[3, 1] = -1
    table = undamped_table(pool_of(ranks), partners, prior=0)
    each = [np.take_along_axis(r.reindex(GENES).T.corr().to_numpy(), partners, 1) for r in ranks]
    expected = np.nanmedian(each, axis=0) * (partners >= 0)
    np.testing.assert_allclose(table[:, :, CORRELATION], expected, atol=1e-6)
