import subprocess
import sys

import pytest

from genebraid.cli import application

COMMANDS = [command.name for command in application().registered_commands]


@pytest.mark.parametrize("name", COMMANDS)
def test_each_help_has_an_example(cli, name):
    assert f"Example:\n    genebraid {name}" in cli(name, "--help").stdout


def test_starting_up_imports_no_heavy_library():
    script = "import sys, genebraid.cli; genebraid.cli.application(); "
    script += "print({'numpy', 'pandas', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_the_shell_completes_commands(cli, monkeypatch):
    monkeypatch.setenv("_GENEBRAID_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", "genebraid mod")
    monkeypatch.setenv("COMP_CWORD", "1")
    assert cli().stdout.split() == ["modules"]
