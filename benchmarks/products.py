"""The network's yardstick: the float32 products of the upper triangle, and nothing else."""

import math

import numpy as np
from measure import seconds

import genebraid
from genebraid.methods.evidence.pool import Pool
from genebraid.methods.pgcna.build import network_genes
from genebraid.methods.pgcna.discovery import Views
from genebraid.methods.pgcna.recipes import Recipe
from genebraid.methods.pgcna.resampling import candidates
from genebraid.methods.pgcna.search import best_partners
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


def network_seconds(cohorts, keep_variant):
    """From damped ranks to each gene's best partners, as by default; and the number of genes."""
    recipe = Recipe(keep_variant=keep_variant)
    profiles = [Views.of(cohort, recipe).searched for cohort in cohorts]
    genes = network_genes(profiles, recipe.required_cohorts(len(cohorts)))
    with open_workers(None) as workers:
        how = candidates(recipe), recipe.prior, False, workers
        return seconds(lambda: best_partners(Pool(profiles, genes, None), *how), 1), len(genes)
