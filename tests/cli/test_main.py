import subprocess
import sys

import pytest


@pytest.mark.slow
def test_loading_the_commands_imports_nothing_that_would_slow_the_help():
    heavy = {"asyncio", "pydantic", "sqlalchemy", "temporalio", "cli.session"}
    script = "import sys, cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert heavy & set(loaded.split()) == set()
