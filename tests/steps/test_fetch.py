import gzip
import io
import tarfile
import threading
import zipfile
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from input_files import read, zipped

import genebraid
from genebraid import InputError
from genebraid.io import download
from genebraid.io.tables import read_table

GEO = "/ftp.ncbi.nlm.nih.gov/geo"
GENE_INFO = "/ftp.ncbi.nlm.nih.gov/gene/DATA/GENE_INFO/Mammalia/Homo_sapiens.gene_info.gz"
CHALLENGE = b"\xef\xbb\xbf\n<!-- wait --><script src=recaptcha.js></script>"
SERIES = f"{GEO}/series/GSE1nnn/GSE1234"
MSIGDB = "/data.broadinstitute.org/gsea-msigdb/msigdb/release"
PACKED = gzip.compress(b"#tax_id\tGeneID\tSymbol\n9606\t1\tA1BG\n", mtime=0)


class Handler(BaseHTTPRequestHandler):
    """Each path has a list of answers, the last of which repeats."""

    def do_GET(self):
        answers = self.server.answers.get(self.path, [404])
        answer = answers[min(self.server.asked[self.path], len(answers) - 1)]
        self.server.asked[self.path] += 1
        if answer == "stall":
            self.server.finished.wait()
            return
        status, wait = answer if isinstance(answer, tuple) else (answer, None)
        self.send_response(status if isinstance(status, int) else 200)
        if wait:
            self.send_header("Retry-After", wait)
        body = answer if isinstance(answer, bytes) else b""
        self.send_header("Content-Length", len(body) + 100 * (answer == "hang up"))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as own:
        own.answers, own.asked, own.finished = {}, Counter(), threading.Event()
        monkeypatch.setenv("GENEBRAID_MIRROR", f"http://127.0.0.1:{own.server_port}")
        monkeypatch.setenv("GENEBRAID_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "BACKOFF_SECONDS", 0)
        threading.Thread(target=own.serve_forever, args=(0.01,)).start()
        yield own
        own.finished.set()
        own.shutdown()


def series(platform, rows, more=""):
    text = more + (
        '!Series_supplementary_file\t"ftp://host/suppl/GSE1234_counts.csv"\n'
        '!Series_supplementary_file\t"ftp://host/suppl/GSE1234_RAW.tar"\n'
        f'!Sample_geo_accession\t"GSM1"\n!Sample_platform_id\t"{platform}"\n'
        f'!series_matrix_table_begin\n"ID_REF"\t"GSM1"\n{rows}!series_matrix_table_end\n'
    )
    return [gzip.compress(text.encode(), mtime=0)]


def platform(name, gene):
    return (
        f"^PLATFORM = {name}\n!platform_table_begin\nID\tSymbol\n1\t{gene}\n!platform_table_end\n"
    )


def test_a_series_on_two_platforms_is_a_folder_of_cohorts_and_is_cached(server, cli):
    matrix = f"{GEO}/series/GSE1nnn/GSE1234/matrix/"
    names = {gpl: f"GSE1234-{gpl}_series_matrix.txt.gz" for gpl in ("GPL96", "GPL5175")}
    viewer = "/www.ncbi.nlm.nih.gov/geo/query/acc.cgi?targ=self&acc=GPL5175&form=text&view=full"
    annotation = gzip.compress(platform("GPL96", "A").encode())
    server.answers = {
        matrix: [f"<html>{' '.join(names.values())}</html>".encode()],
        **{matrix + name: series(gpl, "1\t5.5\n") for gpl, name in names.items()},
        f"{GEO}/platforms/GPLnnn/GPL96/annot/GPL96.annot.gz": [annotation],
        viewer: [platform("GPL5175", "B").encode()],
    }
    folder = cli("fetch", "geo", "gse1234").stdout.strip()
    details = genebraid.inspect(folder).files["details"]
    assert "Genes: B" in details[0]
    assert "Genes: A" in details[1]
    server.asked.clear()
    assert list(map(str, genebraid.fetch("geo", "GSE1234"))) == [folder]
    assert not server.asked


def serve_sequencing(server, more="", files=()):
    name = "GSE1234_series_matrix.txt.gz"
    server.answers = {
        f"{SERIES}/matrix/": [name.encode()],
        f"{SERIES}/matrix/{name}": series("GPL1", "", more),
        f"{SERIES}/suppl/GSE1234_counts.csv": [b"gene,GSM1\nA,5\n"],
    } | {f"{SERIES}/suppl/{name}": [body] for name, body in dict(files).items()}


def archive(kind, files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") if kind == "zip" else tarfile.open("", "w", buffer) as own:
        for name, body in files.items():
            if kind == "zip":
                own.writestr(name, body)
            else:
                (member := tarfile.TarInfo(name)).size = len(body)
                own.addfile(member, io.BytesIO(body))
    return buffer.getvalue()


def test_a_series_without_values_offers_its_supplementary_files(server, capsys):
    serve_sequencing(server, '!Sample_supplementary_file_1\t"ftp://host/GSM1.bw"\n')
    genebraid.fetch("geo", "GSE1234")
    assert "--supplementary for: GSE1234_counts.csv\n" in capsys.readouterr().err
    server.asked.clear()
    _, counts = genebraid.fetch("geo", "GSE1234", supplementary=True)
    assert read(counts).values.tolist() == [[5]]
    genebraid.fetch("geo", "GSE1234")
    assert server.asked.total() == 1


def test_ncbis_counts_are_a_cohort_with_its_samples(server):
    serve_sequencing(server, '!Sample_characteristics_ch1\t"tissue: liver"\n')
    address = (
        "/www.ncbi.nlm.nih.gov/geo/download/?type=rnaseq_counts&acc=GSE1234&format=file"
        "&file=GSE1234_raw_counts_GRCh38.p13_NCBI.tsv.gz"
    )
    server.answers[address] = [
        CHALLENGE,
        gzip.compress(b"GeneID\tGSM1\tGSM2\n7157\t90\t1\n672\t4\t0\n", mtime=0),
    ]
    with pytest.raises(InputError, match="check for robots"):
        genebraid.fetch("geo", "GSE1234", retries=0)
    cohort = read(*genebraid.fetch("geo", "GSE1234"))
    assert cohort.to_frame()["GSM1"].to_dict() == {"672": 4, "7157": 90}
    assert cohort.clinical.loc["GSM1", "tissue"] == "liver"


def test_archives_become_folders(server):
    samples = {
        f"GSM{n}_a.counts.txt.gz": gzip.compress(b"A\t%d\nB\t70\n" % n, mtime=0) for n in (1, 2)
    }
    tables = {"tables/a.csv": b"gene,S\nA,1\n", "tables/b.csv": b"b", "__MACOSX/._a": b""}
    files = {"GSE1234_RAW.tar": archive("tar", samples), "more.zip": archive("zip", tables)}
    more = '!Series_supplementary_file\t"ftp://host/more.zip"\n!Sample_title\t"liver 1"\n'
    serve_sequencing(server, more, files)
    server.answers[f"{SERIES}/suppl/GSE1234_RAW.tar"].insert(0, files["GSE1234_RAW.tar"][:530])
    paths = series_folder, zipped_folder, _, raw = genebraid.fetch(
        "geo", "GSE1234", supplementary=True
    )
    assert sorted(path.name for path in zipped_folder.iterdir()) == ["a.csv", "b.csv"]
    cohort = read(raw, samples=next(series_folder.glob("*matrix*")))
    assert cohort.values.tolist() == [[1, 2], [70, 70]]
    assert cohort.clinical["title"].iloc[0] == "liver 1"
    assert genebraid.fetch("geo", "GSE1234", supplementary=True) == paths


def test_no_member_lands_outside_its_folder(server, tmp_path):
    serve_sequencing(server, files={"GSE1234_RAW.tar": archive("tar", {"../a": b"a", "/b:": b"b"})})
    raw = genebraid.fetch("geo", "GSE1234", supplementary=True)[-1]
    assert sorted(path.name for path in raw.iterdir()) == ["a", "b_"]


@pytest.mark.parametrize(
    ("link", "address", "name"),
    [
        ("GSE1234%5Fa%2Bb%2Ecsv", "GSE1234_a%2Bb.csv", "GSE1234_a+b.csv"),
        ("5%_O2 (a).csv", "5%25_O2%20%28a%29.csv", "5%_O2 (a).csv"),
        ("10%FBS.csv", "10%25FBS.csv", "10%FBS.csv"),
        ("5%24h.csv", "5%2524h.csv", "5%24h.csv"),
    ],
)
def test_names_with_a_percent_sign(server, link, address, name):
    serve_sequencing(server, f'!Series_supplementary_file\t"ftp://host/{link}"\n', {address: b"a"})
    assert genebraid.fetch("geo", "GSE1234", supplementary=True)[1].name == name


def test_a_challenge_in_place_of_the_listing_is_retried_and_not_kept(server):
    serve_sequencing(server)
    server.answers[f"{SERIES}/matrix/"][:0] = [CHALLENGE] * 2
    with pytest.raises(InputError, match="check for robots"):
        genebraid.fetch("geo", "GSE1234", retries=0)
    assert genebraid.fetch("geo", "GSE1234")[0].name == "GSE1234"


@pytest.mark.parametrize("status", [403, 429, 503])
def test_retry_after_is_waited_for(server, monkeypatch, status):
    waits = []
    monkeypatch.setattr("urllib3.util.retry.time.sleep", waits.append)
    server.answers = {GENE_INFO: [(status, "7"), PACKED]}
    genebraid.fetch("identifiers")
    assert 7 in waits


@pytest.mark.parametrize(
    ("name", "options", "file"),
    [
        ("hallmark", {}, "2026.1.Hs/h.all.v2026.1.Hs"),
        ("H", {"release": "7.5.1"}, "7.5.1/h.all.v7.5.1"),
        ("c2.cp.kegg", {}, "2026.1.Hs/c2.cp.kegg_legacy.v2026.1.Hs"),
        ("kegg_legacy", {"release": "2023.1"}, "2023.1.Hs/c2.cp.kegg.v2023.1.Hs"),
        ("C5:GO:BP", {"release": "7.0"}, "7.0/c5.bp.v7.0"),
        ("c2.cp.reactome", {"species": "mouse"}, "2026.1.Mm/m2.cp.reactome.v2026.1.Mm"),
        ("c3.tft.gtrd", {"species": "mouse"}, "2026.1.Mm/m3.gtrd.v2026.1.Mm"),
        ("m8.all", {}, "2026.1.Mm/m8.all.v2026.1.Mm"),
    ],
)
def test_msigdb_names_follow_release_and_species(server, name, options, file):
    server.answers = {f"{MSIGDB}/{file}.symbols.gmt": [b"sets"]}
    assert genebraid.fetch("msigdb", name, **options)[0].read_text() == "sets"


def test_a_cache_that_cannot_be_written_names_the_option(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="--cache"):
        genebraid.fetch("identifiers", cache=tmp_path / "file")


def test_gene_sets_the_ontology_and_the_network(server):
    reactome = "/reactome.org/download/tools/ReactomeFIs"
    server.answers = {
        f"{MSIGDB}/2026.1.Mm/mh.all.v2026.1.Mm.symbols.gmt": [b"hallmarks"],
        f"{MSIGDB}/2025.1.Hs/c2.cp.reactome.v2025.1.Hs.symbols.gmt": [b"pathways"],
        "/current.geneontology.org/ontology/go-basic.obo": [b"terms"],
        "/current.geneontology.org/annotations/gaf/HUMAN-uniprot.gaf.gz": [403],
        "/current.geneontology.org/annotations/goa_human.gaf.gz": [PACKED],
        f"{reactome}/FIsInGene_04142025_with_annotations.txt.zip": [zipped("Gene1\tGene2\nA\tB\n")],
    }
    assert genebraid.fetch("msigdb", "hallmark", species="mouse")[0].read_text() == "hallmarks"
    assert (
        genebraid.fetch("msigdb", "C2:CP:REACTOME", release="2025.1")[0].read_text() == "pathways"
    )
    assert [path.name for path in genebraid.fetch("go")] == ["go-basic.obo", "goa_human.gaf.gz"]
    assert read_table(genebraid.fetch("interactions")[0]).to_numpy().tolist() == [["A", "B"]]


@pytest.mark.parametrize(
    "failure", [503, 403, "stall", "hang up", PACKED[:-5], b"<html>Sign in", CHALLENGE, b""]
)
def test_a_failure_is_retried_and_never_cached(server, tmp_path, failure):
    server.answers = {GENE_INFO: [failure, failure, PACKED, failure]}
    with pytest.raises(InputError, match="try later"):
        genebraid.fetch("identifiers", retries=0, timeout=0.3)
    assert not list(tmp_path.glob("*/*"))
    (path,) = genebraid.fetch("identifiers", timeout=0.3)
    with pytest.raises(InputError, match="try later"):
        genebraid.fetch("identifiers", retries=0, timeout=0.3, refresh=True)
    assert path.read_bytes() == PACKED


@pytest.mark.parametrize(
    ("arguments", "message", "requests"),
    [
        (["geo", "GSE1"], "404", 1),
        (["geo", "GSM1"], "no GEO accession", 0),
        (["geo"], "needs names", 0),
        (["msigdb", "pathways"], "no MSigDB collection", 0),
        (["msigdb", "kegg", "--species", "mouse"], "no kegg for the mouse", 0),
        (["msigdb", "mh", "--release", "7.4"], "no mh for the mouse", 0),
        (["msigdb", "h", "--release", "latest"], "--release needs", 0),
        (["interactions", "--species", "mouse"], "human genes only", 0),
    ],
)
def test_mistakes_exit_with_their_cause(server, cli, arguments, message, requests):
    done = cli("fetch", *arguments)
    assert (done.returncode, server.asked.total()) == (2, requests)
    assert message in done.stderr
