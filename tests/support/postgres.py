"""A real PostgreSQL of the test run's own, whose desks log in with a password and are no superusers."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import psycopg

from worker.embedded import ports

_INITDB = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
PROGRAMS = _INITDB and Path(_INITDB).parent
_AS = {"user": "postgres"} if os.geteuid() == 0 else {}  # It refuses to run as root.


class Postgres:
    def __init__(self, folder):
        self._folder, self._port = folder, ports.any_free()

    def run(self, program, *arguments):
        subprocess.run(
            [PROGRAMS / program, "-D", "data", *arguments],
            check=True,
            cwd=self._folder,
            stdout=subprocess.DEVNULL,
            **_AS,
        )

    def control(self, action, mode="fast"):
        self.run("pg_ctl", action, "-m", mode, "-l", "log", "-o", f"-p {self._port} -k {self._folder} -h 127.0.0.1")

    def new_database(self, rights="CREATEROLE"):
        name = f"desk_{uuid4().hex[:8]}"
        with psycopg.connect(host=self._folder, port=self._port, user="postgres", autocommit=True) as db:
            db.execute(f"CREATE ROLE {name} LOGIN {rights} PASSWORD 'pg-s3cret'")
            db.execute(f"CREATE DATABASE {name} OWNER {name}")
        return f"postgresql://{name}:pg-s3cret@127.0.0.1:{self._port}/{name}"


@contextmanager
def running_postgres():
    with tempfile.TemporaryDirectory(prefix="copydesk-pg-") as folder:
        if _AS:
            shutil.chown(folder, **_AS)
        server = Postgres(folder)
        server.run(
            "initdb", "-U", "postgres", "-E", "UTF8", "--no-sync", "--auth-local=trust", "--auth-host=scram-sha-256"
        )
        server.control("start")
        try:
            yield server
        finally:
            server.control("stop", "immediate")
