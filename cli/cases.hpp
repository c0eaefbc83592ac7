// The calls that `kukri bench` and `kukri tune` are asked for: an operator, its shapes and its types.
#pragma once

#include <CLI/App.hpp>

#include "kukri/ops/call.hpp"
#include "shapes_file.hpp"

namespace kukri::cli {

struct Cases {
    /// Adds the options that fill this in.
    void AddOptions(CLI::App& command);
    /// After parsing. Throws if any of the calls is refused, so that no time is spent on the others.
    void Resolve();

    ops::Call CallFor(const NamedSizes& shape, ops::DType type) const;
    /// The first columns of a table.
    static void PrintHeading();
    void PrintRow(const NamedSizes& shape, ops::DType type) const;

    const ops::Operator* op = nullptr;
    std::vector<NamedSizes> shapes;
    std::vector<ops::DType> types;
    ops::Target target;

private:
    std::string name_ = "matmul", shapesFile_;
    std::vector<std::string> shapeTexts_, typeNames_;
};

/// Prints lines below a row of a table.
void PrintIndented(const std::string& lines);

} // namespace kukri::cli
