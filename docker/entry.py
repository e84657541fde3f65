"""The backend under Compose: it serves, and wires itself to Label Studio. `health` checks it."""

import logging
import os
import sys
import threading
import time
from http.client import HTTPConnection

log = logging.getLogger("arguendo_backend")


def start() -> None:
    from arguendo.errors import ArguendoError
    from arguendo_backend import quickstart
    from arguendo_backend.failures import start_logging
    from arguendo_backend.settings import Settings
    from arguendo_backend.studio.client import Studio
    from arguendo_backend.web.server import serving

    start_logging()
    settings = Settings.load()
    with serving(settings) as service:
        studio = Studio(settings)
        while True:  # After a reboot, Docker starts the containers in any order.
            try:
                quickstart.reconnect(service, studio)
                for plan in quickstart.plan_demos(service.store):
                    log.info(quickstart.carry_out(service, studio, plan))
                break
            except ArguendoError as error:
                log.warning("Not wired yet: %s", error)
                time.sleep(10)
        log.info("Wired to Label Studio.")
        threading.Event().wait()


def is_healthy() -> bool:
    backend = HTTPConnection("127.0.0.1", int(os.environ["ARGUENDO_PORT"]), timeout=5)
    backend.request("GET", "/health")
    return backend.getresponse().status == 200


if __name__ == "__main__":
    if sys.argv[1:] == ["health"]:
        sys.exit(not is_healthy())
    start()
