"""Each gene's best partners by median correlation over cohorts, exactly, a tile at a time.

A pair can beat a gene's last kept partner only if at least half of its cohorts do, and can have
a median p of 0.05 only if at least half of them are significant. So float32 products, smallest
cohort first, only count the cohorts in which a pair falls short. Once few pairs of a tile are
left, its other products are skipped. Those pairs are held against the genes' latest partners, and
then worked out in float64, where ranks make every sum exact: the edges owe nothing to BLAS, tile
size or the order of work.
"""

import math
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from genebraid.core.arrays import Array, Floats, Integers
from genebraid.runtime.compiled import inner_kernel, inner_summing_kernel, kernel

TILE = 384
SIGNIFICANCE = 0.05
# A table of partners is genes x kept partners x these, best first. Score 0 is an empty place.
SCORE, PARTNER, CORRELATION, COHORTS = range(4)
# Scores that agree to 12 decimals are a tie, which the partner's name settles.
_TIE_GRID = 1e12
# What one pair costs alone, in multiplications of a tile's product: per sample, and per cohort.
_PAIR_COST, _PAIR_OVERHEAD = 8, 60
# A correlation of 1, in a byte.
_STEPS = 127


class Panel(NamedTuple):
    """The centred profiles of a run of genes, in every cohort.

    Attributes
    ----------
    first
        The number of the first gene.
    whole, real
        All profiles, end to end, as int16 or as float32. The other is empty: with one field for
        both, the whole search would be compiled twice.
    offset, length
        Cohorts x genes: where a profile starts, and its Euclidean length, which is 0
        where the cohort lacks the gene.
    """

    first: int
    whole: Integers
    real: Floats
    offset: Integers
    length: Floats


class Search(NamedTuple):
    """What is sought.

    Attributes
    ----------
    samples, worth, critical
        Each cohort's size, in rising order; its size in a test; and the least significant r.
    prior
        A pair's score is r * m / (m + prior), for a median r over m cohorts.
    """

    samples: Integers
    worth: Integers
    critical: Floats
    prior: float
    partners: int


class _Tile(NamedTuple):
    """The state of each pair of one tile, and space to multiply in.

    Attributes
    ----------
    shared
        The cohorts that have both genes.
    bar
        The median correlation that the pair needs.
    weak, unsure
        In how many more cohorts it may fall short of that, or of significance. It is out once
        either is negative.
    alive
        For each row, the pairs that are not out.
    ceiling
        Rows x cohorts x columns: the correlation, rounded up to `_STEPS`.
    """

    shared: Integers
    bar: Floats
    weak: Integers
    unsure: Integers
    alive: Integers
    ceiling: Integers
    chosen: Integers
    found: Floats
    product: Floats
    left: Floats
    right: Floats


def partners_in(table: Floats) -> Integers:
    """Genes x partners, with -1 for an empty place."""
    return np.where(table[:, :, SCORE] > 0, table[:, :, PARTNER], -1).astype(np.int32)


def search_panels(
    rows: Panel, columns: Panel, search: Search, floor: Floats
) -> tuple[Integers, Floats]:
    """The best partners between two panels: whose they are, and their entries for the table.

    `floor` has a score, below which partners are of no interest, for each gene of `rows`, and then
    of `columns` if that is another panel.
    """
    table, (cohorts, height) = np.zeros((len(floor), search.partners, 4)), rows.length.shape
    edge = min(TILE, max(height, columns.length.shape[1]))
    bar, product = np.empty((edge, edge), np.float32), np.empty(edge * edge, np.float32)
    shared, weak, unsure = np.empty((3, edge, edge), np.int16)
    alive, chosen = np.empty(edge, np.int64), np.empty((2, max(edge, cohorts)), np.uint32)
    left, right = np.empty((2, edge * max(search.samples[-1], cohorts)), np.float32)
    ceiling, found = np.empty((edge, cohorts, edge), np.int8), np.empty((2, cohorts))
    tile = _Tile(shared, bar, weak, unsure, alive, ceiling, chosen, found, product, left, right)
    _search(rows, columns, search, floor.copy(), table, tile)
    gene, place = np.nonzero(table[:, :, SCORE])
    return gene + np.where(gene < height, rows.first, columns.first - height), table[gene, place]


