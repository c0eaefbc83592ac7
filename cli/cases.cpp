#include "cases.hpp"

#include <CLI/CLI.hpp>
#include <cstdio>

#include "commands.hpp"
#include "kukri/sim/printable.hpp"
#include "named_operators.hpp"

namespace kukri::cli {
namespace {

constexpr const char* kColumns = "%-18s %-28s %-9s";

} // namespace

void Cases::AddOptions(CLI::App& command)
{
    command.add_option("operator", name_, "Its name, or a project or its library (default: matmul)");
    command
        .add_option(
            "--shape", shapeTexts_,
            "Such as 512x4096x1024 (M x N x K), 1x64x64,b_transposed or 4096x1024 (rows x cols); may be repeated")
        ->allow_extra_args(false);
    command.add_option("--shapes", shapesFile_, "A CSV file with a column for each size");
    command.add_option("--dtype", typeNames_, "Such as fp16,int8 (default: all)")
        ->delimiter(',')
        ->allow_extra_args(false);
    command.add_option("--set", assignments_, "An attribute as NAME=VALUE; may be repeated")->allow_extra_args(false);
    AddTargetOptions(command, target);
}

void Cases::Resolve(Defaults defaults)
{
    op = &OperatorNamed(name_, target.name);
    CompleteTarget(*op, target.name);
    if (!shapesFile_.empty() && !op->workload.problem)
        throw ops::ValueError(op->name +
                              " has no named sizes for a file to list; give its inputs' shapes with --shape");
    if (!shapesFile_.empty()) shapes = ReadShapesFile(shapesFile_, op->workload);
    if (shapes.empty() && shapeTexts_.empty() && defaults == Defaults::Tests) shapeTexts_ = op->workload.cases;
    for (const std::string& text : shapeTexts_) shapes.push_back(ShapeFor(*op, text));
    if (shapes.empty()) shapes.push_back(ShapeFor(*op, ""));

    for (const std::string& name : typeNames_) types.push_back(ops::ParseDType(name, "--dtype"));
    if (types.empty()) types = FirstTypes(*op, PlatformFor(*op, target).arch);
    if (typeNames_.empty() && !types.empty() && defaults == Defaults::UsualInFirstType) types.resize(1);
    if (types.empty()) types.emplace_back(); // so that the call says why there are none
    for (const ops::DType type : types) {
        for (const NamedSizes& shape : shapes) CallFor(shape, type).RequireMemory(/*inputsToo=*/true);
    }
}

ops::Call Cases::CallFor(const NamedSizes& shape, ops::DType type) const
{
    ops::Problem problem = ProblemFor(*op, shape, type);
    for (const std::string& assignment : assignments_) ops::ParseAttribute(*op, assignment, problem.attributes);
    return {*op, std::move(problem), target};
}

void Cases::PrintHeading() { std::printf(kColumns, "name", "shape", "dtype"); }

std::string Cases::TextOf(const NamedSizes& shape) const
{
    std::string text = shape.inputs.empty() ? FormatShape(shape.sizes, op->workload) : shape.name;
    for (const std::string& name : op->workload.switches) text += shape.sizes.at(name) != 0 ? "," + name : "";
    return text;
}

void Cases::PrintRow(const NamedSizes& shape, ops::DType type) const
{
    std::printf(kColumns, sim::Printable(shape.name).c_str(), TextOf(shape).c_str(), NameOf(type));
}

void PrintIndented(const std::string& lines)
{
    std::istringstream text(lines);
    for (std::string line; std::getline(text, line);) std::printf("    %s\n", line.c_str());
}

} // namespace kukri::cli
