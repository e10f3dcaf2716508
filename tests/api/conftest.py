import pytest

from tests.support.home import a_fall, write_video


@pytest.fixture(scope="session")
def fall_video(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("api") / "fall.mp4", a_fall())
