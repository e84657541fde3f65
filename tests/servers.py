"""A stand-in for another program's server, on a loopback port of the system's choice."""

import threading
from contextlib import contextmanager

from werkzeug import Request
from werkzeug.serving import make_server


@contextmanager
def serving(answer):
    """Gives the address, and a list that collects the requests."""
    seen = []

    @Request.application
    def app(request):
        seen.append(request)
        return answer(request)

    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}", seen
    finally:
        server.shutdown()
