"""Cox fits, NMF groups and the whole `survival` command, beside R and scikit-learn.

--tiny only checks that this runs.
"""

import shutil
import sys
import tempfile
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from measure import GENEBRAID, arguments, process, row, seconds, versus
from sklearn.decomposition import NMF

import genebraid
from genebraid.methods.patients.groups import find_groups
from genebraid.runtime.parallel import serial_blas
from genebraid.stats.cox import CoxModel
from genebraid.stats.nmf import Nmf
from genebraid.stats.risk_sets import RiskSets

PEER = ["Rscript", Path(__file__).parent / "peers/survival.R"]
TINY = "--tiny" in sys.argv
PEER_GENES = 20 if TINY else 1000


def read(expression, covariates=()):
    """The expression of the patients that have all the columns, and their clinical table."""
    path = expression.with_name(expression.name.split(".")[0] + ".clinical.tsv")
    clinical = pd.read_csv(path, sep="\t", index_col=0)[["time", "event", *covariates]].dropna()
    genes = pd.read_csv(expression, sep="\t", index_col=0, nrows=100 if TINY else None)
    return genes[clinical.index].astype(np.float32), clinical


def cox(expression, covariates, peers, scratch):
    genes, clinical = read(expression, covariates)
    values, design = np.ascontiguousarray(genes), pd.get_dummies(clinical, drop_first=True)
    time, event = clinical["time"].to_numpy(), clinical["event"].to_numpy()

    def fit():
        return CoxModel(RiskSets.of(time, event), design.iloc[:, 2:].to_numpy(float)).fit(values)

    ours, fits = seconds(fit), fit()
    files = [scratch / name for name in ("genes.tsv", "clinical.tsv", "fits.tsv")]
    genes.sample(PEER_GENES, random_state=0).to_csv(files[0], sep="\t")
    clinical.to_csv(files[1], sep="\t")
    work = f"Cox, {expression.name}, {len(genes):,} genes, {' + '.join(['gene', *covariates])}"
    for peer, target in peers.items():
        terms = ["+".join(covariates)] if covariates else []
        taken = float(process(*PEER, peer, *files, *terms).output) * len(genes) / PEER_GENES
        versus(work, ours, f"R {peer} loop, scaled from {PEER_GENES:,} genes", taken, target)
    theirs = pd.read_csv(files[2], sep="\t", index_col=0)
    found = np.column_stack([fits.log_hr, fits.se])[genes.index.get_indexer(theirs.index)]
    row(work, "", "largest difference from R", f"{np.nanmax(abs(found - theirs)):.1g}", "1e-6")


def module(expression, size):
    """Z-scores of the genes closest to the most variable one."""
    genes = read(expression)[0]
    closest = genes.corrwith(genes.loc[genes.std(axis=1).idxmax()], axis=1).nlargest(size)
    return genes.loc[closest.index].T.apply(lambda gene: (gene - gene.mean()) / gene.std()).T


def factorise(z, rank, restarts=20):
    """CPU time; scikit-learn gets the loosest tolerance at which it fits as well, within 1e-4."""
    matrix = np.vstack([z, -z]).clip(0, 3)

    def ours():
        basis, mixture = Nmf(matrix, [rank], restarts, np.random.default_rng(0)).fit(rank)
        return np.linalg.norm(matrix - basis.T @ mixture)

    def theirs(tolerance):
        peers = (
            NMF(rank, init="random", tol=tolerance, max_iter=10**4, random_state=seed)
            for seed in range(restarts)
        )
        return min(peer.fit(matrix).reconstruction_err_ for peer in peers)

    def timed(function, *given):
        start = process_time()
        return function(*given), process_time() - start

    with serial_blas():
        ours()  # compiles
        error, taken = timed(ours)
        for tolerance in (1e-1, 3e-2, 1e-2, 3e-3, 1e-3, 1e-4, 1e-5):
            peer_error, peer_taken = timed(theirs, tolerance)
            if peer_error < error * (1 + 1e-4):
                break
    work = f"NMF, {len(matrix)} x {z.shape[1]:,}, rank {rank}, {restarts} restarts, CPU time"
    peer = f"scikit-learn, tol {tolerance:g}, {peer_error / error:.5f} of our error"
    versus(work, taken, peer, peer_taken, "1x")


def groups(z, restarts, scratch):
    values = z.to_numpy()
    with serial_blas():
        ours = seconds(
            lambda: find_groups(values, values.sum(axis=0), restarts, np.random.default_rng(0))
        )
    pd.concat([z, -z], ignore_index=True).clip(0, 3).to_csv(scratch / "nmf.tsv", sep="\t")
    taken = float(process(*PEER, "nmf", scratch / "nmf.tsv", restarts).output)
    work = f"NMF groups, {len(z)} x {z.shape[1]:,}, ranks 2 to 5, {restarts} restarts, one core"
    versus(work, ours, "R NMF", taken, "5x")


def command(name, cohorts, clinical, modules, target, scratch):
    tables = [word for table in clinical for word in ("--clinical", table)]
    ours = seconds(
        lambda: genebraid.survival(modules, cohorts, clinical=clinical), 1 if TINY else 2
    )
    out = shutil.copytree(scratch / "modules", scratch / name)
    cost = process(*GENEBRAID, "survival", out, *cohorts, *tables)
    work = f"{name}, {len(modules.names)} modules"
    row(f"`genebraid.survival`, {work}", f"{ours:.3g} s")
    row(f"`survival`, {work}", f"{cost.seconds:.3g} s, {cost.gigabytes:.2f} GB", target=target)


def main():
    data = arguments(__doc__).data
    breast = sorted((data / "cohorts/breast").glob("*.tsv.gz"))[-1 if TINY else 0 :]
    tables = sorted((data / "cohorts/breast").glob("*.clinical.tsv"))
    small, large = data / "cohorts/breast/GSE1992_UNC.tsv.gz", data / "tcga/BRCA.expr.tsv.gz"
    with tempfile.TemporaryDirectory() as name, genebraid.quiet():
        scratch = Path(name)
        cox(large, [], {"coxph.fit": "2x", "coxph": "100x"}, scratch)
        cox(large, ["age", "pam50"], {"coxph": "60x"}, scratch)
        cox(small, [], {"coxph.fit": "2x", "coxph": "50x"}, scratch)
        groups(module(small, 25), 2 if TINY else 20, scratch)
        for z in [module(small, 25), *([] if TINY else [module(large, 25), module(large, 300)])]:
            for rank in (2, 5):
                factorise(z, rank)
        modules = genebraid.modules(breast, out=scratch / "modules", runs=10)
        command("breast cohorts", breast, tables, modules, "20 s", scratch)
        if not TINY:
            groups(module(data / "cohorts/breast/GSE96058_SCANB.tsv.gz", 100), 3, scratch)
            command("TCGA BRCA", [large], [data / "tcga/BRCA.clinical.tsv"], modules, "", scratch)


if __name__ == "__main__":
    main()
