"""The command line: a command for each step, made from its declaration."""

import atexit
import gc
import inspect
import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from genebraid.core.errors import InputError
from genebraid.core.options import Field
from genebraid.runtime import console
from genebraid.runtime.resources import OBJECTS_PER_COLLECTION
from genebraid.steps.declaration import Command, commands, find_command, help_of
from genebraid.version import __version__

_INTERRUPTED = 130
_QUIET = ("--quiet", "-q")
# The libraries read these as they are imported.
_ENVIRONMENT = {
    "VECLIB_MAXIMUM_THREADS": "1",  # Apple's BLAS takes its thread count from here alone
    "OPENBLAS_NUM_THREADS": "1",  # its idle threads would spin
    "PYDANTIC_DISABLE_PLUGINS": "1",  # it would look through every installed package
    "ARROW_DEFAULT_MEMORY_POOL": "system",  # its own clears megabytes for each new thread
}


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"genebraid {__version__}")
        raise typer.Exit


def _common(
    context: typer.Context,
    quiet: Annotated[bool, typer.Option(*_QUIET, help="No notes or progress.")] = False,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    context.with_resource(console.quiet() if quiet else nullcontext())


def _parameter(field: Field) -> inspect.Parameter:
    """An option that is not typed arrives as None, so that a recipe or earlier step may set it."""
    option = field.option
    # In Python a result may be only returned. Here it would be lost.
    required = field.required or (field.name == "out" and field.default is None)
    kind: Any = field.choices[0] if len(field.choices) == 1 and not field.several else str
    kind = Path if option.files and field.name != "genes" else kind
    settings: dict[str, Any] = {"help": help_of(field), "show_default": False}
    if option.argument:
        declared = typer.Argument(metavar=option.metavar, **settings)
    else:
        flags = [field.flag, "-o"] if field.name == "out" else [field.flag]
        is_pair = kind is bool and field.default
        declared = typer.Option(*([] if is_pair else flags), metavar=option.metavar, **settings)
    return inspect.Parameter(
        field.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=inspect.Parameter.empty if required else None,
        annotation=Annotated[list[kind] if field.several else kind, declared],
    )


def _callback(command: Command) -> Callable[..., None]:
    def call(**options: Any) -> None:
        job = command.job(**options)
        gc.freeze()
        gc.enable()
        for line in job.options.printed(job):
            print(line)

    parameters = [_parameter(field) for field in command.fields.values()]
    call.__dict__["__signature__"] = inspect.Signature(parameters)
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return call


def application(arguments: Sequence[str] = ()) -> typer.Typer:
    """With the one command that `arguments` name, so that no other is imported; else with all."""
    app = typer.Typer(
        name="genebraid",
        help="Find the gene modules that expression cohorts share, and tie them to patients.",
        epilog="Example: genebraid run cohorts/*.tsv.gz -o out",
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_common)
    named = find_command(next((word for word in arguments if word not in _QUIET), ""))
    chosen = [named] if named and named.example else (commands("study") | commands()).values()
    for command in filter(lambda command: command.example, chosen):
        epilog = f"\b\nExample:\n  genebraid {command.name} {command.example}"
        app.command(command.name, help=command.summary, epilog=epilog)(_callback(command))
    return app


def main() -> None:
    # The libraries make many lasting objects, which the collector would walk again and again.
    # It waits until a job has imported them, and then leaves those alone.
    gc.disable()
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    for variable, value in _ENVIRONMENT.items():
        os.environ.setdefault(variable, value)
    try:
        application(sys.argv[1:])(prog_name="genebraid")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except SystemExit as leaving:
        # Python would wait for the calls that Ctrl-C left behind.
        names = (thread.name for thread in threading.enumerate())
        if leaving.code == _INTERRUPTED and any(name.startswith("interruptible") for name in names):
            os._exit(_INTERRUPTED)
        raise
    finally:
        gc.enable()


def program() -> None:
    """`main` as a whole process, which ends without taking its modules apart one by one."""
    status: object = None

    def leave() -> None:
        if isinstance(status, int):
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status)

    atexit.register(leave)  # the first to be registered is the last to be called
    try:
        main()
    except SystemExit as stop:
        status = stop.code
        raise
