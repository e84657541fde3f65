"""A real Ray cluster of two nodes that contacts nothing but the loopback address."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import pytest


@contextmanager
def two_nodes():
    """Gives the head's address, the nodes' home folder, and a function that kills the second."""
    # A short path, since it holds sockets.
    with tempfile.TemporaryDirectory() as home, pytest.MonkeyPatch.context() as variables:
        assert "ray" not in sys.modules, "Ray reads its variables when it is imported."
        variables.setenv("RAY_USAGE_STATS_ENABLED", "0")
        # Otherwise Ray learns its own address by connecting a socket to a public one.
        variables.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        variables.setenv("RAY_AUTH_MODE", "token")
        variables.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
        variables.setenv("RAY_TMPDIR", home)
        own = {"HOME": home, "XDG_CACHE_HOME": f"{home}/cache"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        command = [sys.executable, "-P", __file__]
        with subprocess.Popen(command, env=os.environ | own, cwd=home, **pipes) as keeper:

            def kill_second():
                print(file=keeper.stdin, flush=True)
                keeper.stdout.readline()

            try:
                yield json.loads(keeper.stdout.readline()), Path(home), kill_second
            finally:
                if ray := sys.modules.get("ray"):
                    ray.shutdown()
                keeper.communicate()


def keep_nodes():
    from ray._private.node import Node
    from ray.cluster_utils import Cluster

    cluster = Cluster()
    node = {"node_ip_address": "127.0.0.1", "include_log_monitor": False}
    quick = {"health_check_period_ms": 300, "enable_worker_prestart": False, "worker_niceness": 0}
    # That server starts even with the dashboard and the statistics off, and asks the clouds'
    # metadata addresses where it is.
    with patch.object(Node, "start_api_server"):
        cluster.add_node(**node, no_monitor=True, _system_config=quick)
    second = cluster.add_node(**node)
    print(json.dumps(cluster.address), flush=True)
    for _ in sys.stdin:
        cluster.remove_node(second, allow_graceful=False)
        print(flush=True)
    cluster.shutdown()


if __name__ == "__main__":
    keep_nodes()
