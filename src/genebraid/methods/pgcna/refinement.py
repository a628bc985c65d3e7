"""From communities to candidate modules: merge what is one, move genes, keep those that follow."""

from functools import partial

import numpy as np
from scipy import special

from genebraid.core.arrays import Flags, Floats, Integers
from genebraid.methods.evidence.chance import log_choices, surprise
from genebraid.methods.evidence.findings import RELATED
from genebraid.methods.evidence.pool import Members, Pool
from genebraid.methods.evidence.verdicts import Judge
from genebraid.methods.pgcna.resampling import Resampled, matches
from genebraid.runtime.parallel import in_threads, serial_blas, stop_if_abandoned

ROUNDS = 3
# A gene leaves the community that its edges chose only for a clearly better module.
MARGIN = 0.04
# Two modules are one if their scores, freed of noise, correlate so well.
SAME_PROGRAMME = 0.9
# Parts cut at random out of a large module match those of a half at a Jaccard index of about 0.3.
ISLAND_MATCH = 0.45
GENE_FDR = 0.05
# A gene is central with this share of the hubs' damped kME. One that is not may owe its kME to an
# axis that many modules share, so it stays only if it follows no other module nearly as well.
CORE = 0.35
CLEAR_LEAD = 0.1
_FEWEST_TO_FOLLOW = 3
_PAIRS_AT_ONCE = 2**16


def with_islands(labels: Integers, fine: Integers, resampled: Resampled, ranks: Pool) -> Integers:
    """`labels`, with each `fine` part set free that comes back in the halves and goes its own way.

    Modularity joins a small programme to whichever large one has a few edges to it.
    """
    cells = np.unique(labels.astype(np.int64) * len(labels) + fine, return_inverse=True)[1]
    part = _renumbered(np.where(labels >= 0, cells, -1))
    parts, wholes = Members.of(part), Members.of(labels)
    parent = np.zeros(parts.modules, int)
    parent[parts.module] = labels[parts.gene]
    inside = ranks.counts(parts)
    outside = ranks.counts(wholes)[:, parent] - inside
    between, within = np.zeros((2, parts.modules))
    each = zip(
        ranks.weights, ranks.scores(parts), ranks.scores(wholes), inside, outside, strict=True
    )
    for weight, own, whole, count, others in each:
        rest, vote = whole[parent] - own, weight * (count >= 2) * (others >= 2)
        between += vote * (own * rest).sum(axis=1) / (count * others).clip(1)
        one, other = (
            _coherence((own**2).sum(axis=1), count),
            _coherence((rest**2).sum(axis=1), others),
        )
        within += vote * np.sqrt(one.clip(0) * other.clip(0))
    steady = np.median(matches(parts, resampled.finest), axis=0) >= ISLAND_MATCH
    free = np.append(steady & (between < RELATED * within), False)
    return np.where(free[part], wholes.modules + part, labels)


def refined(labels: Integers, strength: Floats, ranks: Pool, searched: Pool) -> Members:
    """Each gene in the module that it follows best in the `searched` profiles."""
    weights = strength / _of_hubs(strength, labels).clip(1e-9)
    for _ in range(ROUNDS):
        members = Members.of(_merged(_renumbered(labels), ranks), weights)
        kme = searched.membership(members)
        labels, own = np.full(len(labels), -1), np.full(len(labels), -MARGIN)
        labels[members.gene], own[members.gene] = members.module, kme.own
        moves = kme.rival_kme > own + MARGIN
        labels = np.where(moves, kme.rival, labels)
        # Only central genes shape a score, so that a small module is not lost among followers.
        best = np.where(moves, kme.rival_kme, own)
        weights = (best - CORE / 2 * _of_hubs(best, labels)).clip(0.001) ** 2
    return Members.of(_merged(_renumbered(labels), ranks), weights)


