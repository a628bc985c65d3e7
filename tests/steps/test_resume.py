import random
import signal
import subprocess
import sys
import time

import pytest

import genebraid
from genebraid.io.checkpoint import Checkpoint
from genebraid.methods.pgcna import search


def tables(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.tsv")}


@pytest.fixture(scope="module")
def files(study, tmp_path_factory):
    return sorted((study.write(tmp_path_factory.mktemp("study")) / "cohorts").glob("*.tsv.gz"))


@pytest.fixture(scope="module")
def expected(files, tmp_path_factory):
    out = tmp_path_factory.mktemp("whole")
    genebraid.modules(files, out)
    return tables(out)


def start(files, out, *options):
    """A `modules` process that has finished importing, and checkpoints after every task."""
    script = (
        "import genebraid.steps.job, genebraid.methods.pgcna.search, genebraid.cli\n"
        "genebraid.methods.pgcna.search.CHECKPOINT_SECONDS = 0\n"
        # A shell's background job, as the tests may be, hands down an ignored Ctrl-C.
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "print(flush=True); genebraid.cli.main()"
    )
    command = [sys.executable, "-c", script, "modules", *files, "-o", out, *options]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    process.stdout.readline()
    return process


def test_a_rerun_after_a_kill_gives_the_uninterrupted_tables(files, expected, tmp_path):
    with start(files, tmp_path / "whole") as process:
        began = time.monotonic()
    duration = time.monotonic() - began
    moments = random.Random(0)
    for attempt in range(6):
        out = tmp_path / str(attempt)
        with start(files, out) as process:
            time.sleep(moments.uniform(0, duration))
            process.kill()
        genebraid.modules(files, out)
        assert tables(out) == expected


def test_ctrl_c_ends_a_run_that_would_take_hours(files, tmp_path):
    with start(files, tmp_path / "out", "--runs", "10000000") as process:
        time.sleep(2)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    assert not (tmp_path / "out/modules.tsv").exists()


def test_ctrl_c_does_not_wait_for_a_decomposition(files, tmp_path):
    script = (
        "import os, signal, time, genebraid.cli\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from genebraid.methods.hogsvd import components\n"
        "components._leading = lambda *_: (os.kill(os.getpid(), signal.SIGINT), time.sleep(3600))\n"
        "genebraid.cli.main()"
    )
    words = ["modules", *files, "--method", "hogsvd", "--threads", "1", "-o", tmp_path]
    assert subprocess.run([sys.executable, "-c", script, *words], timeout=300).returncode == 130


def test_two_runs_at_once_leave_one_whole_result(files, expected, tmp_path):
    genebraid.modules(files, tmp_path / "other", edges_per_gene=4)
    out = tmp_path / "out"
    with start(files, out) as one, start(files, out, "--edges-per-gene", "4") as other:
        pass
    assert one.returncode == other.returncode == 0
    assert tables(out) in (expected, tables(tmp_path / "other"))


@pytest.mark.parametrize(("options", "resumes"), [({}, True), ({"keep_variant": 0.7}, False)])
def test_the_network_resumes_only_its_own_checkpoint(
    files, expected, tmp_path, monkeypatch, capsys, options, resumes
):
    save, saved = Checkpoint.save, []

    def save_then_die(checkpoint, arrays):
        save(checkpoint, arrays)
        saved.append(arrays)
        if len(saved) == 12:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(search, "CHECKPOINT_SECONDS", 0)
        patch.setattr(Checkpoint, "save", save_then_die)
        with pytest.raises(KeyboardInterrupt):
            genebraid.modules(files, tmp_path, threads=2, **options)
    genebraid.modules(files, tmp_path, threads=1)
    assert ("Resuming" in capsys.readouterr().err) == resumes
    assert tables(tmp_path) == expected
    assert not list(tmp_path.rglob("*.npz"))
