// What a command line may call an operator: its name, a project's directory, or a library, perhaps with :NAME.
#pragma once

#include "kukri/ops/library.hpp"
#include "project/builder.hpp"

namespace kukri::cli {

/// Whether `text` stands for a project or a library, and not for a name.
bool NamesAPath(const std::string& text);

/// A project is built first, for `target` if that is one of its own.
project::BuiltLibrary OpenPath(const std::string& path, const std::string& target);

/// Throws if there is none, or more than one.
const ops::Operator& OperatorNamed(const std::string& text, const std::string& target);

/// Takes each `--load PATH` out of the arguments, and registers its operators.
void LoadLibraries(std::vector<std::string>& arguments);

/// The value of an option, or else empty.
std::string ValueAmong(const std::vector<std::string>& arguments, const std::string& option);

/// An empty name becomes the first target that the operator has.
void CompleteTarget(const ops::Operator& op, std::string& target);

} // namespace kukri::cli
