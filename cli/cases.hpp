// The calls that `kukri test`, `bench` and `tune` are asked for: an operator, its shapes and its types.
#pragma once

#include <CLI/App.hpp>

#include "kukri/ops/call.hpp"
#include "workload.hpp"

namespace kukri::cli {

struct Cases {
    /// What stands in for shapes and types that are not given.
    enum class Defaults : uint8_t { Usual, UsualInFirstType, Tests };

    /// Adds the options that fill this in.
    void AddOptions(CLI::App& command);
    /// After parsing. Throws if any of the calls is refused, so that no time is spent on the others.
    void Resolve(Defaults defaults = Defaults::Usual);

    ops::Call CallFor(const NamedSizes& shape, ops::DType type) const;
    /// As `--shape` takes it.
    std::string TextOf(const NamedSizes& shape) const;
    /// The first columns of a table.
    static void PrintHeading();
    void PrintRow(const NamedSizes& shape, ops::DType type) const;

    const ops::Operator* op = nullptr;
    std::vector<NamedSizes> shapes;
    std::vector<ops::DType> types;
    ops::Target target;

private:
    std::string name_ = "matmul", shapesFile_;
    std::vector<std::string> shapeTexts_, typeNames_, assignments_;
};

/// Prints lines below a row of a table.
void PrintIndented(const std::string& lines);

} // namespace kukri::cli
