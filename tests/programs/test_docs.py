"""The manual against the product."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent


def test_the_table_of_calls_is_current():
    page = subprocess.check_output([sys.executable, ROOT / "tools/ascend_c_calls.py"], text=True)
    assert page == (ROOT / "docs/ascend-c-calls.md").read_text(), "run tools/ascend_c_calls.py > docs/ascend-c-calls.md"


def test_the_example_prints_what_the_manual_shows(cli, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    assert cli("check", "examples/scale.asc").stdout == "y[99] = 198\n"
    report = cli("check", "examples/scale.asc", "-DFORGET_A_FLAG").stderr
    assert ": error: race: " in report
    assert report in (ROOT / "docs/checker.md").read_text()
