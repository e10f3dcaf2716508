"""A plain HTTP client of a node's set-up page."""

import http.client
import json
import socket
from contextlib import closing
from dataclasses import dataclass
from urllib.parse import parse_qs, urlsplit

from tests.support.broker import PATIENCE_S, wait_until


@dataclass(frozen=True)
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class PageClient:
    def __init__(self, url):
        parts = urlsplit(url)
        self.url = url
        self.address = parts.hostname, parts.port
        self.origin = f"http://{parts.netloc}"
        self.token = parse_qs(parts.query)["token"][0]

    def request(self, method, path, body=None, headers=None):
        """With the token, unless `headers` gives another `Authorization`, or None for it."""
        usual = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        sent = {name: value for name, value in (usual | (headers or {})).items() if value}
        with closing(http.client.HTTPConnection(*self.address, timeout=PATIENCE_S)) as connection:
            connection.request(method, path, body, sent)
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())

    def get(self, leaf):
        reply = self.request("GET", f"/api/{leaf}")
        assert reply.status == 200, reply.body
        return reply.json

    def post(self, leaf, **fields):
        return self.request("POST", f"/api/{leaf}", json.dumps(fields)).json

    def wait_for(self, matches):
        """Return the first state that matches."""
        return wait_until(lambda: matches(state := self.get("state")) and state, "the page's state")

    def connect(self, first_bytes=b""):
        connection = socket.create_connection(self.address, PATIENCE_S)
        connection.sendall(first_bytes)
        return connection
