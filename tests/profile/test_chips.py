"""kukri chips, and users' own chip files."""

import json
import re
import tomllib
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parent.parent.parent / "examples/scale.asc"


def test_every_constant_of_every_chip_has_a_source(cli):
    names = [line.split()[0] for line in cli("chips").stdout.split("\n\n")[0].splitlines()[1:]]
    assert {"910B1", "910B2", "910B3", "910B4", "A3", "950", "910"} <= set(names)
    for name in names:
        text = cli("chips", name).stdout
        assert tomllib.loads(text)["name"] == name
        for line in text[text.index("[chip]") :].splitlines():
            assert " = " not in line or re.search(r"  # (stated|derived|fitted|estimate): \S", line), line


def test_a_printed_chip_is_a_chip_file(cli, tmp_path):
    text = cli("chips", "ascend910b4").stdout
    (tmp_path / "mine.toml").write_text(text)
    assert cli("chips", "mine.toml").stdout == text


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_file_changes_the_time(cli, tmp_path, encoding, newline):
    def modelled(chip):
        assert cli("profile", EXAMPLE, "--chip", chip, "--json", "out.json").returncode == 0
        return json.loads((tmp_path / "out.json").read_text())["kernels"][0]

    text = "base = '910B2'\n\n[ launch ]\n\ttask_us=1_0.5 # 启动\n"
    (tmp_path / "my chip.toml").write_text(text, encoding, newline=newline)
    mine = modelled("my chip.toml")
    assert mine["chip"] == "modified 910B2"
    assert mine["time_us"] == pytest.approx(modelled("910B2")["time_us"] + 10)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "version is missing"),
        ("version = 2", "chip.toml:1: the file has version 2"),
        ('base = "310"', "no chip '310'"),
        ("base = 910B1", "chip.toml:1: base must be text in quotes"),
        ('base = "A3"\nclock_mhz = 1', "chip.toml:2: there is no constant clock_mhz"),
        ('base = "A3"\n[chip]\nclock_mhz = 0', "chip.toml:3: clock_mhz is 0; its range is"),
        ('base = "A3"\n[chip]\nclock_mhz = 1,5', "must be a number"),
        ('base = "A3"\n[chip]\nclock_mhz = nan', "its range is"),
        ('base = "A3"\n[chip]\nl2_mib = 1.5', "whole number"),
        ('base = "A3"\n[chip]\ncube_cores = 8', "twice cube_cores"),
        ('base = "A3"\n[chip]\nl2_mib = 1\nl2_mib = 2', "chip.toml:4: l2_mib is already set at chip.toml:3"),
        ('base = "A3"\n[global]\nline_bytes = 500', "power of two"),
        ('base = "A3"\n[repeat]\nExp = 4', "must be a pair"),
        ('base = "A3"\nfast', "chip.toml:2: a line must be"),
        pytest.param("#" * 70000, "at most", id="huge"),
    ],
)
def test_a_bad_file_is_refused(cli, tmp_path, text, complaint):
    (tmp_path / "chip.toml").write_text(text)
    result = cli("chips", "chip.toml")
    assert (result.returncode, result.stdout) == (2, "")
    assert complaint in result.stderr


@pytest.mark.parametrize("path", ["missing.toml", "./"])
def test_an_unreadable_file_is_refused(cli, path):
    result = cli("profile", EXAMPLE, "--chip", path)
    assert result.returncode == 2
    assert re.search(f"cannot read the chip file .*{path}: ", result.stderr)
