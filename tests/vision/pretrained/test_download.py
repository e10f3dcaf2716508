"""Downloading and finding published weights, against a server on loopback."""

import hashlib
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from huggingface_hub import constants
from safetensors.numpy import save

from penumbra.common.errors import InputError
from penumbra.vision.fetch import CHECKER, ENCODER, Recipe
from penumbra.vision.pretrained.graph import Graph
from penumbra.vision.pretrained.installed import FOLDER_VARIABLE, models_folder, open_model
from penumbra.vision.pretrained.published import Published
from tests.support.node import penumbra

MATRIX = np.random.default_rng(0).normal(size=(256, 256)).astype(np.float32)
WHOLE = save({"text": MATRIX * 2, "vision": MATRIX})
UNUSED = range(len(WHOLE) - 2 * MATRIX.nbytes, len(WHOLE) - MATRIX.nbytes)
USED = WHOLE[: UNUSED.start] + WHOLE[UNUSED.stop :]
SHAPES = {"given": [1, 256], "result": [1, 256]}


def build(weights, path):
    graph = Graph(path, weights_apart=True)
    graph.save(graph.linear("given", weights["vision"], np.zeros(256), by_token=True), SHAPES)


def load(path):
    return open_model(path, "model", [*SHAPES.values()], briefly=True)


PUBLISHED = Published("maker/tiny", "0" * 40, len(WHOLE), hashlib.sha256(USED).hexdigest(), UNUSED)
TINY = Recipe("model", "tiny.onnx", PUBLISHED, build, load)


class Hub(BaseHTTPRequestHandler):
    """Like huggingface.co, it sends each download on to another address."""

    def do_GET(self):
        how = self.server.how
        if self.path != "/store":
            self.server.paths.append(self.path)
            return self.answer(404 if how == "missing" else 302, b"", Location="/store")
        if how == "ignores ranges":
            return self.answer(200, WHOLE)
        if how == "a login page":
            return self.answer(200, b"<html>Sign in to this network</html>")
        first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
        served = WHOLE[:-1] + b"x" if how == "other bytes" else WHOLE
        most = {"drops": 100_000, "keeps dropping": 1000}.get(how)
        return self.answer(206, served[first : last + 1], most)

    def answer(self, status, body, most=None, **headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.server.sent += len(body[:most])
        self.wfile.write(body[:most])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.how, server.paths, server.sent = "well", [], 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def assert_it_multiplies(folder):
    given = MATRIX[:1]
    (result,) = load(folder / "tiny.onnx").run(None, {"given": given})
    assert result == pytest.approx(given @ MATRIX.T, abs=1.5)
    assert sorted(contents(folder)) == ["tiny.crc", "tiny.onnx", "tiny.weights"]


@pytest.mark.parametrize("how", ["well", "drops"])
def test_only_the_used_part_of_the_pinned_revision_is_downloaded_once(hub, tmp_path, how):
    hub.how = how
    TINY.install(tmp_path)
    assert_it_multiplies(tmp_path)
    assert set(hub.paths) == {f"/maker/tiny/resolve/{'0' * 40}/model.safetensors"}
    assert hub.sent == len(USED)


def test_a_server_that_ignores_ranges_will_do(hub, tmp_path):
    hub.how = "ignores ranges"
    TINY.install(tmp_path)
    assert_it_multiplies(tmp_path)


@pytest.mark.parametrize(
    ("how", "cause"),
    [
        ("missing", "HTTP 404"),
        ("keeps dropping", "Cannot download"),
        ("a login page", "Cannot download"),
        ("other bytes", "is not maker/tiny"),
    ],
)
def test_a_failed_download_leaves_the_installed_model_as_it_was(hub, tmp_path, how, cause):
    TINY.install(tmp_path)
    before, hub.how = contents(tmp_path), how
    with pytest.raises(InputError, match=cause):
        TINY.install(tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("named", ["stick", "stick/b/model (1).safetensors"])
def test_weights_are_known_by_their_contents_anywhere_in_a_folder(tmp_path, named):
    (tmp_path / "stick/b").mkdir(parents=True)
    (tmp_path / "stick/model.safetensors").write_bytes(WHOLE[:-1] + b"x")
    (tmp_path / "stick/broken link").symlink_to("nowhere")
    (tmp_path / "blob").write_bytes(WHOLE)
    (tmp_path / "stick/b/model (1).safetensors").symlink_to(tmp_path / "blob")
    TINY.install(tmp_path / "installed", tmp_path / named)
    assert_it_multiplies(tmp_path / "installed")


def test_a_folder_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "weights").write_bytes(WHOLE)
    with pytest.raises(InputError, match="Cannot write to"):
        TINY.install(tmp_path / "weights/below", tmp_path)


@pytest.fixture
def fetch(hub, tmp_path):
    """Runs the command where the encoder alone is installed, and nothing can be downloaded."""
    hub.how = "missing"
    (folder := tmp_path / "installed").mkdir()
    for path in models_folder().glob("dinov2*"):
        shutil.copy(path, folder)
    before = contents(folder)
    environment = os.environ | {FOLDER_VARIABLE: str(folder), "HF_ENDPOINT": hub.url}
    yield lambda *arguments: penumbra("fetch-encoder", *arguments, env=environment)
    assert contents(folder) == before


def test_the_command_fails_if_the_second_model_cannot_be_downloaded(hub, fetch):
    result = fetch()
    (line,) = result.stderr.splitlines()
    assert (result.returncode, "--from" in line) == (2, True)
    (path,) = hub.paths
    assert CHECKER.published.revision in path


def test_small_wants_only_the_encoder(hub, fetch):
    result = fetch("--small")
    assert (result.returncode, hub.paths) == (0, [])
    assert ENCODER.file_name in result.stdout


@pytest.mark.parametrize(("name", "cause"), [("nowhere", "There is no"), ("", "cut off")])
def test_wrong_weights_are_refused_without_the_network(hub, fetch, tmp_path, name, cause):
    (tmp_path / "model.safetensors").write_bytes(b"weights")
    result = fetch("--from", tmp_path / name)
    (line,) = result.stderr.splitlines()
    assert (result.returncode, cause in line, hub.paths) == (2, True, [])
