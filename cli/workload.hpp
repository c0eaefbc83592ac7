// From a shape on the command line to a call, with the operator's workload or without one.
#pragma once

#include "shapes_file.hpp"

namespace kukri::cli {

/// The type that `--dtype` names.
ops::DType FirstType(const ops::Signature& signature);

/// Those that the operator has on chips of `arch`, or with 0 on the CPU.
std::vector<ops::DType> FirstTypes(const ops::Operator& op, int arch);

/// The call of a shape whose first input has `type`.
ops::Problem ProblemFor(const ops::Operator& op, const NamedSizes& shape, ops::DType type);
/// As `--shape` takes it. Empty text is the operator's usual case.
NamedSizes ShapeFor(const ops::Operator& op, const std::string& text);

} // namespace kukri::cli
