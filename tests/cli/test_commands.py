import os
import shutil
import subprocess
import sys

import pytest

import genebraid
from genebraid.cli import application

COMMANDS = [command.name for command in application().registered_commands]


@pytest.mark.parametrize("name", COMMANDS)
def test_each_help_has_an_example(cli, name):
    assert f"Example:\n    genebraid {name}" in cli(name, "--help").stdout


def test_starting_up_imports_no_heavy_library():
    script = "import sys, genebraid.cli; genebraid.cli.application(); "
    script += "print({'numpy', 'pandas', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


# Each takes 0.03 to 0.3 s to import, which is much of a small job.
HEAVY = ["igraph", "matplotlib", "numba", "requests", "scipy.linalg", "scipy.stats", "sklearn"]
LOADED = f"""
import atexit, sys
from genebraid.cli import main
atexit.register(lambda: print("Loaded:", *[name for name in {HEAVY} if name in sys.modules]))
main()
"""


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("light")
    genebraid.simulate(genes=400, samples=[80], modules=4).write(folder)
    (cohort,) = folder.glob("cohorts/*.tsv.gz")
    genebraid.modules(cohort, folder / "out", runs=2)
    shutil.copy(cohort, folder / "a.tsv.gz")
    shutil.copy(*folder.glob("cohorts/*.clinical.tsv"), folder / "a.clinical.tsv")
    return folder


@pytest.mark.parametrize(
    ("command", "needed"),
    [
        ("compare out out", []),
        ("enrich out --gene-sets gene_sets.gmt", ["numba", "scipy.linalg"]),
        ("mutations out a.tsv.gz --maf mutations.maf", []),
        ("traits out a.tsv.gz --clinical a.clinical.tsv", []),
        ("score out a.tsv.gz", []),
        ("inspect a.tsv.gz", ["scipy.linalg"]),
        ("stratify out a.tsv.gz", ["scipy.linalg"]),
    ],
)
def test_a_light_command_loads_only_the_heavy_libraries_that_it_needs(inputs, command, needed):
    printed = subprocess.check_output(
        [sys.executable, "-c", LOADED, *command.split()], cwd=inputs, text=True
    )
    assert set(printed.split("Loaded:")[1].split()) <= set(needed)


@pytest.mark.parametrize(
    ("argument", "status", "printed"),
    [("a.tsv.gz", 0, "occur twice.\n"), ("absent.tsv", 2, "no such file")],
)
def test_the_process_ends_with_all_its_output_and_its_status(inputs, argument, status, printed):
    done = subprocess.run(
        [sys.executable, "-m", "genebraid", "inspect", argument],
        cwd=inputs,
        env=os.environ | {"PYTHONUNBUFFERED": ""},
        capture_output=True,
        text=True,
    )
    assert done.returncode == status
    assert printed in (done.stderr if status else done.stdout)


def test_the_shell_completes_commands(cli, monkeypatch):
    monkeypatch.setenv("_GENEBRAID_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", "genebraid mod")
    monkeypatch.setenv("COMP_CWORD", "1")
    assert cli().stdout.split() == ["modules"]
