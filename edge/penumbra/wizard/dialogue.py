"""Questions and messages in the terminal."""

import io
import unicodedata
from collections.abc import Callable, Sequence
from typing import TypeVar

import click
import segno

from penumbra.common.errors import InputError

_Value = TypeVar("_Value")
_LONGEST_NAME = 64


def name_from(text: str) -> str:
    """Check the name of a room or a person."""
    name = " ".join(unicodedata.normalize("NFC", text).split())
    is_text = not any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name)
    if not (is_text and 0 < len(name) <= _LONGEST_NAME):
        raise InputError("That is no name", f"Give 1 to {_LONGEST_NAME} characters of plain text")
    return name


class Dialogue:
    def __init__(self, *, interactive: bool) -> None:
        self.interactive = interactive

    def say(self, text: str = "") -> None:
        click.echo(text)

    def read(self, prompt: str, *, hidden: bool = False) -> str:
        text: str = click.prompt(prompt, default="", show_default=False, hide_input=hidden)
        return text

    def ask(
        self,
        question: str,
        flag: str,
        given: str | None,
        parse: Callable[[str], _Value],
        default: str | None = None,
    ) -> _Value:
        """Take the flag's value, or else ask until `parse` raises no `InputError`."""
        if given is not None:
            try:
                return parse(given.strip())
            except InputError as error:
                raise InputError(f"{flag}: {error.cause}", error.remedy) from None
        if not self.interactive:
            if default is None:
                raise InputError(f"No answer to '{question}'", f"Give {flag}")
            return parse(default)
        while True:
            text = self.read(f"{question} [{default}]" if default else question).strip() or default
            try:
                if text is not None:
                    return parse(text)
            except InputError as error:
                self.say(f"  {error}")

    def confirm(self, question: str, *, default: bool) -> bool:
        def parse(text: str) -> bool:
            if text.lower() not in ("y", "yes", "n", "no"):
                raise InputError("That is neither yes nor no", "Type y or n")
            return text.lower().startswith("y")

        return self.ask(question, "", None, parse, "yes" if default else "no")

    def choose(self, question: str, flag: str, choices: Sequence[str]) -> int:
        """Return the index of the choice."""
        numbers = [str(number + 1) for number in range(len(choices))]

        def parse(text: str) -> int:
            if (number := text.rstrip(".)")) not in numbers:
                raise InputError("That is not on the list", f"Type 1 to {len(choices)}")
            return numbers.index(number)

        if self.interactive:
            self.say("\n".join(f"  {n}. {each}" for n, each in zip(numbers, choices, strict=True)))
        return self.ask(question, flag, None, parse)

    def show_code(self, link: str) -> None:
        drawing = io.StringIO()
        segno.make(link, micro=False).terminal(out=drawing, compact=True)
        self.say(drawing.getvalue().rstrip("\n"))

    def pause(self, prompt: str) -> None:
        if self.interactive:
            self.read(prompt)
