"""A real `earmark serve` in its own process, on loopback."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import requests

from support.machine import eventually, free_port


class Server:
    """Use as a context manager. `output()` is all that it has printed."""

    def __init__(self, folder, *options, command="serve", port=None, **environment):
        self.folder, self.port = folder, port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._log = folder.with_name(f"server-{self.port}.log")
        self._command = [sys.executable, "-m", "earmark.server.cli", "--data", folder, command]
        self._command += ["--port", str(self.port), *options]
        self._environment = os.environ | environment

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def start(self):
        with self._log.open("a") as log:
            self.process = subprocess.Popen(
                self._command, env=self._environment, stdout=log, stderr=log, start_new_session=True
            )
        try:
            eventually(self._healthy, 180)
        except BaseException:
            self.kill()
            raise
        return self

    def kill(self):
        """kill -9 of the server and of all that it started."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def output(self):
        return self._log.read_text()

    def _healthy(self):
        assert self.process.poll() is None, self.output()
        with suppress(requests.ConnectionError):
            return requests.get(f"{self.url}/healthz", timeout=60).ok
