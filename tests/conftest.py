import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture
def cli(tmp_path):
    """Runs the built `kukri` command in a directory of the test's own."""

    def run(*args, **options):
        command = [ROOT / "build/bin/kukri", *map(str, args)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300, **options)

    return run
