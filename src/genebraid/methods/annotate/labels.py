"""A short label for each module, from its most specific enriched set.

The smallest p seldom makes a label. It tends to belong to one study's signature, such as
SMID_BREAST_CANCER_BASAL_DN, whose name says where it is from and not what its genes do.
"""

import re
import textwrap

import numpy as np
import pandas as pd

from genebraid.core.arrays import Array, Floats

LABEL_FDR = 0.01
# A large module is significant for many sets that say little of it.
FEWEST_SHARED, LEAST_SHARE, LEAST_FOLD = 3, 0.1, 3
LONGEST_LABEL = 50
_SHORT_LABEL = 30

_DATABASE = re.compile(r"(HALLMARK|REACTOME|WP|KEGG(?:_MEDICUS)?|BIOCARTA|PID|GO(?:BP|CC|MF)?)_")
_ACCESSION = r"(?:[A-Za-z]+:|R-[A-Z]{3}-|WP|[a-z]{3}(?=0))\d+"
_BAND = re.compile(r"(chr(?:\d+|[XY])[pq])(\d[\d.]*)", re.IGNORECASE)
_ACRONYMS = re.compile(
    r"\w*\d\w*|[^AEIOUY]+|I{1,3}|IV|(?:MI|[MTR])?RNA|DNA|ATP|ADP|AKT|APC|ECM|EGFR?|ER|HIV|IFN|IGF|EMT|HDACS?|JAK"
    r"|KRAS|MAPK|MTOR|MYC|NMDA|PPAR|RAS|STAT|TCA|TNFA?|UV|VEGFA?"
)


def terms_of(sets: pd.DataFrame) -> list[str]:
    return list(map(term_of, sets["gene_set"].tolist(), sets["description"].tolist()))


def term_of(gene_set: str, description: str) -> str:
    """A set's name in words: "Cell cycle" for REACTOME_CELL_CYCLE, and for GO:0007049."""
    name = description if description and re.fullmatch(_ACCESSION, gene_set) else gene_set
    name = re.sub(rf"%\w.*%.*|\s+\(?{_ACCESSION}\)?$", "", name)
    if _BAND.fullmatch(name):
        return name
    if name.isupper() and "_" in name:
        words = _DATABASE.sub("", name, 1) if _DATABASE.match(name) else name
        name = " ".join(w if _ACRONYMS.fullmatch(w) else w.lower() for w in words.split("_"))
        name = re.sub(r"\b(MI|[MTR])RNA\b", lambda kind: f"{kind[1].lower()}RNA", name)
    return name[0].upper() + name[1:] if name[:2].isalpha() and name[:2].islower() else name


def choose_labels(
    significant: pd.DataFrame, hubs: pd.Series, sizes: pd.Series, population: int
) -> pd.DataFrame:
    """`Enrichment.labels`, from the significant tests and each module's first gene and size.

    A set's merit is -log10 p, times the root of this module's share of the set's z over all
    modules, and a little less for a long name.
    """
    specificity = np.sqrt(significant["z"] / significant.groupby("set")["z"].transform("sum"))
    share = significant["overlap"] / significant["module"].map(sizes).astype(float)
    telling = significant.assign(specificity=specificity)[
        (significant["fdr"] < LABEL_FDR)
        & (significant["overlap"] >= FEWEST_SHARED)
        & (share >= np.maximum(LEAST_SHARE, LEAST_FOLD * significant["set_size"] / population))
    ]
    sets = telling.drop_duplicates("set").set_index("set")
    sets["label"] = pd.Series(terms_of(sets), sets.index, str)
    brevity = (_SHORT_LABEL / sets["label"].map(len).astype(int).clip(lower=_SHORT_LABEL)) ** 0.5
    signature = sets["gene_set"].map(_is_signature).astype(bool)
    candidates = telling.assign(
        label=telling["set"].map(sets["label"]),
        signature=telling["set"].map(signature),
        merit=-telling["log10_p"] * telling["set"].map(brevity) * telling["specificity"],
    ).sort_values(["signature", "merit"], ascending=[True, False], kind="stable")

    best = candidates.drop_duplicates("module").set_index("module")
    bands = candidates[candidates["label"].astype(str).str.fullmatch(_BAND.pattern, case=False)]
    titles, merits = bands["label"].to_numpy(), bands["merit"].to_numpy()
    labels = best["label"].to_dict()
    for module, own in bands.groupby("module").indices.items():
        if titles[own[0]] == labels[module]:
            labels[module] = _region(titles[own], merits[own])
    label = pd.Series(map(_shortened, labels.values()), best.index, str)
    best["label"] = label.mask(label.duplicated(keep=False), label + " (" + hubs[best.index] + ")")

    texts = best[["label", "collection", "gene_set"]].reindex(hubs.index, fill_value="")
    counts = significant["module"].value_counts().reindex(hubs.index, fill_value=0)
    log10_fdr = best["log10_fdr"].reindex(hubs.index)
    return texts.assign(log10_fdr=log10_fdr, significant=counts).reset_index()


def _is_signature(gene_set: str) -> bool:
    """One study's genes, of a cell type or a state. Other sets say what genes do or where they lie.

    A signature was itself read off expression, so its p is no match for the others'.
    """
    return gene_set.isupper() and "_" in gene_set and not _DATABASE.match(gene_set)


def _region(bands: Array, merits: Floats) -> str:
    """ "chr8q22-q24": the best band, and those of its arm with a third of its merit."""
    strong = bands[merits >= merits[0] / 3]
    places = [band.groups() for band in map(_BAND.fullmatch, strong) if band]
    arm = places[0][0]
    first, *others = sorted({number for own, number in places if own == arm})
    return f"{arm}{first}-{arm[-1]}{others[-1]}" if others else f"{arm}{first}"


def _shortened(label: str) -> str:
    lines = textwrap.wrap(label, LONGEST_LABEL - 3)
    return label if len(label) <= LONGEST_LABEL else f"{lines[0]}..."
