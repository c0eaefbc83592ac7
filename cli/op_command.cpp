// kukri op NAME IN.npy... -o OUT.npy: one subcommand for each operator of the registry.
#include <CLI/CLI.hpp>
#include <deque>
#include <iomanip>
#include <iostream>

#include "commands.hpp"
#include "kukri/core/status.hpp"
#include "npy.hpp"

namespace kukri::cli {
namespace {

/// Stands for an optional input that is left out before one that is given.
constexpr std::string_view kAbsent = "-";

struct Request {
    std::vector<std::string> inputs, outputs;
    ops::Attributes attributes;
    ops::Target target;
};

void Run(const ops::Operator& op, const Request& request)
{
    std::deque<NpyReader> readers;
    ops::Problem problem{{}, request.attributes};
    for (const std::string& path : request.inputs) {
        problem.inputs.emplace_back();
        if (path != kAbsent) problem.inputs.back() = readers.emplace_back(path).Desc();
    }
    const ops::Call call(op, std::move(problem), request.target);
    if (const size_t needed = call.Outputs().size(); request.outputs.size() != needed) {
        throw ops::ValueError(Concat(op.name, " needs ", needed, needed == 1 ? " output file" : " output files",
                                     " (-o), and was given ", request.outputs.size()));
    }
    call.RequireMemory(/*inputsToo=*/true);
    // Opened before the work, so that a bad path costs no time.
    std::deque<OutputFile> files;
    for (const std::string& path : request.outputs) files.emplace_back(path);

    std::deque<ops::HostTensor> sources;
    std::deque<ops::HostTensor> results;
    std::vector<const void*> inputs;
    std::vector<void*> outputs;
    inputs.reserve(request.inputs.size());
    for (const std::string& path : request.inputs)
        inputs.push_back(path == kAbsent ? nullptr : sources.emplace_back(readers[sources.size()].Read()).data);
    for (const ops::TensorDesc& output : call.Outputs()) outputs.push_back(results.emplace_back(output).data);
    const ops::Execution execution(call, inputs, outputs);
    execution.Run();
    execution.Fetch();

    for (size_t i = 0; i < files.size(); ++i) WriteNpy(files[i], results[i]);
    for (OutputFile& file : files) file.Commit();
}

void AddAttribute(CLI::App& command, const ops::AttributeSpec& spec, ops::Attributes& attributes)
{
    std::string flag = "--" + spec.name;
    std::replace(flag.begin(), flag.end(), '_', '-');
    const auto add = [&](const auto& byDefault) {
        using T = std::decay_t<decltype(byDefault)>;
        if constexpr (std::is_same_v<T, bool>) {
            command.add_flag_function(
                flag, [&](int64_t count) { attributes[spec.name] = count > 0; }, spec.help);
        } else {
            CLI::Option* option = command.add_option_function<T>(
                flag, [&](const T& value) { attributes[spec.name] = value; }, spec.help);
            if constexpr (std::is_same_v<T, ops::Dims>) option->delimiter(',')->allow_extra_args(false);
        }
    };
    std::visit(add, spec.byDefault);
}

void AddOperator(CLI::App& parent, const ops::Operator& op)
{
    const auto request = std::make_shared<Request>();
    CLI::App& command = *parent.add_subcommand(op.name, op.summary);
    command.allow_extras(false);
    std::string names;
    for (const ops::InputSpec& input : op.inputs) names += input.optional ? " [" + input.name + "]" : " " + input.name;
    command.add_option("inputs", request->inputs, ".npy files:" + names + ". A - leaves one out");
    command.add_option("-o,--output", request->outputs, "The .npy file to write")->required()->allow_extra_args(false);
    for (const ops::AttributeSpec& spec : op.attributes) AddAttribute(command, spec, request->attributes);
    AddTargetOptions(command, request->target);
    command.callback([&op, request] { Run(op, *request); });
}

} // namespace

void AddOpCommand(CLI::App& app)
{
    CLI::App* command = app.add_subcommand("op", "Run an operator on .npy files; with no name, list the operators");
    command->require_subcommand(0, 1)->allow_extras();
    for (const ops::Operator& op : ops::Operators()) AddOperator(*command, op);
    command->callback([command] {
        if (!command->get_subcommands().empty()) return;
        if (command->remaining_size() > 0) ops::FindOperator(command->remaining()[0]);
        for (const ops::Operator& op : ops::Operators())
            std::cout << std::left << std::setw(22) << op.name << op.summary << '\n';
    });
}

} // namespace kukri::cli
