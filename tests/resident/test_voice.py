"""Real synthesis and real recordings, into a stand-in player."""

import io
import shutil
import wave

import av
import numpy as np
import pytest

from penumbra.contract.language import LANGUAGES
from penumbra.resident import voice as voice_module
from penumbra.resident.announcer import Sentence
from penumbra.resident.sentences import built_in
from penumbra.resident.voice import Voice
from penumbra.settings import Settings
from tests.daemon.test_alert_program import is_running
from tests.support.broker import wait_until
from tests.support.speaker import spoken

ANNA = Sentence("name_on_the_way", "Anna")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "voice/carers").mkdir(parents=True)
    return tmp_path / "voice"


@pytest.fixture
def voice(player, folder):
    return Voice(Settings(voice="en", voice_player=player.command, voice_folder=folder))


def samples_of(wav):
    with wave.open(io.BytesIO(wav)) as file:
        assert file.getnframes() * 4 == len(wav) - 44
        return np.frombuffer(file.readframes(file.getnframes()), "<i2")[::2].astype(float)


def pitch_of(wav):
    samples = samples_of(wav)
    return round(np.abs(np.fft.rfft(samples)).argmax() * 48000 / len(samples), -2)


def record(path, pitch_hz=400, codec="pcm_s16le", seconds=1, rate=16000):
    tone = 9000 * np.sin(np.arange(seconds * rate) * 2 * np.pi * pitch_hz / rate)
    frame = av.AudioFrame.from_ndarray(tone.astype("<i2")[None], "s16", "mono")
    frame.rate = rate
    with av.open(str(path), "w") as file:
        stream = file.add_stream(codec, rate, layout="mono")
        file.mux(stream.encode(frame) + stream.encode())


def reasons(voice):
    return {fault.name: fault.reason for fault in voice.faults}


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_has_every_sentence_and_is_spoken(language, player):
    words = built_in(language)
    assert words.keys() == built_in("en").keys()
    assert [key for key in words if "{name}" in words[key]] == ["name_on_the_way"]
    voice = Voice(Settings(voice=language, voice_player=player.command))
    assert voice.say(ANNA) and not voice.faults
    wav = player.hear()
    assert wav == spoken(words[ANNA.key].replace("{name}", "Anna"), language)
    assert 1 < len(samples_of(wav)) / 48000 < 5 and samples_of(wav).std() > 500


@pytest.mark.parametrize(
    ("name", "read_as"),
    [
        ("-w out.wav --help", None),
        ("$(touch out.wav); `id`", None),
        ("{name} {0} %s", None),
        ("../ask", None),
        ("<break time='99s'/>", None),
        ("Zoë 李", None),
        ("Franc\u0327oise", "Françoise"),
        ("[[h@loU]]", "  h@loU  "),
        ("\x010A\0Anna\n\ud800", " 0A Anna  "),
    ],
)
def test_a_carers_name_is_only_ever_text(name, read_as, voice, player, folder, monkeypatch):
    monkeypatch.chdir(folder)
    record(folder / "ask.wav")
    assert voice.say(Sentence(ANNA.key, name)) and not voice.faults
    wav = player.hear()
    assert wav == spoken(f"{read_as or name} is on the way.")
    assert len(spoken("is on the way.")) < len(wav) < 15 * 48000 * 4
    assert not (folder / "out.wav").exists()


def test_edited_words_are_used_without_a_restart(voice, player, folder):
    voice.say(Sentence("ask"))
    player.expect("ask")
    text = 'ask = "Mum, are you hurt?"\r\nname_on_the_way = "Hold on for {name}."\r\n'
    (folder / "sentences.toml").write_text(text, "utf-8-sig")
    for sentence in (Sentence("ask"), Sentence("ask_with_button"), ANNA, Sentence("paused")):
        voice.say(sentence)
    wanted = ["Mum, are you hurt?", "Mum, are you hurt?", "Hold on for Anna."]
    assert [player.hear() for _ in wanted] == list(map(spoken, wanted))
    player.expect("paused")
    assert not voice.faults


