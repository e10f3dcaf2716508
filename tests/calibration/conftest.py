import pytest

from tests.support.home import write_video
from tests.support.scenes import actor_at, faller, film


@pytest.fixture(scope="session")
def footage(tmp_path_factory):
    """A folder with a fall and a walk in each of two rooms, and their segments.csv."""
    folder = tmp_path_factory.mktemp("footage")
    rows = ["file,start_s,end_s,label,room"]
    for seed, room in enumerate(["hall", "<b>den</b>"]):
        walker = actor_at(2, seed=seed)
        walker.walk_to(-2, 0.5, speed=0.8)
        for name, actor in ((f"fall{seed}.mp4", faller(seed)), (f"walk{seed}.mp4", walker)):
            write_video(folder / name, (frame.luma for frame in film(actor)))
            rows += [f"{name},{s.start:.2f},{s.end:.2f},{s.label},{room}" for s in actor.segments]
    (folder / "segments.csv").write_text("\n".join(rows))
    return folder


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
