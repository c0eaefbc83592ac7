// Benchmark cases, from the command line or from a CSV file as people and spreadsheets save one.
#pragma once

#include "kukri/ops/operator.hpp"

namespace kukri::cli {

struct NamedSizes {
    std::string name;
    ops::Sizes sizes;
    std::vector<ops::Dims> inputs{}; ///< in place of the sizes, for an operator that has no workload
};

/// Such as "1024x1024x1024", in the order of the workload's sizes, and then any switches: ",b_transposed".
NamedSizes ParseShape(const std::string& text, const ops::Workload& workload);

/// Such as "8x64/64x32": a shape for each input.
NamedSizes ParseInputShapes(const std::string& text);

/// The text that `ParseShape` takes.
std::string FormatShape(const ops::Sizes& sizes, const ops::Workload& workload);

/// The header row names the workload's sizes, and optionally "name" and its switches. Other columns are ignored.
std::vector<NamedSizes> ReadShapesFile(const std::string& path, const ops::Workload& workload);

} // namespace kukri::cli
