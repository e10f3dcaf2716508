"""Who is let in. The routes come from the application itself, so that none is forgotten."""

import json
import socket

import pytest

from penumbra.setup_page.guard import Guard
from penumbra.setup_page.routes import application
from tests.support.home import Home
from tests.support.page import PageClient

_PARTS = {
    "{name}": ["main.js"],
    "{seconds}": ["5"],
    "{incident}": ["none"],
    "{leaf}": ["command", "config/set", "calibration", "zone"],
}
_BODIES = {
    "/api/command": {"command": "help"},
    "/api/config/set": {"fall_threshold": 1.0},
    "/api/calibration": {"do": "start"},
}


def _routes():
    for route in application({}, None, Guard("", [])).router.routes():
        path = route.resource.canonical
        part = next((part for part in _PARTS if part in path), "{nothing}")
        for value in _PARTS.get(part, [""]):
            yield route.method, path.replace(part, value)


ROUTES = [*_routes(), ("GET", "/no-such-page"), ("OPTIONS", "/api/command"), ("PUT", "/")]
every_route = pytest.mark.parametrize(("method", "path"), ROUTES)


@pytest.fixture(scope="module")
def client(tmp_path_factory, broker):
    folder = tmp_path_factory.mktemp("state")
    with Home(folder, broker.url, setup_port=0, setup_hosts=["Gran.example"]) as home:
        yield PageClient(home.page.url)


def refusal(client, method, path, headers, token=None):
    """The status of a request that would have changed something, had it been let in."""
    body = json.dumps(_BODIES.get(path.partition("?")[0], {})) if method == "POST" else None
    reply = client.request(method, path.replace("{token}", token or client.token), body, headers)
    assert client.token.encode() not in reply.body
    assert not any(name.lower().startswith("access-control") for name in reply.headers)
    return reply.status


@pytest.fixture(autouse=True)
def nothing_changes(client):
    before = client.get("state")["config"]
    yield
    state = client.get("state")
    assert state["config"] == before
    assert state["status"]["incidents"] == []
    assert state["calibration"] == {"phase": "idle"}


def test_the_list_of_routes_is_whole():
    assert {("POST", path) for path in _BODIES} | {("GET", "/"), ("GET", "/api/live")} < set(ROUTES)


@every_route
def test_every_route_needs_the_token(client, method, path):
    for wrong in ("x", client.token[:-1], client.token + "x", client.token.swapcase(), "%C3%A9%FF"):
        assert refusal(client, method, path, {"Authorization": f"Bearer {wrong}"}, wrong) == 401
        with_query = f"{path}?token={wrong}"
        assert refusal(client, method, with_query, {"Authorization": None}, wrong) == 401
    only_a_cookie = {"Authorization": None, "Cookie": f"token={client.token}"}
    assert refusal(client, method, path, only_a_cookie, "x") == 401


@every_route
def test_another_site_is_refused_even_with_the_token(client, method, path):
    host, port = client.address
    for origin in ("http://other.example", "null", f"http://{host}:{port + 1}", f"http://{host}"):
        assert refusal(client, method, path, {"Origin": origin}) == 403
    for site in ("cross-site", "same-site"):
        assert refusal(client, method, path, {"Sec-Fetch-Site": site}) == 403


@every_route
def test_a_foreign_host_is_refused_even_with_the_token(client, method, path):
    port = client.address[1]
    for host in (
        f"other.example:{port}",
        "localhost.other.example",
        "127.0.0.1.other.example",
        "other.example@localhost",
        "other.example/localhost",
        "localhost/other.example",
        "localhost#.other.example",
        "[::1",
        "localhost:port",
    ):
        assert refusal(client, method, path, {"Host": host, "Origin": f"http://{host}"}) == 403, (
            host
        )


def test_a_request_without_a_host_is_refused(client):
    with client.connect(f"GET /?token={client.token} HTTP/1.0\r\n\r\n".encode()) as connection:
        assert b" 403 " in connection.recv(100)


@pytest.mark.parametrize(
    "host",
    ["localhost:1", "127.0.0.1", "[::1]:80", "gran.EXAMPLE.", socket.gethostname().split(".")[0]],
)
def test_its_own_names_are_let_in(client, host):
    headers = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
    assert client.request("GET", "/api/about", headers=headers).json["node"] == "flat"


def test_a_link_from_elsewhere_opens_the_page_but_a_frame_does_not(client):
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document", "Authorization": None}
    path = f"/?token={client.token}"
    assert client.request("GET", path, headers=link).status == 200
    assert client.request("GET", path, headers=link | {"Sec-Fetch-Dest": "iframe"}).status == 403


def test_what_a_form_can_send_is_not_taken_for_a_command(client):
    for content_type in ("text/plain", "application/x-www-form-urlencoded", None):
        assert refusal(client, "POST", "/api/command", {"Content-Type": content_type}) == 415


@pytest.mark.parametrize("name", ["..%2Fguard.py", "%2E%2E", "index.html", "main.js%00", "x.js"])
def test_only_the_pages_own_files_are_served(client, name):
    assert client.request("GET", f"/static/{client.token}/{name}").status == 404


@pytest.mark.parametrize("headers", [{}, {"Authorization": None}])
def test_no_answer_is_cached_framed_or_given_a_cookie(client, headers):
    reply = client.request("GET", "/", headers=headers)
    assert reply.headers["Cache-Control"] == "no-store"
    assert "frame-ancestors 'none'" in reply.headers["Content-Security-Policy"]
    assert "unsafe" not in reply.headers["Content-Security-Policy"]
    assert "Set-Cookie" not in reply.headers
