"""Compiles an expression to an operator, by writing a project for it in the cache."""

import hashlib
import math
import os
import re
import shutil
import tempfile
from collections.abc import Callable
from numbers import Real
from pathlib import Path
from typing import Any

from kukri import _core, _loading
from kukri._expression import Expression

_CMAKE = "kukri_operators(@NAME@ FORMAT 1 ARCH 2201 TARGETS cpu sim INCLUDES op_kernel)\n"

_HOST = """\
#include "kukri/ops/fused.hpp"

struct Fused : kukri::ops::Operator {{
    Fused()
    {{
        name = "@NAME@";
        inputs = {{{inputs}}};
        positional = {{{positional}}};
        attributes = {{{attributes}}};
        {define};
    }}
}};

KUKRI_REGISTER(Fused);
"""

_ELEMENTWISE = """\
    auto expression = Save(Output((__gm__ T*)result, terms.shape), {code});
    using Kernel = ElementwiseKernel<Arch::Target, decltype(expression)>;
    const typename Kernel::Params params{{expression, terms.shape}};"""

_PRODUCT = """\
    const auto epilogue = {code};
    using Kernel = typename Gemm<Arch::Target, T, LayoutB<OfB>, RuntimeTiles, RuntimeLoop, Schedule<RuntimeSwizzle>,
                                 Epilogue<decltype(epilogue)>>::Kernel;
    auto params = tiling.ParamsFor<Kernel>(a, b, result, AscendC::GetUserWorkspace(workspace));
    params.epilogue = epilogue;"""

_KERNEL = """\
#include "kukri/kukri.hpp"
#include "kukri/ops/fused_tiling.hpp"

using namespace kukri;
using kukri::ops::{tiling};

template <class T, class OfB = void>
KUKRI_DEVICE void Run({parameters}, const {tiling}& tiling)
{{
    const ops::FusedTerms& terms = {terms};
{arrays}{body}
    Kernel{{}}(params);
}}

extern "C" __global__ __aicore__ void @NAME@({parameters}, GM_ADDR tilingData)
{{
    KERNEL_TASK_TYPE_DEFAULT({cores});
    REGISTER_TILING_DEFAULT({tiling});
    GET_TILING_DATA(tiling, tilingData);
    AscendC::InitSocState();
    {branches}
}}
"""


def _host(expression: Expression, numbers: dict[str, float]) -> str:
    product = f"DefineFusedProduct(*this, {str(expression.transposed).lower()})"
    return _HOST.format(
        inputs=", ".join(f'{{"{name}"}}' for name in expression.operands + expression.terms),
        positional=", ".join(f'"{name}"' for name in expression.names),
        attributes=", ".join(f'{{"{name}", {value.hex()}, "a number"}}' for name, value in numbers.items()),
        define=product if expression.operands else "DefineFusedElementwise(*this)",
    )


def _kernel(expression: Expression) -> str:
    product, terms = bool(expression.operands), range(len(expression.terms))
    pointers = ["a", "b"] * product + [f"p{i}" for i in terms] + ["result", "workspace"]
    layouts = [", RowMajor", ", ColumnMajor"] if product else [""]
    types = [element + layout for element in ("half", "bfloat16_t", "float") for layout in layouts]
    runs = [f"if (TILING_KEY_IS({key})) Run<{kind}>({', '.join(pointers)}, tiling);" for key, kind in enumerate(types)]
    return _KERNEL.format(
        tiling="FusedProductTiling" if product else "FusedTerms",
        terms="tiling.terms" if product else "tiling",
        parameters=", ".join(f"GM_ADDR {pointer}" for pointer in pointers),
        arrays="".join(f"    const auto t{i} = terms.Array<T>(p{i}, {i});\n" for i in terms),
        body=(_PRODUCT if product else _ELEMENTWISE).format(code=expression.code),
        cores="KERNEL_TYPE_MIX_AIC_1_2" if product else "KERNEL_TYPE_AIV_ONLY",
        branches="\n    else ".join(runs),
    )


def _write_project(directory: Path, name: str, files: dict[str, str]) -> None:
    """It appears whole, even if several processes write it."""
    directory.parent.mkdir(parents=True, exist_ok=True)
    partial = Path(tempfile.mkdtemp(dir=directory.parent))
    try:
        for pattern, text in files.items():
            file = partial / pattern.replace("@NAME@", name)
            file.parent.mkdir(exist_ok=True)
            file.write_text(text.replace("@NAME@", name))
        partial.rename(directory)
    except OSError:
        if not directory.is_dir():
            raise
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _projects() -> Path:
    """A library belongs to the build of Kukri that made it."""
    root = _core.cache_root()
    if root is None:
        raise _loading.BuildError("there is no place for compiled expressions; set KUKRI_CACHE_DIR")
    return root / "fused-v1" / f"{_core.version}-{os.stat(_loading.COMMAND).st_mtime_ns}"


def fuse(expression: str, /, *, name: str | None = None, **numbers: float) -> Callable[..., Any]:
    """Compiles an expression, such as "silu(x @ w.T + bias) * alpha", to one kernel for each target, and caches it.

    The result takes the arrays in the order in which they are written. A name that is given here as a keyword is a
    number with that default. `name` is the operator's, as in `torch.ops.kukri`. On sim it is for the
    generation of $KUKRI_CHIP.
    """
    if not isinstance(expression, str):
        raise TypeError(f"fuse: expression is a {type(expression).__name__}; it must be a string")
    if name is not None and not (isinstance(name, str) and re.fullmatch("[a-z][a-z0-9]*(_[a-z0-9]+)*", name)):
        raise ValueError(f"fuse: name is {name!r}; it must be snake_case")
    for key, value in numbers.items():
        if not isinstance(value, Real) or not math.isfinite(value):
            raise TypeError(f"fuse: {key} is {value!r}; it must be a finite number")
    parsed = Expression(expression, numbers)
    files = {
        "CMakeLists.txt": _CMAKE,
        "op_host/@NAME@.asc": _host(parsed, {key: float(value) for key, value in numbers.items()}),
        "op_kernel/@NAME@.asc": _kernel(parsed),
    }
    digest = hashlib.sha256((repr((files, name)) + os.environ.get("KUKRI_CHIP", "")).encode()).hexdigest()[:16]
    name = name or f"fused_{digest}"
    project = _projects() / digest
    library = project / "build" / f"lib{name}.so"
    if not project.exists():
        _write_project(project, name, files)
    function = _loading.load(library if library.exists() else project).operators[name]
    function.__doc__ = expression.strip()
    return function