@kernel
def _search(
    rows: Panel, columns: Panel, search: Search, floor: Floats, table: Floats, tile: _Tile
) -> None:
    (cohorts, height), edge = rows.length.shape, len(tile.alive)
    diagonal = rows.first == columns.first
    shift = 0 if diagonal else height
    for top in range(0, height, edge):
        for side in range(top if diagonal else 0, columns.length.shape[1], edge):
            _start(rows, top, columns, side, search.prior, floor, shift, tile)
            screened: Any = np.int64(0)  # a plain 0 would have `_screen` compiled twice
            while screened < cohorts and _screen(rows, top, columns, side, search, screened, tile):
                screened += 1
            _finish(rows, top, columns, side, search, screened, floor, shift, table, tile)


@inner_kernel
def _start(
    rows: Panel,
    top: int,
    columns: Panel,
    side: int,
    prior: float,
    floor: Floats,
    shift: int,
    tile: _Tile,
) -> None:
    edge, cohorts = len(tile.alive), len(rows.length)
    for i in range(edge):
        for cohort in range(cohorts):
            tile.left[i * cohorts + cohort] = _length(rows, cohort, top + i) > 0
            tile.right[i * cohorts + cohort] = _length(columns, cohort, side + i) > 0
    _multiply(tile.left, tile.right, tile.product, edge, edge, cohorts)
    floors, bar, weak, unsure = tile.right, tile.bar, tile.weak, tile.unsure
    for j in range(edge):
        floors[j] = floor[shift + side + j] if shift + side + j < len(floor) else 0
    for i in range(edge):
        shared = tile.product[i * edge :]
        for j in range(i + 1 if rows.first + top == columns.first + side else 0):
            shared[j] = 0
        own, alive = np.float32(floor[top + i] if top + i < len(floor) else 0), np.int32(0)
        for j in range(edge):
            m = shared[j]
            bar[i, j] = (own if own < floors[j] else floors[j]) * (m + np.float32(prior)) / m
            weak[i, j] = unsure[i, j] = np.int32(m) >> 1 if m > 0 else -1
            tile.shared[i, j], alive = np.int32(m), np.int32(alive + (m > 0))
        tile.alive[i] = alive


@inner_kernel
def _screen(
    rows: Panel, top: int, columns: Panel, side: int, search: Search, cohort: int, tile: _Tile
) -> bool:
    """Count one cohort against the tile's pairs, unless they are cheaper to take one by one."""
    samples, edge = search.samples[cohort], len(tile.alive)
    these, those = tile.chosen[0], tile.chosen[1]
    zero: Any = np.int64(0)
    height = width = pairs = zero
    for i in range(edge):
        these[height] = those[width] = i
        height += (tile.alive[i] > 0) & (_length(rows, cohort, top + i) > 0)
        width += _length(columns, cohort, side + i) > 0
        pairs += tile.alive[i]
    if pairs * _PAIR_COST * (samples + _PAIR_OVERHEAD) < height * edge * samples:
        return False
    if not height or not width:
        return True
    _units(rows, cohort, top, these[:height], samples, tile.left)
    _units(columns, cohort, side, those[:width], samples, tile.right)
    _multiply(tile.left, tile.right, tile.product, height, width, samples)
    spread, bar, weak, unsure, ceiling = tile.left, tile.bar, tile.weak, tile.unsure, tile.ceiling
    for j in range(edge):
        spread[j] = np.nan  # which falls short of nothing
    error = np.float32((samples + 16) * 2.0**-24)  # the most that float32 can have lost
    critical, steps = np.float32(search.critical[cohort]), np.float32(_STEPS)
    for place in range(height):
        i, alive, r = these[place], np.int16(0), tile.product[place * width :]
        if width < edge:
            for column in range(width):
                spread[those[column]] = r[column]
            r = spread
        for j in range(edge):
            most = r[j] + error
            weak[i, j] -= most < bar[i, j]
            unsure[i, j] -= abs(r[j]) + error < critical
            ceiling[i, cohort, j] = np.int32(np.ceil(most * steps) if most < 1 else steps)
            alive = np.int16(alive + ((weak[i, j] | unsure[i, j]) >= 0))
        tile.alive[i] = alive
    return True


