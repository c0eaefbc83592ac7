"""The tutorial's commands and edits, in its order."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent


def apply(diff, directory):
    """A line `--- FILE` begins a file's hunks, and a line `@@` stands between two."""
    for part in diff.split("--- ")[1:]:
        name, hunks = part.split("\n", 1)
        for hunk in hunks.split("@@\n"):
            old, new = ("".join(line[1:] for line in hunk.splitlines(True) if line[0] != other) for other in "+-")
            text = (directory / name).read_text()
            assert text.count(old) == 1, old
            (directory / name).write_text(text.replace(old, new))


@pytest.mark.slow
def test_the_tutorial(tmp_path):
    environment = {**os.environ, "PATH": f"{ROOT / 'build/bin'}:{os.environ['PATH']}"}
    printed = ""
    for language, text in re.findall(r"```(sh|diff)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL):
        if language == "diff":
            apply(text, tmp_path)
            continue
        result = subprocess.run(["bash", "-ec", text], cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, text + result.stdout + result.stderr
        printed += result.stdout
    for name in ["my_scale", "fused_matmul", "masked_gemm"]:
        assert f"{name} on cpu\n" in printed and f"{name} on sim\n" in printed
    assert printed.count("using Tuned") == 2
