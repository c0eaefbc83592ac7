"""DTensor's rules, on two gloo ranks over loopback."""

import subprocess
import sys
from pathlib import Path


def test_two_ranks(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    command = [sys.executable, Path(__file__).parent / "two_ranks.py"]
    ranks = [subprocess.Popen([*command, rank, tmp_path / "meeting"], stdout=subprocess.PIPE) for rank in "01"]
    try:
        assert [rank.communicate(timeout=300)[0] for rank in ranks] == [b"ok\n"] * 2
    finally:
        for rank in ranks:
            rank.kill()
