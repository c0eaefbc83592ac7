#include "cases.hpp"

#include <CLI/CLI.hpp>
#include <cstdio>

#include "commands.hpp"
#include "kukri/sim/printable.hpp"

namespace kukri::cli {
namespace {

constexpr const char* kColumns = "%-18s %-28s %-9s";

} // namespace

void Cases::AddOptions(CLI::App& command)
{
    command.add_option("operator", name_, "Default: matmul");
    command
        .add_option(
            "--shape", shapeTexts_,
            "Such as 512x4096x1024 (M x N x K), 1x64x64,b_transposed or 4096x1024 (rows x cols); may be repeated")
        ->allow_extra_args(false);
    command.add_option("--shapes", shapesFile_, "A CSV file with a column for each size");
    command.add_option("--dtype", typeNames_, "Such as fp16,int8 (default: all)")
        ->delimiter(',')
        ->allow_extra_args(false);
    AddTargetOptions(command, target);
}

void Cases::Resolve()
{
    op = &ops::FindOperator(name_);
    const ops::Workload& workload = op->workload;
    if (!shapesFile_.empty()) shapes = ReadShapesFile(shapesFile_, workload);
    for (const std::string& text : shapeTexts_) shapes.push_back(ParseShape(text, workload));
    if (shapes.empty()) {
        std::string cube = "1024";
        for (size_t i = 1; i < workload.sizes.size(); ++i) cube += "x1024";
        shapes.push_back(ParseShape(workload.usual.empty() ? cube : workload.usual, workload));
    }

    for (const std::string& name : typeNames_) types.push_back(ops::ParseDType(name, "--dtype"));
    for (const ops::Signature& signature : op->types) {
        if (typeNames_.empty() && std::count(types.begin(), types.end(), signature.inputs[0]) == 0)
            types.push_back(signature.inputs[0]);
    }
    for (const ops::DType type : types) {
        for (const NamedSizes& shape : shapes) CallFor(shape, type).RequireMemory(/*inputsToo=*/true);
    }
}

ops::Call Cases::CallFor(const NamedSizes& shape, ops::DType type) const
{
    return {*op, op->workload.problem(shape.sizes, type), target};
}

void Cases::PrintHeading() { std::printf(kColumns, "name", "shape", "dtype"); }

void Cases::PrintRow(const NamedSizes& shape, ops::DType type) const
{
    std::string text = FormatShape(shape.sizes, op->workload);
    for (const std::string& name : op->workload.switches) text += shape.sizes.at(name) != 0 ? "," + name : "";
    std::printf(kColumns, sim::Printable(shape.name).c_str(), text.c_str(), NameOf(type));
}

void PrintIndented(const std::string& lines)
{
    std::istringstream text(lines);
    for (std::string line; std::getline(text, line);) std::printf("    %s\n", line.c_str());
}

} // namespace kukri::cli
