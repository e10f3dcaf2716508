import pytest

from tests.support.home import Home, a_fall, write_video


@pytest.fixture
def home(tmp_path, broker, carer):
    with Home(tmp_path / "state", broker.url) as home:
        carer.wait_until_online()
        yield home


@pytest.fixture(scope="session")
def fall_video(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("video") / "fall.mp4", a_fall())
