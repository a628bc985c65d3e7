"""Modules from one clustering, and how firmly the other clusterings agree with it."""

import numpy as np
import pandas as pd

from genebraid.core.arrays import Floats, Integers
from genebraid.core.columns import Columns
from genebraid.core.network import Network
from genebraid.core.stored import Fields
from genebraid.methods.evidence.findings import Findings, fields_of, renamed
from genebraid.methods.evidence.pool import Members
from genebraid.methods.pgcna.communities import Clusterings
from genebraid.runtime.parallel import stop_if_abandoned

_LABELS_AT_ONCE = 2**17


def stability(reference: Integers, runs: Integers) -> tuple[Floats, Floats]:
    """The stability of each gene and each module of `reference` (Care et al. 2019).

    In each run, a module's match is the community that holds most of its genes. A gene's
    stability is the share of runs in which it is in that match. A module's is the median share
    of its genes that the match holds. Labels count from 0; the runs' -1 is one like any other.
    """
    sizes, width = np.bincount(reference), int(runs.max(initial=0)) + 2
    in_match, shares = np.zeros(len(reference)), []
    for labels in np.array_split(runs, min(len(runs), 1 + runs.size // _LABELS_AT_ONCE)):
        stop_if_abandoned()
        own = reference + len(sizes) * np.arange(len(labels))[:, None]
        pairs, overlap = np.unique(own * width + labels + 1, return_counts=True)
        module, community = np.divmod(pairs, width)
        order = np.lexsort((-overlap, module))
        largest = order[np.searchsorted(module, np.arange(len(labels) * len(sizes)))]
        shares.append(overlap[largest].reshape(len(labels), len(sizes)) / sizes)
        in_match += (labels + 1 == community[largest][own]).sum(axis=0)
    return in_match / len(runs), np.median(np.vstack(shares), axis=0)


def module_tables(
    genes: int,
    links: Columns,
    clusterings: Clusterings,
    chosen: int,
    findings: Findings | None,
    prefix: str = "M",
) -> dict[str, Columns]:
    """For `fields_of`: the `chosen` run's communities, or the `findings` made of them.

    The members' `gene` is a number below `genes`.
    """
    own = Members.of(clusterings.labels[chosen]) if findings is None else findings.reported
    labels, source, target = own.labels(genes), links["source"], links["target"]
    inside = links["correlation"] * (labels[source] == labels[target])
    connectivity = sum(np.bincount(end, inside, len(labels)) for end in (source, target))
    numbers, reference = np.unique(own.module, return_inverse=True)
    of_module = np.zeros(own.modules)
    of_gene, of_module[numbers] = stability(reference, clusterings.labels.take(own.gene, axis=1))
    members = {
        "gene": own.gene,
        "module": own.module,
        "weight": np.asarray(connectivity, float)[own.gene],
        "stability": of_gene,
    }
    if findings is not None:
        return findings.tables(members, {"stability": of_module}, prefix)
    names, about = own.names(prefix), {"module": np.arange(own.modules), "stability": of_module}
    return {"members": renamed(members, names), "about": renamed(about, names)}


def module_fields(
    network: Network, clusterings: Clusterings, chosen: int, findings: Findings, sces: Floats | None
) -> Fields:
    """For `Modules.assemble`."""
    fields = fields_of(
        module_tables(len(network.genes), network.links, clusterings, chosen, findings)
    )
    fields["members"]["gene"] = network.genes[fields["members"]["gene"]]
    runs = pd.DataFrame(
        {
            "run": clusterings.runs,
            "modularity": clusterings.modularity,
            "modules": clusterings.labels.max(axis=1, initial=-1) + 1,
            "chosen": np.arange(len(clusterings.runs)) == chosen,
        }
    )
    runs = runs if sces is None else runs.assign(sces=sces)
    return {
        **fields,
        "genes": network.genes,
        "method": "pgcna",
        "edges": network.edges,
        "runs": runs,
    }