@pytest.mark.parametrize(
    ("name", "codec"),
    [("ask.wav", "pcm_s24le"), ("Ask.M4A", "aac"), ("ask.mp3", "mp3"), ("ask.ogg", "libopus")],
)
def test_a_phones_recording_replaces_a_sentence(name, codec, voice, player, folder):
    record(folder / name, 700, codec)
    (folder / f"._{name}").write_bytes(b"what a Mac leaves behind")
    assert voice.say(Sentence("ask")) and not voice.faults
    assert pitch_of(player.hear()) == 700


def test_each_carer_can_have_a_recording(voice, player, folder):
    record(folder / "carers/zoe\u0308.wav", 500)
    record(folder / "on_the_way.wav", 900)
    voice.say(Sentence(ANNA.key, "Zoë"))
    voice.say(ANNA)
    assert [pitch_of(wav) for wav in player.played] == [500, 900]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("sentences.toml", "ask = “Hello”", "not valid TOML"),
        ("sentences.toml", 'aks = "Hello"', "did you mean ask?"),
        ("sentences.toml", 'ask = ""', "ask should be"),
        ("sentences.toml", "ask = 3", "ask should be"),
        ("sentences.toml", 'ask = "Hello {name}"', "only name_on_the_way"),
        ("sentences.toml.txt", 'ask = "Hello"', "should be named"),
        ("ask.wav", "", "not a sound file"),
        ("ask.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nx.wav\n", "not a sound file"),
        ("ask.wav", {"pitch_hz": 0}, "is silent"),
        ("ask.wav", {"seconds": 31}, "longer than 30 s"),
        ("asks.wav", {}, "did you mean ask?"),
    ],
)
def test_a_mistake_is_named_and_the_built_in_sentence_is_said(
    name, content, cause, voice, player, folder
):
    path = folder / name
    path.write_text(content) if isinstance(content, str) else record(path, **content)
    voice.check()
    assert cause in reasons(voice)["sentences"]
    assert str(folder) not in reasons(voice)["sentences"]
    voice.say(Sentence("ask"))
    player.expect("ask")
    path.unlink()
    voice.check()
    assert not voice.faults


def test_a_further_language_comes_from_the_folder(player, folder):
    (folder / "sentences.toml").write_text('calling = "Wzywam pomoc."')
    voice = Voice(Settings(voice="pl", voice_player=player.command, voice_folder=folder))
    voice.say(Sentence("calling"))
    voice.say(Sentence("ask"))
    assert player.hear() == spoken("Wzywam pomoc.", "pl")
    player.expect("ask")
    assert "said in English: ask," in reasons(voice)["sentences"]


def test_without_espeak_recordings_still_play(voice, player, folder, tmp_path, monkeypatch):
    for program in ("sh", "cat", "mv", "date"):
        (tmp_path / program).symlink_to(shutil.which(program))
    monkeypatch.setenv("PATH", str(tmp_path))
    record(folder / "calling.wav")
    voice.check()
    assert "espeak-ng cannot be started" in reasons(voice)["speech"]
    assert not voice.say(Sentence("ask"))
    assert voice.say(Sentence("calling"))
    assert list(reasons(voice)) == ["speech"]


def test_real_aplay_shows_a_missing_speaker_before_anything_is_said(tmp_path, monkeypatch):
    alsa = tmp_path / "alsa.conf"
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(alsa))
    alsa.write_text("")
    voice = Voice(Settings(voice="en"))
    voice.check()
    assert "status 1" in reasons(voice)["speaker"]
    out = tmp_path / "out.raw"
    alsa.write_text(f'pcm.default {{ type file file "{out}" slave.pcm {{ type null }} }}')
    voice.check()
    assert not voice.faults
    assert not (out.exists() and out.read_bytes().strip(b"\0"))
    assert voice.say(Sentence("test"))
    assert out.read_bytes().startswith(spoken(built_in("en")["test"])[44:])


def test_a_hung_player_is_stopped_with_its_children(tmp_path, monkeypatch):
    monkeypatch.setattr(voice_module, "_SPARE_S", 0)
    child = tmp_path / "child"
    command = ["sh", "-c", 'sleep 600 & echo $! > "$0"; wait', str(child)]
    voice = Voice(Settings(voice="en", voice_player=command))
    assert not voice.say(Sentence("calling"))
    voice.check()
    assert "hung" in reasons(voice)["speaker"]
    wait_until(lambda: not is_running(int(child.read_text())))