def following(members: Members, judge: Judge, searched: Pool) -> Flags:
    """Whether each member has the evidence to stay."""
    true, specific = judge.pool.membership(members), searched.membership(members).own
    central = specific >= CORE * _of_hubs(specific, members.module)
    unrivalled = true.own >= true.rival_kme[members.gene] + CLEAR_LEAD
    fits = (true.own >= np.sqrt(judge.least_excess)) & (central | unrivalled)
    p = special.betainc(judge.pool.freedom[members.gene] / 2, 0.5, 1 - true.own.clip(0) ** 2) / 2
    # Benjamini-Hochberg within each module, which chose its genes from among all.
    order = np.lexsort((p, members.module))
    module, rank = members.module[order], np.empty(len(p), int)
    rank[order] = np.arange(1, len(p) + 1) - np.searchsorted(module, module)
    passes, last = p <= GENE_FDR * rank / len(judge.pool.genes), np.zeros(members.modules, int)
    np.maximum.at(last, members.module[passes], rank[passes])
    return np.asarray(fits & (rank <= last[members.module]))


def _renumbered(labels: Integers) -> Integers:
    """Labels from 0 without gaps, and -1 for the genes of smaller groups."""
    kept = np.bincount(labels[labels >= 0]) >= _FEWEST_TO_FOLLOW
    return np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)[labels]


def _of_hubs(values: Floats, labels: Integers) -> Floats:
    """For each gene, the third highest value in its module: the middle one of five hubs."""
    counts = np.bincount(labels + 1)
    third = counts.cumsum() - np.minimum(counts, 3)
    return np.asarray(values[np.lexsort((values, labels))[third[labels + 1]]])


def _coherence(squares: Floats, counts: Floats) -> Floats:
    """The mean correlation of so many genes, from the squared length of their sum."""
    return np.asarray((squares - counts) / np.maximum(counts * (counts - 1), 1))


def _merged(labels: Integers, ranks: Pool) -> Integers:
    """Join modules that are one programme, or that are less likely by chance as one than as two."""
    if (members := Members.of(labels)).modules < 2:
        return labels
    counts, sizes = ranks.counts(members), members.sizes.astype(float)
    home, alive = np.arange(members.modules), np.ones(members.modules, bool)
    likeness_of = partial(_likeness, counts=counts, sizes=sizes, ranks=ranks)
    with serial_blas():
        sums = np.array([own @ own.T for own in ranks.scores(members)], float)
    blocks = np.array_split(home, min(len(home), 1 + sums.size // _PAIRS_AT_ONCE))
    likeness = np.vstack(list(in_threads(partial(likeness_of, sums=sums), blocks, ranks.threads)))
    while likeness.flat[best := int(likeness.argmax())] > 0:
        stop_if_abandoned()
        one, other = sorted(divmod(best, len(home)))
        for table in (sums, sums.swapaxes(1, 2), counts, sizes[None]):
            table[:, one] += table[:, other]
            table[:, other] = 0
        home[home == other], alive[other] = one, False
        likeness[other] = likeness[:, other] = 0
        likeness[one] = likeness[:, one] = likeness_of(np.array([one]), sums)[0] * alive
    return _renumbered(np.append(home, -1)[labels])


def _likeness(some: Integers, sums: Floats, counts: Floats, sizes: Floats, ranks: Pool) -> Floats:
    """How much each module is the same programme as each of `some`; 0 unless they should join."""
    squares, counts = sums.diagonal(axis1=1, axis2=2)[:, None], counts[:, None]
    weights, cross = ranks.weights[:, None, None], sums[:, some]

    def own(values: Floats) -> Floats:
        return values[..., 0, some, None]

    def evidence(coherence: Floats, counts: Floats, sizes: Floats) -> Floats:
        each = surprise(coherence, counts, ranks.worth[:, None, None])
        among = np.maximum(len(ranks.genes), sizes.max(axis=1, keepdims=True))
        return np.asarray(each.sum(axis=0) - log_choices(sizes, among))

    within, votes = np.maximum(_coherence(squares, counts), 0), (counts >= 2) & (own(counts) >= 2)
    between = (weights * (votes * cross / np.maximum(counts * own(counts), 1))).sum(axis=0)
    # The correlation that the two scores would have, were their genes free of noise.
    most = (weights * (votes * np.sqrt(within * own(within)))).sum(axis=0)
    likeness = between / np.maximum(most, 1e-9)
    apart, both = np.maximum(evidence(within, counts, sizes[None]), 0), counts + own(counts)
    coherence = _coherence(squares + own(squares) + 2 * cross, both)
    together = evidence(coherence, both, sizes + own(sizes[None]))
    joined = (likeness >= SAME_PROGRAMME) | (together > apart + own(apart))
    joined[np.arange(len(some)), some] = False
    return np.asarray(np.maximum(likeness, 0) * joined)
