"""Programs for the vendor's compiler. `// FAULT_n: kind` declares a fault, and `// at FAULT_n` marks its lines."""

import re
from pathlib import Path

import pytest

PROGRAMS = sorted((Path(__file__).parent / "acceptance").glob("*.asc"))
FAULTS = [
    pytest.param(program, fault, kind, id=f"{program.stem}-{fault}")
    for program in PROGRAMS
    for fault, kind in re.findall(r"^// (FAULT_\d+): (\w+)", program.read_text(), re.MULTILINE)
]


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_a_correct_program_has_no_finding(cli, program):
    for command in ("run", "check"):
        result = cli(command, program)
        assert (result.returncode, result.stdout, result.stderr) == (0, "ok\n", "")


@pytest.mark.parametrize(("program", "fault", "kind"), FAULTS)
def test_a_fault_is_reported_at_its_lines(cli, program, fault, kind):
    result = cli("check", program, f"-D{fault}")
    assert result.returncode == 66
    assert set(re.findall(r": error: (\w+): ", result.stderr)) == {kind}
    marked = [number for number, line in enumerate(program.read_text().splitlines(), 1) if f"// at {fault}" in line]
    assert marked
    for number in marked:
        assert f"{program}:{number}: " in result.stderr
    assert cli("check", program, f"-D{fault}").stderr == result.stderr
