"""The genes of the mitochondrial genome, which NCBI and the nomenclature committees name apart."""

from collections.abc import Collection

from genebraid.core.options import as_list

# NCBI's symbol, and what follows "MT-" in HGNC's.
_PROTEINS = {
    name: name for name in ("ND1", "ND2", "ND3", "ND4", "ND4L", "ND5", "ND6", "ATP6", "ATP8")
}
_PROTEINS["CYTB"] = "CYB"
# Elsewhere these are the cyclooxygenases and nuclear RNA genes, so they need the others' company.
_ALSO_NUCLEAR = {"COX1": "CO1", "COX2": "CO2", "COX3": "CO3", "RNR1": "RNR1", "RNR2": "RNR2"}
_ALSO_NUCLEAR |= {
    f"TRN{acid}": f"T{acid}" for acid in (*"ACDEFGHIKMNPQRTVWY", "L1", "L2", "S1", "S2")
}
# HGNC's earlier symbols, and the present ones after R's make.names.
_OTHERS = {
    f"MT{mark}{end}": end
    for mark in ("", ".")
    for end in (*_PROTEINS.values(), "CO1", "CO2", "CO3")
}


def mitochondrial_symbols(genes: Collection[str]) -> dict[str, str]:
    """The approved symbol of each that has another: MT-CO1, or mt-Co1 among mouse genes."""
    present = set(as_list(genes))
    has_company = not present.isdisjoint(_PROTEINS) or {"PTGS1", "PTGS2"} <= present
    endings = _PROTEINS | _OTHERS | (_ALSO_NUCLEAR if has_company else {})
    found = {name: ending for name, ending in endings.items() if name in present}
    if found and 2 * sum(name[1:].islower() for name in present) > len(present):
        return {
            name: "mt-" + end.replace("CYB", "CYTB").capitalize() for name, end in found.items()
        }
    return {name: f"MT-{ending}" for name, ending in found.items()}


def spelled_as_in(known: Collection[str], genes: list[str]) -> list[str]:
    """Approved symbols as the `known` genes have them, which may be NCBI's."""
    theirs = {approved: name for name, approved in mitochondrial_symbols(known).items()}
    return list(map(theirs.get, genes, genes))
