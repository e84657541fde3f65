"""Run a command for as long as standard input is open.

The system closes a pipe even when its writer is killed, so the command never outlives its owner.
"""

import os
import signal
import subprocess
import sys
import threading


def main(command: list[str]) -> int:
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    for stop in signal.SIGINT, signal.SIGTERM:
        signal.signal(stop, lambda *_: process.terminate())

    def follow_owner() -> None:
        os.read(sys.stdin.fileno(), 1)
        process.terminate()

    threading.Thread(target=follow_owner, daemon=True).start()
    return process.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
