"""Writes docs/schemas, and the reference's tables, from the code: `make reference`.

A table stands between `<!-- generated: NAME -->` and `<!-- end -->`, where NAME is a key of
`TABLES`. The text around it is written by hand.
"""

import inspect
import json
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import time
from functools import partial
from pathlib import Path
from typing import Any, get_args

import click
from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

import penumbra
from penumbra import cli
from penumbra.contract import messages
from penumbra.contract.commands import Command
from penumbra.contract.schemas import schemas
from penumbra.contract.situations import WORDINGS
from penumbra.hub.settings import HubSettings
from penumbra.settings import RemoteSettings, Settings

DOCS = Path(__file__).parent
MISSING = "NO DESCRIPTION"
_BLOCK = re.compile(r"(<!-- generated: (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)


def _table(heads: str, rows: Iterable[Iterable[str]]) -> str:
    columns = zip(heads.split(","), *rows, strict=True)
    filled = [column for column in columns if any(column[1:])]
    lines = [" | ".join(c.replace("|", "\\|") for c in row) for row in zip(*filled, strict=True)]
    rule = "|---" * len(filled)
    return f"| {lines[0]} |\n{rule}|\n" + "".join(f"| {line} |\n" for line in lines[1:])


def _inner_model(annotation: Any) -> type[BaseModel] | None:
    if inspect.isclass(annotation) and not get_args(annotation):
        return annotation if issubclass(annotation, BaseModel) else None
    return next(filter(None, map(_inner_model, get_args(annotation))), None)


def _allowed(schema: dict[str, Any]) -> str:
    """The range or the choices of a value, from its JSON schema."""
    schema = schema.get("anyOf", [schema])[0]
    if choices := schema.get("enum") or schema.get("items", {}).get("enum"):
        return ", ".join(f"`{each}`" for each in choices)
    if "maximum" in schema:
        above = f"over {schema['exclusiveMinimum']}" if "exclusiveMinimum" in schema else ""
        return f"{schema.get('minimum', above)} to {schema['maximum']}"
    most = schema.get("maxItems") if "prefixItems" not in schema else None
    return f"a list of up to {most}" if most else ""


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if field.default_factory or field.default in (None, ()):
        return ""
    written = json.dumps(to_jsonable_python(field.default)).replace(':00"', '"')
    if isinstance(field.default, tuple) and isinstance(field.default[0], time):
        written = written.replace('", "', "-").strip("[]")
    return f"`{written.removesuffix('.0')}`"


def _settings(model: type[BaseModel], keys: Iterable[str]) -> str:
    properties, fields = model.model_json_schema()["properties"], model.model_fields
    rows = (
        (f"`{k}`", _default(fields[k]), _allowed(properties[k]), fields[k].description or MISSING)
        for k in keys
    )
    return _table("Key,Default,Allowed,Meaning", rows)


def _setting_tables(name: str, model: type[BaseModel]) -> Iterator[tuple[str, Callable[[], str]]]:
    """One for the keys that each class adds, and one for each table inside the file."""
    for part in model.__mro__[: model.__mro__.index(BaseModel)]:
        keys = [key for key in inspect.get_annotations(part) if key in model.model_fields]
        yield part.__name__, partial(_settings, model, keys)
    for key, field in model.model_fields.items():
        if inner := _inner_model(field.annotation):
            yield f"{name}.{key}", partial(_settings, inner, inner.model_fields)


def _fields(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, str, str]]:
    properties = model.model_json_schema()["properties"]
    for key, field in model.model_fields.items():
        name = field.alias or key
        if model is messages.Health and key in messages.Status.model_fields:
            continue
        # These have a table of their own.
        allowed = "" if name in ("situation", "code", "command") else _allowed(properties[name])
        yield f"`{prefix}{name}`", allowed, field.description or MISSING
        if inner := _inner_model(field.annotation):
            yield from _fields(inner, f"{prefix}{name}.")


def _payload(model: type[BaseModel]) -> str:
    return _table("Field,Values,Meaning", _fields(model))


def _commands(context: click.Context) -> Iterator[click.Context]:
    if isinstance(group := context.command, click.Group):
        for name in group.list_commands(context):
            if (command := group.get_command(context, name)) and not command.hidden:
                yield (child := click.Context(command, context, name))
                yield from _commands(child)


def _options(context: click.Context) -> list[tuple[str, str]]:
    return [
        (
            f"`{record[0].removesuffix(' RANGE')}`",
            " ".join(record[1].split()) if each.help else MISSING,
        )
        for each in context.command.params
        if isinstance(each, click.Option) and (record := each.get_help_record(context))
    ]


def _command_reference() -> str:
    """An option that several commands share is described under the first of them."""
    parts: list[str] = []
    first: dict[tuple[str, str], str] = {}
    for context in _commands(click.Context(cli.penumbra, info_name="penumbra")):
        command, path = context.command, context.command_path
        parts.append(f"## {path}\n")
        if arguments := command.collect_usage_pieces(context)[1:]:
            parts.append(f"    {path} {' '.join(arguments)}\n")
        parts.append(inspect.cleandoc(command.help or MISSING).replace("\b\n", "") + "\n")
        own, shared = [], []
        for option in _options(context):
            if (owner := first.setdefault(option, path)) == path:
                own.append(option)
            else:
                shared.append(f"[{option[0]}](#{owner.replace(' ', '-')})")
        if own:
            parts.append(_table("Option,Meaning", own))
        if shared:
            parts.append(f"Shared options: {', '.join(shared)}.\n")
    return "\n".join(parts)


def _public_names() -> Iterator[tuple[str, str]]:
    for name in penumbra.__all__:
        if not callable(value := getattr(penumbra, name)):
            continue
        if inspect.isfunction(value):
            name += f"({', '.join(inspect.signature(value).parameters)})"
        yield f"`{name}`", " ".join((inspect.getdoc(value) or MISSING).split("\n\n")[0].split())


TABLES: dict[str, Callable[[], str]] = {
    **dict(_setting_tables("hub", HubSettings)),
    **dict(_setting_tables("node", Settings)),
    **{f"topic {leaf}": partial(_payload, model) for leaf, model in messages.MODELS.items()},
    "topic command": partial(_payload, Command),
    "situations": lambda: _table(
        "`situation`,`title`,Meaning",
        ((f"`{name}`", words.title, words.brief) for name, words in WORDINGS.items()),
    ),
    "commands": _command_reference,
    "python": lambda: _table("Name,Purpose", _public_names()),
}


def generated() -> dict[Path, str]:
    """Return what each file should hold."""
    files = {
        DOCS / f"schemas/{name}.json": json.dumps(schema, indent=2) + "\n"
        for name, schema in (schemas() | {"config": RemoteSettings.model_json_schema()}).items()
    }
    for page in DOCS.glob("reference/*.md"):
        files[page] = _BLOCK.sub(lambda m: m[1] + TABLES[m[2]]() + m[3], page.read_text())
    return files


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text)