@inner_kernel
def _finish(
    rows: Panel,
    top: int,
    columns: Panel,
    side: int,
    search: Search,
    screened: int,
    floor: Floats,
    shift: int,
    table: Floats,
    tile: _Tile,
) -> None:
    """Offer each pair that is left to both of its genes."""
    known = tile.chosen[0]
    for i in range(len(tile.alive)):
        j, row, count = -1, top + i, 0
        for cohort in range(screened if tile.alive[i] else 0):
            known[count] = cohort
            count += rows.length[cohort, row] > 0
        for _ in range(tile.alive[i]):
            j += 1
            while (tile.weak[i, j] | tile.unsure[i, j]) < 0:
                j += 1
            column, m = side + j, int(tile.shared[i, j])
            least = floor[row] if floor[row] < floor[shift + column] else floor[shift + column]
            bar = least * (m + search.prior) / m - 10 / _TIE_GRID
            # Floors have risen since the screen, and an even count's median lies between two.
            steps = math.ceil(bar * _STEPS) if bar < 1 else _STEPS
            short, below, above = 0, -_STEPS, _STEPS
            for place in range(count):
                most = int(tile.ceiling[i, known[place], np.uint64(j)])
                fails = most < steps
                short += fails
                below = max(below, most - 2 * _STEPS * (not fails))
                above = min(above, most + 2 * _STEPS * fails)
            if 2 * short + (below + above < 2 * bar * _STEPS) > m:
                continue
            weak, unsure = m // 2 - short, int(tile.unsure[i, j])
            r = _median(rows, row, columns, column, search, bar, screened, weak, unsure, tile.found)
            score = np.rint(r * (m / (m + search.prior)) * _TIE_GRID) / _TIE_GRID
            if score > 0 and score >= floor[row]:
                _offer(table, floor, row, score, float(columns.first + column), r, float(m))
            if score > 0 and score >= floor[shift + column]:
                _offer(table, floor, shift + column, score, float(rows.first + row), r, float(m))


@kernel
def _multiply(
    left: Floats, right: Floats, out: Floats, height: int, width: int, depth: int
) -> None:
    np.dot(
        left[: height * depth].reshape(height, depth),
        right[: width * depth].reshape(width, depth).T,
        out[: height * width].reshape(height, width),
    )


@inner_kernel
def _length(panel: Panel, cohort: int, gene: int) -> float:
    return panel.length[cohort, gene] if gene < panel.length.shape[1] else 0.0


@inner_kernel
def _units(
    panel: Panel, cohort: int, first: int, genes: Integers, samples: int, out: Floats
) -> None:
    """The profiles at unit length."""
    whole, real = panel.whole, panel.real
    for place in range(len(genes)):
        gene, start = first + genes[place], np.uint64(place * samples)
        offset = np.uint64(panel.offset[cohort, gene])
        scale = np.float32(1 / panel.length[cohort, gene])
        for sample in range(np.uint64(samples)):
            value = np.float32(whole[offset + sample]) if len(whole) else real[offset + sample]
            out[start + sample] = value * scale


@inner_summing_kernel
def _dot(a: Array, a_offset: int, b: Array, b_offset: int, samples: int) -> float:
    total = 0.0
    for sample in range(np.uint64(samples)):
        total += np.float64(a[np.uint64(a_offset) + sample]) * b[np.uint64(b_offset) + sample]
    return total


