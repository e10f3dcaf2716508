"""The table of translations, and what keeps its mistakes from a ring."""

import re
from collections import defaultdict
from datetime import date

import pytest

from penumbra.care.blindness import CAUSES
from penumbra.care.reasons import WORDS
from penumbra.contract import language
from penumbra.contract.language import LANGUAGES, later, rows, tr, use_language
from penumbra.contract.phrases import day_in_words, duration, listed
from penumbra.contract.received import tr_received
from penumbra.web.markup import translated_page
from tests.support.hub_core import Core
from tests.support.translations import HOSTILE, gaps, texts_in_use

OTHERS = [each for each in LANGUAGES if each != "en"]


@pytest.fixture
def table(tmp_path, monkeypatch):
    """An empty one, in place of the product's."""
    (folder := tmp_path / "table").mkdir()
    monkeypatch.setattr(language, "TABLE", folder)
    language.translations.cache_clear()
    yield folder
    language.translations.cache_clear()


def test_the_table_has_every_text_once_and_no_other():
    assert list(gaps(texts_in_use())) == []


def test_each_kind_of_gap_is_found(table):
    whole = "".join(f'{each} = "x"\n' for each in OTHERS)
    (table / "a.toml").write_text(
        f'[Twice]\n{whole}[Old]\n{whole}["To {{who}}"]\nde = "An {{wer}}"'
    )
    (table / "b.toml").write_text(f"[Twice]\n{whole}")
    used = dict.fromkeys(["Twice", "To {who}", "New"], "c.py")
    assert {
        "a.toml: unused: Old",
        "a.toml: other names in de: To {who}",
        "a.toml: check nl: To {who}",
        "b.toml: also in a.toml: Twice",
        "c.py: missing: New",
    } <= set(gaps(used, table))


@pytest.mark.parametrize(
    "row",
    ['de = "{wer} {0} {"', 'de = "{who.x} {where} {when}"', "de = 7", 'de = " "', "", "de = = ["],
)
def test_a_wrong_translation_rings_in_english(table, tmp_path, row):
    (table / "a.toml").write_text('[Fall]\nde = "Sturz"')
    (table / "b.toml").write_text(
        f'["{{who}} had a fall {{where}} at {{when}}, and is on the floor."]\n{row}'
    )
    core = Core(tmp_path, 'language = "de"\nperson = "Mum"')
    core.fall()
    (ring,) = core.rings()
    assert ring.title.startswith("Sturz") and "Mum had a fall in bedroom at 03:14" in ring.text


def test_lists_durations_dates_and_numbers_follow_the_language():
    def written():
        number = tr("{share:.1f} of {name}", share=0.25, name="v1.2")
        return listed(["a", "b", "c"]), duration(12_000), day_in_words(date(2026, 3, 1)), number

    assert written() == ("a, b and c", "3 h 20 min", "Sun 1 Mar", "0.2 of v1.2")
    use_language("nl")
    assert written() == ("a, b en c", "3 uur 20 min", "zo 1 mrt", "0,2 of v1.2")


def test_a_pages_texts_are_translated_and_its_markup_is_not(table):
    (table / "a.toml").write_text('["Save & go"]\nfr = \'<b>"Oui"\'')
    page = '<html lang="en"><p id="Save &amp; go" title="Save &amp; go"> Save\n &amp; go </p>'
    text = "&lt;b&gt;&quot;Oui&quot;"
    assert translated_page(page, "fr") == (
        f'<html lang="fr"><p id="Save &amp; go" title="{text}"> {text} </p>'
    )


def test_a_nodes_english_is_translated_by_the_sentence_and_keeps_its_values():
    use_language("de")
    english = "Closed by a carer. A newer node says this. For: the look (+1.2), a ghost (+0.3)."
    assert tr_received(english) == (
        "Von einer Betreuungsperson beendet. A newer node says this. "
        "Dafür: die Haltungsprüfung (+1.2), a ghost (+0.3)."
    )
    for name in "Fall", "the look", HOSTILE:
        refusal = later("two zones are named “{name}”: choose another name", name=name)
        assert tr_received(refusal).startswith(f"zwei Zonen heißen „{name}“")


@pytest.mark.parametrize("code", OTHERS)
def test_all_that_a_node_fills_in_is_recognised(code):
    use_language(code)
    for key, row in rows(language.TABLE / "received.toml").items():
        values = {name: 3.0 if form else "X" for name, form in language.PLACE.findall(key)}
        assert tr_received(later(key, **values)) == tr(key, **values), row
    facts = defaultdict(lambda: 0.5, why="For: X.", remedy=CAUSES["certificate"].remedy)
    for _, words in WORDS.values():
        english = words.format_map(facts)
        assert not any(each in tr_received(english) for each in re.split(r"(?<=\.) ", english))
