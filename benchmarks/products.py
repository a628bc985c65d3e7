"""The network's yardstick: the float32 products of the upper triangle, and nothing else."""

import math

import numpy as np
from measure import seconds

import genebraid
from genebraid.methods.pgcna.build import build_network
from genebraid.methods.pgcna.profiles import profiles_of
from genebraid.methods.pgcna.recipes import Recipe
from genebraid.runtime.parallel import in_threads
from genebraid.runtime.workers import open_workers


def bare_products(genes, samples, tile=1024):
    """Seconds on all cores, in tiles large enough for BLAS's best speed."""
    blocks = [np.random.default_rng(0).random((tile, count), np.float32) for count in samples]
    others = [block.copy() for block in blocks]
    tiles = genes**2 / 2 / tile**2

    def multiply(_):
        out = np.empty((tile, tile), np.float32)
        for block, other in zip(blocks, others, strict=True):
            np.matmul(block, other.T, out=out)

    whole = math.ceil(tiles)
    return seconds(lambda: list(in_threads(multiply, range(whole), None)), 1) * tiles / whole


def paper_sized_study(equal):
    """26 cohorts and 7,464 samples, with about 17,805 genes in the network."""
    if equal:
        return genebraid.simulate(
            1, genes=17_805, samples=[287] * 25 + [289], modules=40, coverage=1
        )
    sizes = np.geomspace(60, 1000, 26)
    sizes = (sizes * 7464 / sizes.sum()).astype(int)
    sizes[-1] += 7464 - sizes.sum()
    samples = np.random.default_rng(0).permutation(sizes).tolist()
    return genebraid.simulate(2, genes=21_500, samples=samples, modules=40)


def network_seconds(cohorts, keep_variant, scheduler=None):
    """From ranks to edges, and the number of genes."""
    profiles = [profiles_of(cohort, "spearman", keep_variant, "measured") for cohort in cohorts]
    found = []
    with open_workers(None, scheduler) as workers:
        needed = math.ceil(len(cohorts) / 3)
        took = seconds(
            lambda: found.append(build_network(profiles, workers, Recipe(min_cohorts=needed))), 1
        )
    return took, len(found[0].genes)
