"""Builds operator projects, and makes their operators functions."""

import hashlib
import os
import re
import subprocess
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kukri import _core
from kukri._functions import OPERATORS, register

cmake_prefix_path = str(Path(_core.__file__).parent)
COMMAND = f"{cmake_prefix_path}/bin/kukri"


class BuildError(RuntimeError):
    """A project did not build. Its text is the compiler's."""


class Library:
    """The operators of a project, as attributes. If there is only one, calling the library calls it."""

    def __init__(self, path: Path, operators: dict[str, Callable[..., Any]]) -> None:
        self.path, self.operators = path, operators

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in vars(self).get("operators", ()):
            raise AttributeError(f"the library has no operator {name!r}")
        return self.operators[name]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if len(self.operators) != 1:
            raise TypeError(f"{self.path} has several operators; call one of {', '.join(self.operators)}")
        return next(iter(self.operators.values()))(*args, **kwargs)

    def __dir__(self) -> list[str]:
        return ["path", "operators", *self.operators]

    def __repr__(self) -> str:
        return f"<kukri.Library {self.path}: {', '.join(self.operators)}>"


_lock = threading.RLock()
os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)
_loaded: dict[Path, tuple[bytes, Library]] = {}  # with a digest of the file
SOURCES: dict[str, Path] = {}  # of each loaded operator
_copies: list[Any] = []


def build(project: Path, chip: str | None = None) -> Path:
    """Compiles what has changed, and returns the library."""
    options = [f"--chip={chip}"] if chip else []
    result = subprocess.run([COMMAND, "build", project.absolute(), *options], capture_output=True, check=False)
    built = re.search(rb"^Built .*/(lib[^/]*\.so):", result.stdout, re.MULTILINE)
    if result.returncode != 0 or built is None:
        raise BuildError(result.stderr.decode(errors="replace").strip())
    return project / "build" / os.fsdecode(built[1])


def _open(file: Path, contents: bytes) -> list[_core.Operator]:
    if file in _loaded:
        # The system would hand back the code that it has under this name. A copy stays, for the lines of findings.
        copy = tempfile.NamedTemporaryFile(suffix=f"-{file.name}")  # noqa: SIM115
        copy.write(contents)
        copy.flush()
        _copies.append(copy)
        file = Path(copy.name)
    try:
        return _core.open_library(file)
    except RuntimeError as error:
        raise ValueError(str(error)) from None


def load(path: str | os.PathLike[str], chip: str | None = None) -> Library:
    """Loads the operators of a project's directory, which is built if needed, or of its library.

    They are then also `kukri.NAME` and `torch.ops.kukri.NAME`. Loading a project again picks up its changes.
    It is built for the generation of `chip`, or else for its own ARCH.
    """
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"load: path is a {type(path).__name__}; it must name a project's directory or library")
    given = Path(path)
    if not (given.is_dir() or given.is_file()):
        raise ValueError(f"load: path is {str(given)!r}, which is neither a directory nor a file")
    file = (build(given, chip) if given.is_dir() else given).resolve()
    contents = file.read_bytes()
    digest = hashlib.sha256(contents).digest()
    with _lock:
        for known, library in _loaded.values():
            if known == digest:
                return library
        declared = _open(file, contents)
        _loaded.setdefault(file, (b"", Library(file, {})))
        for op in declared:
            if op.name in OPERATORS and SOURCES.get(op.name) != file:
                owner = SOURCES.get(op.name, "the catalogue")
                raise ValueError(f"load: the name {op.name!r} is a duplicate: {owner} has such an operator")
        library = Library(file, {})
        for op in declared:
            library.operators[op.name] = register(op).function
            SOURCES[op.name] = file
        _loaded[file] = digest, library
        return library
