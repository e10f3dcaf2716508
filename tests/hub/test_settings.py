import pytest
from click.testing import CliRunner

from penumbra.cli.commands.hub import command
from penumbra.common.errors import InputError
from penumbra.hub.running import check_hub
from penumbra.hub.settings import load_hub_settings

FIRST = '[[contacts]]\nname = "First"\nntfy = "https://ntfy.example.org/sesame"\n'
WHOLE = f"""broker = "mqtt://localhost:1883"
state_dir = "state"
port = 8090
offline_after_s = 300
{FIRST}
[[contacts]]
name = "Zoë"
apprise = ["pover://user@token"]
"""


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "hub.toml").write_bytes(text.encode(encoding))
    return load_hub_settings(tmp_path / "hub.toml")


def test_a_file_means_the_same_as_windows_saves_it_and_paths_start_at_its_folder(tmp_path):
    clean = load(tmp_path, WHOLE)
    assert load(tmp_path, WHOLE.replace("\n", "\r\n"), "utf-8-sig") == clean
    assert clean.state_folder == tmp_path / "state"
    check_hub(clean)
    assert not clean.state_folder.exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("prot = 1", "did you mean 'port'"),
        (FIRST + "port = 1", "above the first [[contacts]]"),
        (FIRST.replace("ntfy =", "nfty ="), "did you mean 'ntfy'"),
        (FIRST.replace("[[contacts]]", "[contacts]"), "double brackets"),
        (FIRST.replace("https://", ""), "starts with https://"),
        (FIRST.replace("/sesame", ""), "SERVER/TOPIC"),
        (FIRST.replace("sesame", "sesame street"), "SERVER/TOPIC"),
        (FIRST.replace(".org", ".org:sesame"), "web address"),
        (FIRST + FIRST, "two contacts are named"),
        ('[[contacts]]\nname = "A"', "needs one of ntfy"),
        (
            '[[contacts]]\nname = "A"\napprise = "nothing://sesame"',
            "Apprise cannot use address 1 of A",
        ),
        (FIRST + 'hours = "10pm-7am"', "24-hour clock"),
        (FIRST + 'hours = "22:00"', "22:00-07:00"),
        (FIRST + 'ntfy_token_file = "sesame"', "Cannot read ntfy_token_file"),
        (FIRST + f'pushover_user = "{"u" * 30}"', "needs a pushover_token"),
        (FIRST + 'pushover_user = "sesame"', "30 letters and digits"),
        ('timezone = "Mars/Olympus"', "Europe/London"),
        ('timezone = "Europe"', "Europe/London"),
        ("offline_after_s = nan", "offline_after_s"),
        ('broker = "http://me:sesame@x"', "mqtt://HOST:PORT"),
        ("[dead_mans_switch]", "needs ntfy or url"),
        ('[dead_mans_switch]\nntfy = "https://ntfy.sh/sesame"\nafter_s = 60', "at least 2074"),
    ],
)
def test_a_mistake_is_one_line_that_names_its_cause_and_no_secret(tmp_path, text, cause):
    with pytest.raises(InputError) as refusal:
        check_hub(load(tmp_path, text))
    assert cause in str(refusal.value)
    assert "sesame" not in str(refusal.value)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("rooms", "code", "words"),
    [
        ('"bedroom, hall"', 1, "no room has that name"),
        ('"hal"', 0, "No [[rooms]] matches hal of First"),
        ('"East wing"', 0, "rings First (only for East wing)."),
    ],
)
def test_check_says_when_a_contacts_rooms_may_match_nothing(tmp_path, rooms, code, words):
    load(tmp_path, f'{FIRST}rooms = {rooms}\n[[rooms]]\nnode = "hall"\ngroups = "east wing"')
    result = CliRunner().invoke(command, ["check", "--config", str(tmp_path / "hub.toml")])
    assert result.exit_code == code
    assert words in f"{result.output}{result.exception}"
