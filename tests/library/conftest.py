import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from arguendo.models import remote_generator
from arguendo.pipeline import Pipeline


class ChatHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers["Authorization"], body))
        status, reply = 200, self.server.answer(body)
        if isinstance(reply, int):
            status, reply = reply, {}
        elif isinstance(reply, str):
            reply = {"choices": [{"message": {"content": reply}, "finish_reason": "stop"}]}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def chat_server(tiny_settings, monkeypatch):
    """An OpenAI-compatible server whose `answer` gives a text, a status or a whole reply."""
    monkeypatch.setattr(remote_generator, "RETRY_PAUSES", (0, 0))
    server = ThreadingHTTPServer(("127.0.0.1", 0), ChatHandler)
    server.seen = []
    url = f"http://127.0.0.1:{server.server_port}/v1"
    chosen = {**tiny_settings.model_dump(), "generator_url": url, "generator_key": "secret"}
    server.pipeline = Pipeline(type(tiny_settings)(**chosen))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
