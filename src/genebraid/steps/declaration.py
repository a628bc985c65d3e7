"""What a step is. Each has a file in this folder, and a line in the package's ``__init__.pyi``."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any, Generic, Literal, ParamSpec, TypeVar, cast, get_args

import genebraid
from genebraid.core.options import Field, Options
from genebraid.core.stored import StepResult

if TYPE_CHECKING:
    from genebraid.io.folder import ResultFolder
    from genebraid.steps.job import Job

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")


class Step(Options, Generic[Returned]):
    """A command's options, and its work. The docstring is its help."""

    def run(self, job: Job) -> Returned:
        """Override this to settle options before the result folder is asked, or to keep nothing."""
        return cast(Returned, job.keep())

    def compute(self, job: Job) -> StepResult:
        """Called only if the folder lacks the result. The annotation names the result's class."""
        raise NotImplementedError

    def sentences(self, result: Any) -> Iterator[str]:
        """For the methods text. Options that take files hold the files' names here."""
        return iter(())

    @staticmethod
    def loaded(found: Any, folder: ResultFolder) -> Any:
        """`load`'s attribute, from what was `found`: the result, or a mapping of them by part."""
        return found

    def printed(self, job: Job) -> Iterator[str]:
        """`run` for the command line, which prints these lines."""
        self.run(job)
        return iter(())


@dataclass(frozen=True)
class Command:
    """A step, and its place in the result folder and in a study.

    Attributes
    ----------
    example
        What follows ``genebraid NAME``; "" for a function that has no command.
    attribute
        What `load` calls the result.
    key
        The manifest's name for the result, if not the command's.
    kept
        A step that is kept "per cohort" is computed for each, as `job.cohort`. For one that is
        kept "per question", `name` is that of an analysis.
    keeps_answers
        Whether it sets an earlier result aside when asked something else, as "per question" does.
    in_study
        Whether `run` takes it whenever its inputs are there, or only if it has a section.
    cohorts
        Those of a study that it gets.
    needs_modules
        If it does, a study that has found none leaves it out.
    follows
        The step, besides that which makes the modules, whose result it reads.
    lists_samples
        If a cohort's result does not, its name must say that samples were selected.
    """

    name: str
    step: type[Step[Any]]
    example: str = ""
    attribute: str = ""
    key: str = ""
    kept: Literal["once", "per cohort", "per gene", "per question"] = "once"
    keeps_answers: bool = False
    in_study: Literal["always", "on request", "never"] = "never"
    cohorts: Literal["all", "discovery", "validation"] = "all"
    follows: str = ""
    lists_samples: bool = True
    needs_modules: bool = True

    @property
    def fields(self) -> Mapping[str, Field]:
        return self.step.fields()

    @property
    def summary(self) -> str:
        return (self.step.__doc__ or "").partition("\n")[0]

    @property
    def has_parts(self) -> bool:
        return self.kept in ("per cohort", "per gene")

    @property
    def result(self) -> type[StepResult]:
        name = self.step.compute.__annotations__["return"].rpartition(".")[2]
        return cast(type[StepResult], getattr(genebraid, name, StepResult))

    def __call__(self, **options: Any) -> Any:
        job = self.job(**options)
        return job.options.run(job)

    def job(self, **options: Any) -> Job:
        from genebraid.steps.job import Job

        given = {name: value for name, value in options.items() if value is not None}
        return Job(self, self.step.parse(given), frozenset(given))


def declare(
    name: str, step: Callable[Parameters, Step[Returned]], **about: Any
) -> Callable[Parameters, Returned]:
    """The public function of a step. `about` holds the other attributes of its `Command`."""
    about.setdefault("key", name)
    about.setdefault("keeps_answers", about.get("kept") == "per question")
    command = Command(name, cast(type[Step[Any]], step), **about)
    signature = _signature(command)

    def function(*arguments: Any, **options: Any) -> Any:
        return command(**signature.bind(*arguments, **options).arguments)

    function.__module__, function.__doc__ = "genebraid", _docstring(command)
    function.__name__ = function.__qualname__ = name.replace("import", "import_modules")
    function.__annotations__ = {p.name: p.annotation for p in signature.parameters.values()}
    function.__annotations__["return"] = signature.return_annotation
    function.__dict__.update(__signature__=signature, command=command)
    return function


def command_of(name: str) -> Command:
    return cast(Command, getattr(genebraid, name.replace("import", "import_modules")).command)


def find_command(name: str) -> Command | None:
    function = getattr(genebraid, name.replace("import", "import_modules"), None)
    command: Command | None = getattr(function, "command", None)
    return command if command and command.name == name else None


@cache
def commands(package: str = "steps") -> dict[str, Command]:
    """Those of `package`, by name, in the order in which ``__init__.pyi`` lists them."""
    listed = files(genebraid).joinpath("__init__.pyi").read_text("utf-8").partition("isort: off")[2]
    lines = re.findall(rf"^from \.{package}\.\w+ import (\([^)]*|.*)", listed, re.MULTILINE)
    functions = (
        getattr(genebraid, name) for name in re.findall(r" as ([a-z]\w+)", " ".join(lines))
    )
    return {own.command.name: own.command for own in functions if hasattr(own, "command")}


def _signature(command: Command) -> inspect.Signature:
    def named(annotation: Any) -> Any:
        return getattr(annotation, "__forward_arg__", annotation)

    parameters = [
        inspect.Parameter(
            field.name,
            inspect.Parameter.POSITIONAL_OR_KEYWORD
            if field.positional
            else inspect.Parameter.KEYWORD_ONLY,
            default=inspect.Parameter.empty if field.required else field.default,
            annotation=named(field.type),
        )
        for field in command.fields.values()
    ]
    (returned,) = get_args(command.step.__orig_bases__[-1])  # type: ignore[attr-defined]
    return inspect.Signature(parameters, return_annotation=named(returned))


def help_of(field: Field) -> str:
    repeatable = " Repeatable." if field.several and not field.option.argument else ""
    default = f"  [default: {words}]" if (words := field.default_in_words) else ""
    return field.option.help + repeatable + default


def _docstring(command: Command) -> str:
    text, heading, references = inspect.cleandoc(command.step.__doc__ or "").partition(
        "\nReferences\n"
    )
    options = "".join(f"{name}\n    {help_of(field)}\n" for name, field in command.fields.items())
    return f"{text.rstrip()}\n\nParameters\n----------\n{options}{heading}{references}"
