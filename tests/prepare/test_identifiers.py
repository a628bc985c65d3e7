from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from input_files import read, write

import genebraid
from genebraid.io.identifiers import read_identifiers

GENE_INFO = """#tax_id\tGeneID\tSymbol\tSynonyms\tdbXrefs
9606\t7157\tTP53\tP53|BOTH\tMIM:191170|Ensembl:ENSG00000141510
9606\t4735\tSEPTIN2\tSEPT2|BOTH|TP53\t-
9606\t55016\tMARCHF1\tMARCH1\t-
9606\t25912\tC1orf43\t-\t-
"""


def genes_of(names, columns=None, **options):
    values = np.arange(3.0 * len(names)).reshape(-1, 3) / 7
    frame = pd.DataFrame(values, pd.Index(names, name="gene"), list("abc"))
    return list(read(frame.assign(**columns or {}), **options).genes)


@pytest.mark.parametrize(
    ("written", "gene"),
    [
        ("ENSG00000182378.14_PAR_Y", "ENSG00000182378"),
        ("ENSMUSG00000000001.4", "ENSMUSG00000000001"),
        ("AC004381.6", "AC004381.6"),
        ("TP53|7157", "TP53"),
        ("?|100130426", "100130426"),
        ("ENSG00000141510.1|TP53", "TP53"),
        ("TP53 (7157)", "TP53"),
        ("7157.0", "7157"),
        ("A /// A", "A"),
        ("DDR1 /// MIR4640", "DDR1"),
        ("NME1-NME2///NME2", "NME2"),
        ("HBA1 /// HBA2", None),
        ("2-Sep", "SEPT2"),
        ("Sep-09", "SEPT9"),
        ("15-Sep", "SEP15"),
        ("05. Mrz", "MARCH5"),
        ("1-Dec", "DEC1"),
        ("2024-09-07 00:00:00", "SEPT7"),
        ("9/2/2024", "SEPT2"),
        ("9/3/2024", None),
        ("1-Mar", None),
        ("NA", "NA"),
        ("too_low_aQual", None),
        ("---", None),
    ],
)
def test_names(written, gene):
    assert genes_of([written, "ZZ1", "ZZ2"]) == [*filter(None, [gene]), "ZZ1", "ZZ2"]


def test_dates_follow_the_species_and_the_locale():
    assert genes_of(["2-Sep", "Actb", "Trp53"]) == ["Actb", "Sept2", "Trp53"]
    assert genes_of(["2002-09-01", "2007-09-01", "ZZ1"]) == ["SEPT2", "SEPT7", "ZZ1"]


def test_an_ambiguous_date_is_reported(capsys):
    assert genes_of(["1-Mar", "1-Mar", "ZZ1"]) == ["ZZ1"]
    assert "2 rows (1-Mar): a date that could be MARC1 or MARCH1" in capsys.readouterr().err


def test_many_rows_called_na_have_no_name():
    assert genes_of(["NA", "NA", "ZZ1"]) == ["ZZ1"]


def test_a_table_brings_every_kind_of_name_to_the_current_symbol(tmp_path):
    table = write(tmp_path, "gene_info", GENE_INFO)
    names = ["7157", "ENSG00000141510.9", "P53", "TP53", "2-Sep", "C1ORF43", "BOTH", "191170"]
    found = read_identifiers(table).symbols(pd.Index(names))
    assert list(found) == [*["TP53"] * 4, "SEPTIN2", "C1orf43", "BOTH", "191170"]
    entrez = {"Entrez_Gene_Id": [55016, None]}
    assert genes_of(["1-Mar", "SEPT2"], entrez, identifiers=table) == ["MARCHF1", "SEPTIN2"]
    assert genes_of(["P53", "TP53"], identifiers=table) == ["P53", "TP53"]


@pytest.mark.parametrize(
    ("written", "genes"),
    [
        (["COX1", "CYTB", "ND4L", "TRNP1"], ["MT-CO1", "MT-CYB", "MT-ND4L", "TRNP1"]),
        (["MT.CO1", "MTND1", "MTOR"], ["MT-CO1", "MT-ND1", "MTOR"]),
        (["COX1", "COX2", "IL6"], ["COX1", "COX2", "IL6"]),  # a panel's cyclooxygenases
        (["Actb", "Alb", "Trp53", "COX1", "CYTB"], ["Actb", "Alb", "Trp53", "mt-Co1", "mt-Cytb"]),
    ],
)
def test_mitochondrial_genes_have_one_spelling(written, genes):
    assert genes_of(written) == genes


def test_modules_with_ncbis_spelling_still_find_their_genes(capsys):
    ncbi = ["COX1", "COX2", "ND1", "ND2"]
    modules = genebraid.import_modules({"M": ["A", "B", "C", "D"]})
    modules = replace(modules, table=modules.table.assign(gene=ncbi))
    values = np.random.default_rng(0).normal(8, 1, (4, 12))
    for names in (ncbi, ["MT-CO1", "MT-CO2", "MT-ND1", "MT-ND2"]):
        cohort = pd.DataFrame(values, pd.Index(names, name="gene")).add_prefix("s")
        genebraid.score(modules, cohort)
        assert "4 of 4 module members" in capsys.readouterr().err
