"""Gene sets from GMT files, the Gene Ontology and Python mappings."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genebraid.core.errors import InputError
from genebraid.core.gene_sets import GeneSets, incidence
from genebraid.io.cells import GENE_ID_COLUMNS, keys_of
from genebraid.io.identifiers import read_identifiers
from genebraid.io.layout import take_layout
from genebraid.io.ontology import read_go
from genebraid.io.tables import TableSource, read_table
from genebraid.io.text import FilePath, open_lines, open_text
from genebraid.prepare.column_names import find_column
from genebraid.runtime.parallel import thread_map
from genebraid.runtime.remembered import remembered, state_of

OneSource: TypeAlias = FilePath | GeneSets | Mapping[str, Any]
GeneSetSource: TypeAlias = OneSource | Sequence[OneSource]

SET_COLUMNS = ("gene set", "gs name", "set", "set name", "term", "pathway", "signature")
_MEMBER_COLUMNS = ("gene symbol", "symbol", "gene", "genes", "gene name", *GENE_ID_COLUMNS)
_PADDING = ' "\N{NO-BREAK SPACE}'
_NO_DESCRIPTION = r"(?i)https?://\S*|na|n/a|none|null|-"


def gene_set_sources(sources: GeneSetSource) -> list[Path | GeneSets]:
    """Files and `GeneSets` in a fixed order, with nothing read yet: the inputs of a `Step`.

    A mapping is ``{set: genes}`` or ``{collection: {set: genes}}``. A folder stands for its GMT,
    OBO and GAF files.
    """
    files: dict[Path, Path] = {}
    objects: list[GeneSets] = []
    several = isinstance(sources, Iterable) and not isinstance(sources, str | Mapping)
    for source in list(sources) if several else [sources]:  # type: ignore[arg-type]
        if isinstance(source, GeneSets):
            objects.append(source)
        elif isinstance(source, Mapping):
            if source and all(isinstance(sets, Mapping) for sets in source.values()):
                objects += [GeneSets.from_mapping(sets, name) for name, sets in source.items()]
            else:
                objects.append(GeneSets.from_mapping(source))
        elif isinstance(source, str | os.PathLike):
            path = Path(source)
            found = [f for f in path.iterdir() if format_of(f)] if path.is_dir() else [path]
            if not found:
                raise InputError(f"{path}: this folder has no .gmt, .obo or .gaf file.")
            files |= {file.resolve(): file for file in found}
        else:
            raise InputError(
                f"Gene sets cannot be taken from a {type(source).__name__}. Give files, or a "
                "mapping of each set's name to its genes."
            )
    if not files and not any(objects):
        raise InputError("No gene sets were given. Give a GMT file with --gene-sets.")
    return [*(files[key] for key in sorted(files)), *objects]


def read_gene_sets(
    sources: GeneSetSource,
    identifiers: TableSource | None = None,
    *,
    genes: pd.Index | None = None,
    threads: int | None = None,
) -> GeneSets:
    """All the sets of `sources`: GMT files, GO as OBO with GAF, mappings and `GeneSets`.

    With an `identifiers` table their genes become current symbols or, given the analysed `genes`,
    whatever those call the same gene.
    """
    listed, table = gene_set_sources(sources), read_identifiers(identifiers)

    def read() -> tuple[GeneSets, pd.Index]:
        return (sets := _combined(listed, threads)), table.symbols(sets.genes)

    sets, names = remembered(("sets", state_of([*listed, identifiers])), read)
    if genes is not None:
        names = _as_called_in(genes, table.symbols(genes), names)
    return sets if names.equals(sets.genes) else sets.renamed(names)


def _combined(listed: list[Path | GeneSets], threads: int | None) -> GeneSets:
    files = [source for source in listed if isinstance(source, Path)]
    obo, gaf = ([file for file in files if format_of(file) == kind] for kind in ("obo", "gaf"))
    gmt = [file for file in files if file not in obo + gaf]
    uses = Counter(map(_collection_name, gmt))

    def read(file: Path) -> GeneSets:
        name = _collection_name(file)
        name = name if uses[name] == 1 else f"{file.parent.name}/{file.name}"
        return (None if format_of(file) else _read_set_table(file, name)) or read_gmt(file, name)

    parts = [source for source in listed if isinstance(source, GeneSets)]
    parts += thread_map(read, gmt, threads, "Reading gene sets")
    sets = GeneSets.combine([*parts, read_go(obo, gaf)] if obo or gaf else parts)
    if len(repeated := sets.table[sets.table.duplicated(["collection", "gene_set"])]):
        collection, name, _ = repeated.iloc[0]
        raise InputError(f"Two sources give the set {name!r} of {collection!r}. Rename one.")
    return sets


def _as_called_in(genes: pd.Index, symbols: pd.Index, names: pd.Index) -> pd.Index:
    """Each of `names` as the gene whose symbol it is. A gene that bears the name keeps it."""
    own = genes.tolist()
    called = dict(zip(symbols.tolist(), own, strict=True)) | {gene: gene for gene in own}
    renamed: pd.Index = pd.Index([called.get(name, name) for name in names.tolist()], dtype=str)
    return renamed


def format_of(path: FilePath) -> str | None:
    """ "gmt", "obo" or "gaf", by the file's name."""
    suffixes = [suffix[1:].lower() for suffix in reversed(Path(path).suffixes[-3:])]
    return next((suffix for suffix in suffixes if suffix in ("gmt", "obo", "gaf")), None)


