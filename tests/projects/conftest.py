import shutil
import subprocess
from pathlib import Path

import pytest

KUKRI = Path(__file__).parent.parent.parent / "build/bin/kukri"


@pytest.fixture
def generated(session_directory):
    """The project `my_KIND` as `kukri new` writes it. All tests share it, so that it is compiled once."""

    def project(kind):
        directory = session_directory / f"my_{kind.replace('-', '_')}"
        if not directory.exists():
            command = [KUKRI, "new", directory.name, "--kind", kind]
            subprocess.run(command, cwd=session_directory, check=True, capture_output=True)
        return directory

    return project


@pytest.fixture
def edited(tmp_path):
    """A copy of a project, in which each (file, old, new) has been replaced."""

    def copy(project, *edits):
        directory = shutil.copytree(project, tmp_path / project.name, ignore=shutil.ignore_patterns("build"))
        for name, old, new in edits:
            text = (directory / name).read_text()
            assert old in text
            (directory / name).write_text(text.replace(old, new))
        return directory

    return copy


@pytest.fixture
def ok(cli):
    """Runs a command that must succeed, and returns what it printed."""

    def run(*args):
        result = cli(*args)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return run


@pytest.fixture
def refused(cli):
    """Runs a command that must be refused, and returns the reason."""

    def run(*args):
        result = cli(*args)
        assert result.returncode == 2, result.stdout + result.stderr
        return result.stderr

    return run
