"""Throw-away PostgreSQL and Redis servers on loopback."""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from support.machine import eventually, free_port, listening, missing

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


@contextmanager
def postgres_server():
    import psycopg

    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = debian[-1] if debian else shutil.which("initdb")
    if not initdb:
        missing("PostgreSQL")
    # PostgreSQL refuses to run as root.
    user = {"user": "nobody"} if hasattr(os, "geteuid") and os.geteuid() == 0 else {}
    port, numbers = free_port(), itertools.count()
    address = f"postgresql://earmark@127.0.0.1:{port}"

    def new_database():
        name = f"campaign{next(numbers)}"
        with psycopg.connect(f"{address}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{address}/{name}"

    def accepts():
        try:
            psycopg.connect(f"{address}/postgres").close()
        except psycopg.OperationalError:
            return False
        return True

    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, **user)
        options = {"cwd": folder, **user, **QUIET}
        setup = ["-D", "db", "-U", "earmark", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run([initdb, *setup], check=True, **options)
        run = ["-D", "db", "-p", str(port), "-h", "127.0.0.1", "-k", folder, "-F"]
        with subprocess.Popen([Path(initdb).with_name("postgres"), *run], **options) as server:
            try:
                eventually(accepts)
                yield new_database
            finally:
                server.send_signal(signal.SIGINT)


@contextmanager
def redis_server():
    if not shutil.which("redis-server"):
        missing("Redis")
    port = free_port()
    with subprocess.Popen(
        ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""], **QUIET
    ) as server:
        try:
            eventually(lambda: listening(port))
            yield f"redis://127.0.0.1:{port}"
        finally:
            server.terminate()