@inner_kernel
def _median(
    rows: Panel,
    row: int,
    columns: Panel,
    column: int,
    search: Search,
    bar: float,
    screened: int,
    weak: int,
    unsure: int,
    found: Floats,
) -> float:
    """A pair's median r; 0 if it is not significant, or is seen to fall short of the `bar`."""
    cohorts, m, significant = len(search.samples), 0, 0
    # Cohorts that were not screened come first, since they may rule the pair out.
    for step in range(cohorts):
        cohort = screened + step - cohorts * (screened + step >= cohorts)
        lengths = rows.length[cohort, row] * columns.length[cohort, column]
        if lengths == 0:
            continue
        a, b = rows.offset[cohort, row], columns.offset[cohort, column]
        if len(rows.whole):
            r = _dot(rows.whole, a, columns.whole, b, search.samples[cohort]) / lengths
        else:
            r = _dot(rows.real, a, columns.real, b, search.samples[cohort]) / lengths
        r = r if r < 1 else 1.0
        passes = abs(r) >= search.critical[cohort]
        if cohort >= screened:
            weak -= r < bar
            unsure -= not passes
            if weak < 0 or unsure < 0:
                return 0.0
        found[0, m], found[1, m] = r, search.worth[cohort]
        significant += passes
        m += 1
    if 2 * significant < m:
        return 0.0
    if 2 * significant == m:
        # The median p is then the mean of the largest significant p and the smallest other one.
        below, above = 0.0, 1.0
        for place in range(m):
            p = _p_value(found[0, place], int(found[1, place]))
            below = p if below < p <= SIGNIFICANCE else below
            above = p if SIGNIFICANCE < p < above else above
        if below + above > 2 * SIGNIFICANCE:
            return 0.0
    # Counting the smaller ones costs less than the mispredicted branches of a sort.
    lower = upper = -1.0
    for place in range(m):
        r, smaller = found[0, place], 0
        for other in range(m):
            smaller += found[0, other] < r
        lower = r if (smaller <= (m - 1) // 2) & (r > lower) else lower
        upper = r if (smaller <= m // 2) & (r > upper) else upper
    return (lower + upper) / 2


@kernel
def _p_value(r: float, samples: int) -> float:
    """Student's two-sided p as its finite series: cached kernels cannot call scipy."""
    sine, freedom = abs(r) if abs(r) < 1 else 1.0, samples - 2
    cosine_squared, odd = 1 - sine * sine, freedom % 2
    total, term = 0.0, 1.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= cosine_squared * (power + 1) / (power + 2)
    if odd:
        return 1 - (math.asin(sine) + sine * math.sqrt(cosine_squared) * total) * 2 / math.pi
    return 1 - sine * total


@inner_kernel
def _offer(
    table: Floats, floor: Floats, gene: int, score: float, partner: float, r: float, m: float
) -> None:
    """Put a partner in its place among a gene's best, and raise the gene's floor."""
    last = table.shape[1] - 1
    for place in range(last, -1, -1):
        held = table[gene, place, SCORE]
        if score < held or (score == held and partner > table[gene, place, PARTNER]):
            break
        for field in range(4):
            table[gene, place + (place < last), field] = table[gene, place, field]
        table[gene, place, SCORE], table[gene, place, PARTNER] = score, partner
        table[gene, place, CORRELATION], table[gene, place, COHORTS] = r, m
    if table[gene, last, SCORE] > floor[gene]:
        floor[gene] = table[gene, last, SCORE]


@kernel
def merge_partners(table: Floats, floor: Floats, genes: Integers, found: Floats) -> None:
    """Add what one task found."""
    for place in range(len(genes)):
        new = found[place]
        _offer(table, floor, genes[place], new[SCORE], new[PARTNER], new[CORRELATION], new[COHORTS])


@cache
def critical_correlation(samples: int) -> float:
    """The weakest correlation that is significant, by bisection."""
    low, high = 0.0, 1.0
    for _ in range(55):
        middle = (low + high) / 2
        low, high = (
            (low, middle) if _p_value(middle, int(samples)) <= SIGNIFICANCE else (middle, high)
        )
    return high
