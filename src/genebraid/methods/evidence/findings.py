"""Judged candidates as `Modules`: those that are reported, and those that are listed apart."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, Self

import numpy as np

from genebraid.core.arrays import Array, Flags, Floats, Integers
from genebraid.core.columns import Columns, rows_of, table_of, text_column
from genebraid.core.modules import HUBS_SHOWN
from genebraid.core.stored import Fields
from genebraid.methods.evidence.options import FEWEST_MEMBERS
from genebraid.methods.evidence.pool import Members, Pool
from genebraid.methods.evidence.verdicts import REAL, Evidence, Judge
from genebraid.runtime.parallel import serial_blas

# Scores that correlate so well share half of their variance.
RELATED = 0.5**0.5


class Findings(NamedTuple):
    """All `candidates`, of which those that fail are left out if they were `pruned`."""

    pool: Pool
    candidates: Members
    evidence: Evidence
    pruned: bool

    @classmethod
    def of(
        cls,
        judge: Judge,
        members: Members,
        follows: Flags | None,
        found_again: Callable[[Members], Floats],
    ) -> Self:
        """`follows` tells which members have the evidence to stay; None prunes nothing."""
        enough = np.ones(members.modules, bool)
        if follows is not None:
            # Where too few genes follow, the whole candidate is what is judged and listed.
            enough = members.only(follows).sizes >= FEWEST_MEMBERS
            members = members.only(follows | ~enough[members.module])
        evidence = judge.weigh(members, found_again(members))
        verdict = evidence.modules["verdict"]
        verdict[~enough & (verdict == REAL)] = "too faint"
        return cls(judge.pool, members, evidence, follows is not None)

    @property
    def reported(self) -> Members:
        return self.candidates.only(self._kept[self.candidates.module])

    @property
    def _kept(self) -> Flags:
        return np.asarray((self.evidence.modules["verdict"] == REAL) | (not self.pruned))

    def tables(
        self, members: Columns, about: Columns, prefix: str = "M", signed: bool = False
    ) -> dict[str, Columns]:
        """For `fields_of`. Genes of `signed` modules may move against them.

        `members` has a row for each of `reported`, and `about` one for each module number.
        """
        reported, genes = self.reported, self.pool.genes.to_numpy(object)
        names = reported.names(prefix)
        place = _places(reported.module, names)
        ordered = Members(reported.gene, place, np.sign(reported.weight), len(names))
        kme, titles = self.pool.membership(ordered, signed), text_column([*names.values(), ""])
        members = members | {
            "module": titles[place],
            "kme": kme.own.round(4),
            "best_module": titles[place],
        }
        numbers = np.arange(self.candidates.modules)
        about = renamed({"module": numbers} | about | self.evidence.modules, names)
        about["group"] = titles[_groups(self.pool, ordered)]
        if self.pruned or signed:
            about["hubs"] = _lists(genes, ordered, range(len(names)), kme.own, HUBS_SHOWN)
        nearest = {"kme": kme.rival_kme.astype(float).round(4), "best_module": titles[kme.rival]}
        return {
            "members": rows_of(members, np.argsort(place, kind="stable")),
            "about": about,
            "nearest": {"gene": genes} | nearest,
            "coherence": renamed(self.evidence.cohorts, names),
            "rejected": self._rejected(genes, "R" if prefix == "M" else f"{prefix[:-1]}r"),
        }

    def _rejected(self, genes: Array, prefix: str) -> Columns:
        listed = ~self._kept & (self.candidates.sizes >= FEWEST_MEMBERS)
        failed = self.candidates.only(listed[self.candidates.module])
        names = failed.names(prefix)
        numbers = np.array(list(names), int)
        evidence = rows_of(self.evidence.modules, numbers)
        columns = {
            "module": text_column(list(names.values())),
            "size": failed.sizes[numbers],
            "hubs": _lists(genes, failed, names, failed.weight, HUBS_SHOWN),
            "reason": evidence.pop("verdict"),
        }
        return columns | evidence | {"genes": _lists(genes, failed, names, 0 * failed.weight)}


def fields_of(*parts: Mapping[str, Columns]) -> Fields:
    """Arguments of `Modules.assemble`, from the tables of one or more searches."""
    fields = {
        name: table_of(*(part[name] for part in parts if name in part))
        for name in dict.fromkeys(name for part in parts for name in part)
    }
    for name, key in (("about", "module"), ("nearest", "gene")):
        if name in fields:
            fields[name] = fields[name].drop_duplicates(key).set_index(key)
    return fields


def renamed(table: Columns, names: Mapping[int, str]) -> Columns:
    """The rows of the modules that got a name, in the order of the names."""
    place = _places(table["module"], names)
    rows = np.argsort(place, kind="stable")[np.count_nonzero(place < 0) :]
    return rows_of(table, rows) | {"module": text_column(list(names.values()))[place[rows]]}


def _places(modules: Integers, names: Mapping[int, str]) -> Integers:
    place = np.full(max(modules.max(initial=0), *names, 0) + 1, -1)
    place[list(names)] = np.arange(len(names))
    return place[modules]


def _lists(
    genes: Array,
    members: Members,
    modules: Iterable[int],
    centrality: Floats,
    most: int | None = None,
) -> Array:
    """The genes of each of `modules` in words, the most central first."""
    names = genes[members.gene[np.lexsort((-np.abs(centrality), members.module))]]
    starts = [0, *members.sizes.cumsum().tolist()]
    return text_column([", ".join(names[starts[own] : starts[own + 1]][:most]) for own in modules])


def _groups(pool: Pool, members: Members) -> list[int]:
    """For each module, the one that heads its group: the first head that it is related to."""
    total, votes = np.zeros((2, members.modules, members.modules))
    with serial_blas():
        for weight, scores in zip(pool.weights, pool.scores(members), strict=True):
            length = np.sqrt(np.square(scores).sum(axis=1, keepdims=True))
            unit = scores / np.maximum(length, 1e-9)
            total += weight * (unit @ unit.T)
            votes += weight * (length * length.T > 0)
    related, group = total >= RELATED * votes.clip(1e-9), list[int]()
    heads: list[int] = []
    for module in range(members.modules):
        group.append(next((head for head in heads if related[module, head]), module))
        heads += [module] * (group[-1] == module)
    return group
