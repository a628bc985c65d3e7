"""What every benchmark shares: its arguments, its stopwatches and its table."""

import argparse
import compileall
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import genebraid
from genebraid.core.options import as_list

# As pip does on installing. A checkout under PYTHONDONTWRITEBYTECODE would compile at each start.
compileall.compile_dir(genebraid.__path__[0], quiet=2)

GENEBRAID = [sys.executable, "-m", "genebraid"]


class Cost(NamedTuple):
    seconds: float
    gigabytes: float
    output: str
    cpu_seconds: float


def arguments(description, **extra):
    """Parse --data, and one more path option for each keyword (its value is the help)."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="public data")
    for name, text in extra.items():
        parser.add_argument(f"--{name}", type=Path, help=text)
    return parser.parse_known_args()[0]


def flags(options):
    return [
        word
        for name, values in options.items()
        for value in as_list(values)
        for word in (f"--{name.replace('_', '-')}", value)
    ]


def process(*command, **environment):
    """Wall time, peak resident memory and stdout of a whole process."""
    with tempfile.TemporaryDirectory() as scratch:
        peak = Path(scratch, "peak")
        start = time.perf_counter()
        # GNU time, since a child's own ru_maxrss starts from this process's size.
        done = subprocess.run(
            ["/usr/bin/time", "-f", "%M %U %S", "-o", peak, *map(str, command)],
            env=os.environ | environment,
            capture_output=True,
            text=True,
        )
        seconds = time.perf_counter() - start
        if done.returncode:
            sys.exit(f"{command} failed:\n{done.stderr[-2000:]}")
        kilobytes, user, system = map(float, peak.read_text().split())
        return Cost(seconds, kilobytes * 1024 / 1e9, done.stdout, user + system)


def ctrl_c(work, command, waits):
    """The row of the slowest answer to Ctrl-C, sent so many seconds after a new start."""
    answers = []
    for wait in waits:
        with (
            tempfile.TemporaryDirectory() as out,
            subprocess.Popen(
                [*GENEBRAID, *map(str, command), "-o", out],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                # A shell's background job would hand down an ignored Ctrl-C.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as running,
        ):
            try:
                if running.wait(wait):
                    sys.exit(f"{command} failed.")
                break
            except subprocess.TimeoutExpired:
                running.send_signal(signal.SIGINT)
                answers.append(seconds(running.wait, 1))
    slowest = f"{max(answers):.2f} s" if answers else "it had finished"
    row(f"Ctrl-C in {work}: the slowest of {len(answers)}", slowest, target="2 s")


def seconds(function, repeats=3):
    """The best of `repeats` calls; with more than one, compilation is left out."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def row(work, ours, peer="", result="", target=""):
    """Print one row of the Markdown tables in docs/benchmarks.md."""
    print(f"| {work} | {ours} | {peer} | {result} | {target} |", flush=True)


def versus(work, ours, peer_name, peer, target):
    row(work, f"{ours:.3g} s", f"{peer_name}: {peer:.3g} s", f"{peer / ours:.1f}x", target)
