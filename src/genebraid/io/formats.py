"""The registry of formats: what a file or an object is, and what reads it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from genebraid.core.errors import InputError
from genebraid.io import contents
from genebraid.io.contents import Contents, Kind, refused
from genebraid.io.expression.counts import (
    SampleFiles,
    is_count_file,
    read_count_file,
    read_sample_files,
)
from genebraid.io.expression.delimited import read_delimited
from genebraid.io.expression.frames import parquet_shape, read_frame
from genebraid.io.expression.gct import is_gct, read_gct
from genebraid.io.expression.h5ad import anndata_shape, is_anndata, read_anndata
from genebraid.io.expression.matrix import Matrix
from genebraid.io.expression.pgcna2 import ListedFile, read_listed
from genebraid.io.expression.r import read_r_expression
from genebraid.io.expression.source import Source
from genebraid.io.gene_sets import format_of
from genebraid.io.names import is_named_clinical, short_names
from genebraid.io.r_objects import R_SUFFIXES
from genebraid.io.soft import is_geo_file, read_geo, take_geo_header
from genebraid.io.tables import PARQUET_SUFFIXES
from genebraid.io.text import estimated_bytes, existing_file, is_path, open_lines
from genebraid.io.transcripts import is_transcript_map
from genebraid.runtime.remembered import remembered, state_of

_ALIGNMENTS = (".bam", ".sam", ".cram")


class Format(NamedTuple):
    """Expression has `read`, and `shape` for about how many genes and samples that will give."""

    kind: Kind
    claims: Callable[[Source], bool]
    read: Callable[[Source], Matrix] | None = None
    shape: Callable[[Source], tuple[int, int]] = lambda source: (0, 0)


def _format_of(source: Source) -> Format:
    return next(format for format in FORMATS if format.claims(source))


def kind_of_input(path: Path) -> Kind:
    try:
        return _format_of(_source(path, str(path))).kind
    except InputError:
        return Kind.UNCLEAR


def other_contents(path: Path) -> Contents | None:
    """None for what may be a cohort."""
    try:
        if path.is_dir() or (format := _format_of(source := _source(path, str(path)))).read:
            return None
        return contents.describe(format.kind, source)
    except InputError as error:
        return refused(error)


def _source(item: object, label: str, layer: str | None = None) -> Source:
    return Source(existing_file(item) if is_path(item) else item, label, layer)


def read_matrix(item: object, label: str, layer: str | None = None) -> Matrix:
    """A path, DataFrame, AnnData, `SampleFiles` or `ListedFile`, with its samples checked."""
    source = _source(item, label, layer)
    files = item.files if isinstance(item, SampleFiles) else {"": source.item}
    if not all(map(is_path, files.values())):
        return _read(source)
    return remembered(("matrix", layer, state_of(files)), lambda: _read(source))


def _read(source: Source) -> Matrix:
    format, label = _format_of(source), source.label
    if format.read is None:
        raise InputError(f"{label}: {contents.instead_of_expression(format.kind)}")
    matrix = format.read(source)
    if not matrix.values.size:
        raise InputError(f"{label}: there are no rows of values.")
    samples = matrix.samples
    if all(sample.lower().endswith(_ALIGNMENTS) for sample in samples):  # from featureCounts
        samples = short_names([Path(sample) for sample in samples])
    if "" in samples:
        raise InputError(f"{label}: sample {samples.index('') + 1} has no name. Name or remove it.")
    name, count = Counter(samples).most_common(1)[0]
    if count > 1:
        raise InputError(
            f"{label}: the sample {name!r} occurs {count} times. Rename or remove the repeats."
        )
    return replace(matrix, samples=samples)


def estimate_shape(item: object) -> tuple[int, int]:
    """About how many rows and samples; (0, 0) for a source whose reading will fail and say why."""
    try:
        source = _source(item, "")
        return _format_of(source).shape(source)
    except (OSError, ValueError, KeyError):
        return 0, 0


def _table_shape(source: Source) -> tuple[int, int]:
    return source.roles.shape(source.count_rows())


def _geo_shape(source: Source) -> tuple[int, int]:
    with open_lines(source.item) as lines:
        take_geo_header(lines)
        head = list(islice(lines, 100))[1:]
    rows = estimated_bytes(source.item) * len(head) // max(sum(map(len, head)), 1)
    return rows, max((line.count("\t") for line in head), default=0)


def _files_shape(source: Source) -> tuple[int, int]:
    files = list(source.item.files.values())
    return Source(files[0], source.label).count_rows(), len(files)


def _listed_shape(source: Source) -> tuple[int, int]:
    return _table_shape(Source(source.item.path, source.label))


def _r_shape(source: Source) -> tuple[int, int]:
    matrix = read_matrix(source.item, source.label, source.layer)
    return len(matrix.values), len(matrix.samples)


def _refuse_object(source: Source) -> Matrix:
    kind = type(source.item).__name__
    raise InputError(f"{source.label}: give a path, DataFrame or AnnData, not {kind}.")


# The first that claims a source has it: objects, then files that name their format, then tables.
FORMATS = (
    Format(
        Kind.EXPRESSION,
        lambda s: isinstance(s.item, pd.DataFrame),
        read_frame,
        lambda s: s.item.shape,
    ),
    Format(
        Kind.EXPRESSION, lambda s: isinstance(s.item, SampleFiles), read_sample_files, _files_shape
    ),
    Format(Kind.EXPRESSION, lambda s: isinstance(s.item, ListedFile), read_listed, _listed_shape),
    Format(
        Kind.EXPRESSION,
        lambda s: is_anndata(s.item) or s.suffix == ".h5ad",
        read_anndata,
        anndata_shape,
    ),
    Format(Kind.UNCLEAR, lambda s: not is_path(s.item), _refuse_object),
    Format(Kind.GENE_SETS, lambda s: format_of(s.item) == "gmt"),
    Format(Kind.ONTOLOGY, lambda s: s.suffix in (".obo", ".gaf")),
    Format(Kind.TRANSCRIPTS, lambda s: s.suffix == ".gtf"),
    Format(Kind.NETWORK, lambda s: s.suffix == ".sif"),
    Format(
        Kind.CLINICAL,
        lambda s: s.suffix in (*PARQUET_SUFFIXES, *R_SUFFIXES) and is_named_clinical(s.item),
    ),
    Format(Kind.EXPRESSION, lambda s: s.suffix in PARQUET_SUFFIXES, read_frame, parquet_shape),
    Format(Kind.EXPRESSION, lambda s: s.suffix in R_SUFFIXES, read_r_expression, _r_shape),
    Format(Kind.EXPRESSION, is_gct, read_gct, _table_shape),
    Format(Kind.PROBES, contents.is_geo_platform),
    Format(Kind.EXPRESSION, lambda s: is_geo_file(s.item), read_geo, _geo_shape),
    Format(Kind.UNCLEAR, is_count_file, read_count_file),
    Format(Kind.MUTATIONS, contents.lists_mutations),
    Format(Kind.NETWORK, contents.lists_interactions),
    Format(Kind.MODULES, contents.lists_modules),
    Format(Kind.GENE_SETS, contents.lists_gene_sets),
    Format(Kind.EXPRESSION, contents.is_plainly_expression, read_delimited, _table_shape),
    Format(Kind.CLINICAL, contents.describes_samples),
    Format(Kind.IDENTIFIERS, contents.lists_identifiers),
    Format(Kind.TRANSCRIPTS, lambda s: is_transcript_map(s.item)),
    Format(Kind.PROBES, contents.describes_probes),
    Format(Kind.GENES, contents.describes_genes),
    Format(Kind.UNCLEAR, lambda s: True, read_delimited, _table_shape),
)
