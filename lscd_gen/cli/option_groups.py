"""Option groups that build one object: an ``Annotator`` or a ``Layout``."""

from annotationlib import Format
from collections.abc import Callable
from functools import update_wrapper
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import lscd_gen

if TYPE_CHECKING:
    from lscd_gen import Annotator, Layout

type Command = Callable[..., None]
_MODEL_PANEL, _INPUT_PANEL = "Model options", "Input options"


def _create_option(panel: str, metavar: str, help: str, default: str | bool = True) -> Any:
    return Option(metavar=metavar, help=help, show_default=default, rich_help_panel=panel)


Cache = Annotated[
    Path | None,
    _create_option(
        _MODEL_PANEL,
        "DIR",
        "Where model outputs, converted weights and corpus indexes are cached.",
        "the user's cache directory",
    ),
]


def _build_annotator(
    model: Annotated[
        str | None,
        _create_option(
            _MODEL_PANEL, "NAME", "A Hugging Face name or a local directory.", "chosen by language"
        ),
    ] = None,
    engine: Annotated[
        str | None,
        _create_option(
            _MODEL_PANEL, "NAME", "transformers, vllm, or a server's URL.", "the fastest installed"
        ),
    ] = None,
    ray: Annotated[
        str | None,
        _create_option(
            _MODEL_PANEL,
            "[ADDRESS]",
            "Spread the model over Ray workers: local, or on a cluster's HOST:PORT.",
        ),
    ] = None,
    profile: Annotated[
        Path | None, _create_option(_MODEL_PANEL, "FILE", "A profile from `calibrate`.")
    ] = None,
    prompts: Annotated[
        Path | None, _create_option(_MODEL_PANEL, "DIR", "Templates to replace the bundled ones.")
    ] = None,
    cache: Cache = None,
) -> Annotator:
    return lscd_gen.Annotator(model, engine=engine, ray=ray, profile=profile, prompts=prompts, cache=cache)


def _build_layout(
    column: Annotated[
        list[str] | None,
        _create_option(
            _INPUT_PANEL, "ROLE=NAME", "Which column holds what, such as text=Body. Can be repeated."
        ),
    ] = None,
    encoding: Annotated[
        list[str] | None,
        _create_option(
            _INPUT_PANEL,
            "[FILES=]NAME",
            "The encoding of the corpus, or of some files, such as old/*.txt=cp1252. Can be repeated.",
            "utf-8",
        ),
    ] = None,
    date_format: Annotated[
        str,
        _create_option(
            _INPUT_PANEL, "PATTERN", "For dates without a full year: such as %d/%m/%y, excel or unix."
        ),
    ] = "",
    group: Annotated[
        str,
        _create_option(
            _INPUT_PANEL,
            "COLUMN",
            "Compare a column's values, or with `folder` directories, instead of periods.",
        ),
    ] = "",
) -> Layout:
    columns = {}
    for assignment in column or ():
        role, separator, name = assignment.partition("=")
        if not separator:
            raise lscd_gen.InputError(f"--column must have the form ROLE=NAME, such as text={assignment}.")
        columns[role.strip().lower()] = name
    encodings = dict(assignment.rpartition("=")[::2] for assignment in encoding or ["utf-8"])
    return lscd_gen.Layout(
        columns=columns,
        encoding=encodings if any(encodings) else encodings[""],
        date_format=date_format,
        group=group,
    )


def get_parameters(function: Callable[..., object]) -> dict[str, Parameter]:
    """Return the parameters of ``function`` by name, without importing types that only annotate it."""
    return dict(signature(function, annotation_format=Format.FORWARDREF).parameters)


def replace_parameters(command: Command, wrapper: Command, parameters: dict[str, Parameter]) -> Command:
    """Return ``wrapper`` with the name and help of ``command``, declared as taking ``parameters``."""
    keywords = [parameter.replace(kind=Parameter.KEYWORD_ONLY) for parameter in parameters.values()]
    update_wrapper(wrapper, command)
    wrapper.__signature__ = Signature(keywords)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in keywords}
    return wrapper


def _create_group_decorator(
    name: str, factory: Callable[..., object], excluded_option: str = ""
) -> Callable[[Command], Command]:
    """Typer has no option groups, so a command's parameter ``name`` is replaced by those of ``factory``."""
    options = {key: option for key, option in get_parameters(factory).items() if key != excluded_option}

    def decorate_command(command: Command) -> Command:
        def run_command(**arguments: object) -> None:
            value = factory(**{key: arguments.pop(key) for key in options})
            command(**arguments, **{name: value})

        parameters = {key: parameter for key, parameter in get_parameters(command).items() if key != name}
        return replace_parameters(command, run_command, parameters | options)

    return decorate_command


with_model = _create_group_decorator("model", _build_annotator)
with_uncalibrated_model = _create_group_decorator("model", _build_annotator, excluded_option="profile")
with_layout = _create_group_decorator("layout", _build_layout)
