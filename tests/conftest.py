import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def session_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("session")


@pytest.fixture(autouse=True)
def checked(monkeypatch, session_directory):
    """Every kernel that a test runs on the virtual NPU is checked, with no help from auto-sync."""
    report = session_directory / "findings"
    monkeypatch.setenv("KUKRI_CHECK", "1")
    monkeypatch.setenv("KUKRI_AUTO_SYNC", "0")
    monkeypatch.setenv("KUKRI_REPORT", str(report))
    monkeypatch.setenv("KUKRI_CACHE_DIR", str(session_directory / "cache"))
    yield
    findings = report.read_text() if report.exists() else ""
    report.write_text("")
    assert findings == ""


@pytest.fixture
def cli(tmp_path):
    """Runs the built `kukri` command in a directory of the test's own."""

    def run(*args, **options):
        command = [ROOT / "build/bin/kukri", *map(str, args)]
        return subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, errors="replace", timeout=300, **options
        )

    return run
