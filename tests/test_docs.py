import re
from urllib.parse import unquote

import pytest

from docs.generate import DOCS, MISSING, generated
from penumbra.contract.commands import Command
from penumbra.hub.settings import HubSettings
from penumbra.settings import Settings

PAGES = [page for page in [*DOCS.parent.glob("*.md"), *DOCS.rglob("*.md")] if not page.is_symlink()]


@pytest.fixture(scope="module")
def files():
    return generated()


def test_the_reference_and_the_schemas_are_current(files):
    stale = [path.name for path, text in files.items() if path.read_text() != text]
    assert stale == [], "run `make reference`"


def test_nothing_lacks_a_description(files):
    assert [line for text in files.values() for line in text.splitlines() if MISSING in line] == []


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("settings.md", Settings.model_fields),
        ("hub-settings.md", HubSettings.model_fields),
        ("mqtt.md", Command.model_json_schema()["properties"]["command"]["enum"]),
    ],
)
def test_each_name_has_a_row(files, page, names):
    assert [name for name in names if f"| `{name}` |" not in files[DOCS / "reference" / page]] == []


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_each_link_and_anchor_leads_somewhere():
    broken = []
    for page in PAGES:
        for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page)):
            path, _, anchor = unquote(link).partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(DOCS.parent)}: {link}")
    assert not broken, "\n".join(broken)