def _read_set_table(path: Path, collection: str) -> GeneSets | None:
    """A row for each set and gene, as msigdbr and clusterProfiler have them; else None."""
    with open_lines(path) as lines:
        keys = keys_of(*take_layout(lines).columns)
    if not (keys & keys_of(*SET_COLUMNS) and keys & keys_of(*_MEMBER_COLUMNS)):
        return None
    table = read_table(path)
    name, gene = (str(find_column(table, names)) for names in (SET_COLUMNS, _MEMBER_COLUMNS))
    members = table.assign(**{gene: table[gene].str.split(r"\s*[,;/]\s*")}).explode(gene)
    members = members[(members[name] != "") & (members[gene] != "")]
    sets = {str(key): list(dict.fromkeys(own)) for key, own in members.groupby(name)[gene]}
    return GeneSets.from_mapping(sets, collection)


def read_gmt(path: FilePath, collection: str) -> GeneSets:
    """A set a line: its name, a description, and its genes, separated by tabs."""
    with open_text(path) as file:
        lines = {
            number: line.rstrip("\n").split("\t", 2)
            for number, line in enumerate(file, start=1)
            if line.strip() and not line.startswith("#")
        }
    lines = _sets_only(lines, path)
    names, descriptions, lists = zip(*((*cells, "")[:3] for cells in lines.values()), strict=True)
    cells = pc.split_pattern(pa.array(lists, pa.large_string()), "\t")
    coded = cells.flatten().dictionary_encode()
    # Enrichr's libraries put a weight after each gene.
    spellings = _tidy(coded.dictionary.to_pylist()).str.replace(r",-?\d+\.\d+$", "", regex=True)
    codes, genes = pd.factorize(spellings.where(spellings != ""))
    rows, columns = pc.list_parent_indices(cells).to_numpy(), codes[coded.indices.to_numpy()]
    matrix = incidence(rows[columns >= 0], columns[columns >= 0], (len(lines), len(genes)))

    table = pd.DataFrame(
        {"collection": collection, "gene_set": _tidy(names), "description": _tidy(descriptions)}
    )
    second = table["description"]
    if ((genes.get_indexer(pd.Index(second)) >= 0) & (second != table["gene_set"])).mean() > 0.5:
        raise InputError(
            f"{path}: the second column holds genes ({second.iloc[0]}), and in a GMT file it is a "
            "description. Put a description, or an empty column, after each set's name."
        )
    table["description"] = second.mask(second.str.fullmatch(_NO_DESCRIPTION), "")
    repeat = table.groupby("gene_set").cumcount()
    table["gene_set"] += (" (" + (repeat + 1).astype(str) + ")").where(repeat > 0, "")
    return GeneSets.from_matrix(table, genes, matrix)


def _sets_only(lines: dict[int, list[str]], path: FilePath) -> dict[int, list[str]]:
    """Without a title above the sets. Any other line that has no tab is an error."""
    first = next((number for number, cells in lines.items() if "".join(cells[2:]).strip()), None)
    if first is None:
        raise InputError(
            f"{path}: not a GMT file, which has a line for each set: its name, a description and "
            "its genes, separated by tabs. GO's files must end in .obo and .gaf."
        )
    for number, cells in lines.items():
        if number > first and len(cells) == 1:
            raise InputError(
                f"{path}, line {number}: no tabs here. A GMT line has a name, a description and "
                "genes, separated by tabs."
            )
    return {number: cells for number, cells in lines.items() if number >= first}


def _tidy(cells: Sequence[str]) -> pd.Index:
    return pd.Index([cell.strip(_PADDING) for cell in cells], dtype=str)


def _collection_name(path: Path) -> str:
    name = path.name.removesuffix(".gz")
    return name[:-4] if name.lower().endswith(".gmt") else name
