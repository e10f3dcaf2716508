"""A stand-in for `aplay` that keeps what it is given, and ways to tell what that was."""

from functools import cache

from penumbra.resident import sound
from penumbra.resident.programs import Programs
from penumbra.resident.sentences import built_in
from tests.support.broker import wait_until


class Player:
    def __init__(self, folder):
        self.folder = folder / "played"
        self.folder.mkdir()
        script = 'cat > "$0/.part" && mv "$0/.part" "$0/$(date +%s%N).wav"'
        self.command = ["sh", "-c", script, str(self.folder)]
        self._heard = 0

    @property
    def played(self):
        return [path.read_bytes() for path in sorted(self.folder.glob("*.wav"))]

    def hear(self):
        """Wait for the next thing said."""
        wait_until(lambda: len(self.played) > self._heard, "something to be said")
        self._heard += 1
        return self.played[self._heard - 1]

    def expect(self, *keys):
        """The next things said are these English sentences."""
        known = {spoken(words): key for key, words in built_in("en").items()} if keys else {}
        assert [known.get(self.hear()) for _ in keys] == list(keys)


@cache
def spoken(words, voice="en"):
    return sound.as_wav(sound.synthesise(words, voice, Programs()))
