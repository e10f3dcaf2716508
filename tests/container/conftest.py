import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.broker import Mosquitto

TOKEN, LOGIN = "add-on's token", {"username": "addons", "password": "p@ss #1"}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        is_asked = (self.path, self.headers["Authorization"]) == (
            "/services/mqtt",
            f"Bearer {TOKEN}",
        )
        self.send_response(200 if is_asked and self.server.offer else 400)
        self.end_headers()
        self.wfile.write(json.dumps({"result": "ok", "data": self.server.offer}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def supervisor(tmp_path):
    """Stands in for Home Assistant's Supervisor, and offers a real Mosquitto."""
    with (
        Mosquitto(tmp_path, users={LOGIN["username"]: LOGIN["password"]}) as broker,
        ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server,
    ):
        server.offer = {"host": "127.0.0.1", "port": broker.port, "ssl": False, **LOGIN}
        server.listen = lambda: broker.subscribe(user=LOGIN["username"], password=LOGIN["password"])
        server.variables = {
            "SUPERVISOR_API": f"http://127.0.0.1:{server.server_port}",
            "SUPERVISOR_TOKEN": TOKEN,
        }
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()
