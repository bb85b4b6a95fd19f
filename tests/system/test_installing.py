"""copydesk as a wheel, outside the checkout, and the Python client as the docs show it."""

import asyncio
import re
import subprocess
import sys
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder

from copydesk.desk import Desk
from copydesk.errors import Unavailable
from copydesk.record.database import Record
from tests.support.paths import ROOT
from worker.embedded import servers

PACKAGES = ("activities", "api", "cli", "copydesk", "worker", "workflows")


async def test_the_wheel_holds_every_file_and_writes_an_article(alone, tmp_path_factory):
    unpacked = tmp_path_factory.mktemp("wheel")
    with zipfile.ZipFile(next(WheelBuilder(str(ROOT)).build(directory=str(unpacked), versions=["standard"]))) as wheel:
        wheel.extractall(unpacked)
        files = (file for package in PACKAGES for file in (ROOT / package).rglob("*.*") if file.suffix != ".pyc")
        assert {file.relative_to(ROOT).as_posix() for file in files} <= set(wheel.namelist())
    result = await alone("write", "茶", "--profile", "wechat", "--yes", PYTHONPATH=str(unpacked))
    assert (result.code, [file.name for file in (alone.home / "output").iterdir()]) == (0, ["Leaf-and-water.html"])


def test_a_missing_extra_names_the_command_that_installs_it(tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "copydesk.record.postgres", raising=False)
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(Unavailable, match=r"pip install .*'psycopg\[binary]"):
        Record.open(Desk(tmp_path, {"COPYDESK_DATABASE_URL": "postgresql:///desk"}))


async def test_the_example_of_the_python_client_works(bench, copydesk):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(encoding="utf-8"), re.DOTALL)
    options = {"input": "y\n", "text": True, "capture_output": True, "env": copydesk.environment({})}
    result = await asyncio.to_thread(subprocess.run, [sys.executable, "-c", example], **options)
    assert ("path='Leaf-and-water.md'" in result.stdout, result.stderr, bench.files()) == (
        True,
        "",
        ["Leaf-and-water.md"],
    )


async def test_a_desk_that_lacks_the_tracing_extra_says_so_and_starts_no_server(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "opentelemetry.sdk.trace", None)
    with pytest.raises(Unavailable, match="opentelemetry-sdk"):
        await servers.ensure_temporal(Desk(tmp_path, {"OTEL_EXPORTER_OTLP_ENDPOINT": "http://127.0.0.1:9"}), None)
    assert list(tmp_path.iterdir()) == []
