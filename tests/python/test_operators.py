"""matmul, through every front end and on every target, against NumPy and PyTorch."""

from dataclasses import dataclass

import ml_dtypes
import numpy as np
import pytest
import torch

import kukri
from kukri import _core


@dataclass
class Reference:
    cases: list  # (input shapes, attributes)
    numpy: object
    torch: object
    tolerance: object  # of each element, from the float64 inputs


def matmul_with(library):
    def matmul(a, b, bias=0, transpose_a=False, transpose_b=False):
        return library.matmul(a.mT if transpose_a else a, b.mT if transpose_b else b) + bias

    return matmul


def matmul_tolerance(a, b, *bias, **attributes):
    depth = a.shape[-2 if attributes.get("transpose_a") else -1]
    return 2**-24 * (2 + 2 * depth**0.5) * matmul_with(np)(*map(np.abs, (a, b, *bias)), **attributes)


REFERENCES = {
    "matmul": Reference(
        [
            ([(130, 300), (300, 259), (259,)], {}),
            ([(33, 17), (9, 33)], {"transpose_a": True, "transpose_b": True}),
            ([(2, 3, 5, 40), (7, 40), (7,)], {"transpose_b": True}),
            ([(70,), (70, 5)], {}),
            ([(5, 70), (70,)], {}),
            ([(70,), (70,)], {}),
            ([(4, 0), (0, 6), (6,)], {}),
            ([(0, 3), (3, 6)], {}),
            ([(3, 20, 40), (3, 40, 17), (17,)], {}),
            ([(2, 1, 30, 9), (3, 5, 30)], {"transpose_a": True, "transpose_b": True}),
            ([(40,), (2, 40, 3)], {}),
            ([(0, 4, 3), (1, 3, 6)], {}),
            ([(1, 3000), (50, 3000), (50,)], {"transpose_b": True}),
        ],
        matmul_with(np),
        matmul_with(torch),
        matmul_tolerance,
    )
}
ROUNDING = {"float32": 0, "float16": 2**-11, "bfloat16": 2**-8}
SIGNATURES = sorted(
    {(op.name, tuple(types)) for op in _core.operators() if op.name in REFERENCES for types in op.input_types}
)


def random_array(random, shape, dtype):
    if dtype.startswith("int"):
        return random.integers(-128, 128, shape).astype(dtype)
    return random.uniform(-1, 1, shape).astype(dtype)


def through_numpy(name, inputs, attributes, target, **_):
    result = getattr(kukri, name)(*inputs, **attributes, target=target)
    assert isinstance(result, np.ndarray)
    return result


def through_torch(name, inputs, attributes, target, **_):
    tensors = [torch.from_numpy(x.astype(np.float64)).to(getattr(torch, x.dtype.name)) for x in inputs]
    result = getattr(kukri, name)(*tensors, **attributes, target=target)
    return result.double().numpy().astype(str(result.dtype).removeprefix("torch."))


def through_files(name, inputs, attributes, target, cli, directory):
    for i, array in enumerate(inputs):
        np.save(directory / f"{i}.npy", array)
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in attributes.items()]
    result = cli("op", name, *(f"{i}.npy" for i in range(len(inputs))), "-o", "out.npy", "--target", target, *flags)
    assert (result.returncode, result.stderr) == (0, "")
    output = np.load(directory / "out.npy")
    return output.view(ml_dtypes.bfloat16) if output.dtype.kind == "V" else output


@pytest.mark.parametrize("front_end", [through_numpy, through_torch, through_files])
@pytest.mark.parametrize("target", ["cpu", "sim"])
@pytest.mark.parametrize(("name", "types"), SIGNATURES, ids=str)
def test_matches_numpy_and_torch(name, types, target, front_end, cli, tmp_path):
    reference = REFERENCES[name]
    random = np.random.default_rng(1)
    for shapes, attributes in reference.cases:
        inputs = [random_array(random, shape, dtype) for shape, dtype in zip(shapes, types, strict=False)]
        result = front_end(name, inputs, attributes, target, cli=cli, directory=tmp_path)
        assert result.dtype.name == ("int32" if types[0] == "int8" else types[0])

        exact = [x.astype(np.float64) for x in inputs]
        for expected in (
            np.asarray(reference.numpy(*exact, **attributes)),
            reference.torch(*map(torch.from_numpy, exact), **attributes).numpy(),
        ):
            assert result.shape == expected.shape
            tolerance = 0
            if result.dtype.name in ROUNDING:
                summing = reference.tolerance(*exact, **attributes)
                tolerance = summing + ROUNDING[result.dtype.name] * (abs(expected) + summing) + 2**-25
            assert np.all(abs(result.astype(np.float64) - expected) <= tolerance), (shapes, attributes)
