"""Code that is written with CATLASS's names."""

from pathlib import Path

PROGRAM = Path(__file__).parent / "catlass_names.asc"


def test_each_kernel_is_right_and_free_of_races(ok):
    assert ok("check", PROGRAM, "--catlass", "--auto-sync", "off") == "ok\n"


def test_the_aliases_are_opt_in(refused):
    assert "'catlass/arch/arch.hpp' file not found" in refused("run", PROGRAM)


def test_another_arch_is_refused(refused):
    assert "Kukri takes CATLASS_ARCH=2201" in refused("run", PROGRAM, "-DCATLASS_ARCH=3510")
