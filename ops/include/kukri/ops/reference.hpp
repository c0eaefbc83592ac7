// What the fp64 reference of an operator is written with, in the catalogue and in a project's tests/.
#pragma once

#include <cmath>

#include "kukri/ops/registration.hpp"

namespace kukri::ops {

/// An input of a reference.
TensorRef InputOf(const Problem& problem, const std::vector<const void*>& inputs, size_t index);

/// `start` and `term(k)` for each k up to `depth`, and the error of adding them in float32.
Expected Summed(double start, int64_t depth, const std::function<double(int64_t k)>& term);

/// A function of `x`, with the error that `x` passes on and a few roundings to float32.
Expected Applied(const Expected& x, const std::function<double(double x)>& function);

/// Widens a tolerance by the rounding to `output`.
Expected Rounded(DType output, const Expected& exact);

/// The sizes `rows` and `cols`, for `inputs` matrices of that shape.
Workload MatrixWorkload(size_t inputs);

/// The sizes m, n and k after those in `more`, and as many operations as they multiply to, twice.
Workload ProductWorkload(std::vector<std::string> more = {});

/// The same for the inputs a, b and bias, with a switch b_transposed that sets the attribute transpose_b.
Workload LinearWorkload();

/// `start` and an element of the product of the first two inputs, which are dense matrices. It heeds transpose_b.
Expected ProductAt(const Problem& problem, const std::vector<const void*>& inputs, int64_t index, double start = 0);

} // namespace kukri::ops
