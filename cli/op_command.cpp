// kukri op NAME IN.npy... -o OUT.npy: one subcommand for each operator of the registry.
#include <CLI/CLI.hpp>
#include <deque>
#include <iomanip>
#include <iostream>

#include "commands.hpp"
#include "kukri/core/status.hpp"
#include "named_operators.hpp"
#include "npy.hpp"

namespace kukri::cli {
namespace {

/// Stands for an optional input that is left out before one that is given.
constexpr std::string_view kAbsent = "-";

struct Request {
    std::vector<std::string> inputs, outputs;
    ops::Attributes attributes;
    ops::Target target;
    bool discards = false;
};

void Run(const ops::Operator& op, Request& request)
{
    std::deque<std::optional<NpyReader>> readers;
    std::deque<ops::HostTensor> sources;
    ops::Problem problem{{}, request.attributes};
    for (const std::string& path : request.inputs) {
        std::optional<NpyReader>& reader = readers.emplace_back();
        if (path != kAbsent) reader.emplace(path);
        const bool early = reader && readers.size() <= op.inputs.size() && op.inputs[readers.size() - 1].readOnHost;
        problem.inputs.push_back(reader ? std::optional(reader->Desc()) : std::nullopt);
        problem.values.push_back(early ? sources.emplace_back(reader->Read()).data : nullptr);
    }
    std::vector<const void*> inputs = problem.values;
    CompleteTarget(op, request.target.name);
    const ops::Call call(op, std::move(problem), request.target);
    if (const size_t needed = call.Outputs().size();
        request.outputs.size() != needed && !(request.discards && request.outputs.empty())) {
        throw ops::ValueError(Concat(op.name, " needs ", needed, needed == 1 ? " output file" : " output files",
                                     " (-o), and was given ", request.outputs.size()));
    }
    call.RequireMemory(/*inputsToo=*/true);
    // Opened before the work, so that a bad path costs no time.
    std::deque<OutputFile> files;
    for (const std::string& path : request.outputs) files.emplace_back(path);

    for (size_t i = 0; i < inputs.size(); ++i) {
        if (readers[i] && inputs[i] == nullptr) inputs[i] = sources.emplace_back(readers[i]->Read()).data;
    }
    std::deque<ops::HostTensor> results;
    std::vector<void*> outputs;
    for (const ops::TensorDesc& output : call.Outputs()) outputs.push_back(results.emplace_back(output).data);
    const ops::Execution execution(call, inputs, outputs);
    execution.Run();
    execution.Fetch();

    for (size_t i = 0; i < files.size(); ++i) WriteNpy(files[i], results[i]);
    for (OutputFile& file : files) file.Commit();
}

void AddAttribute(CLI::App& command, const ops::Operator& op, const ops::AttributeSpec& spec,
                  ops::Attributes& attributes)
{
    std::string flag = "--" + spec.name;
    std::replace(flag.begin(), flag.end(), '_', '-');
    if (flag == "--set" || command.get_option_no_throw(flag) != nullptr) return; // only --set reaches it
    const auto add = [&](const auto& byDefault) {
        using T = std::decay_t<decltype(byDefault)>;
        if constexpr (std::is_same_v<T, bool>) {
            command.add_flag_function(
                flag, [&](int64_t count) { attributes[spec.name] = count > 0; }, spec.help);
        } else if (!spec.words.empty()) {
            command.add_option_function<std::string>(
                flag, [&](const std::string& text) { ops::ParseAttribute(op, spec.name + '=' + text, attributes); },
                spec.help);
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
    command.add_option("-o,--output", request->outputs, "The .npy file to write")->allow_extra_args(false);
    command.add_flag("--unverified", request->discards)->group(""); // from kukri check and profile, which need no -o
    AddTargetOptions(command, request->target);
    for (const ops::AttributeSpec& spec : op.attributes) AddAttribute(command, op, spec, request->attributes);
    command
        .add_option_function<std::vector<std::string>>(
            "--set",
            [&op, request](const std::vector<std::string>& assignments) {
                for (const std::string& assignment : assignments)
                    ops::ParseAttribute(op, assignment, request->attributes);
            },
            "An attribute as NAME=VALUE; may be repeated")
        ->allow_extra_args(false);
    command.callback([&op, request] { Run(op, *request); });
}

} // namespace

void AddOpCommand(CLI::App& app, std::vector<std::string>& arguments)
{
    CLI::App* command = app.add_subcommand("op", "Run an operator on .npy files; with no name, list the operators");
    command->require_subcommand(0, 1)->allow_extras();
    std::vector<const ops::Operator*> operators = ops::AllOperators();
    if (!arguments.empty() && arguments[0][0] != '-') {
        operators = {&OperatorNamed(arguments[0], ValueAmong(arguments, "--target"))};
        arguments[0] = operators[0]->name;
    }
    for (const ops::Operator* op : operators) AddOperator(*command, *op);
    command->callback([command, operators] {
        if (!command->get_subcommands().empty()) return;
        if (command->remaining_size() > 0) ops::FindOperator(command->remaining()[0]);
        for (const ops::Operator* op : operators)
            std::cout << std::left << std::setw(21) << op->name << ' ' << op->summary << '\n';
    });
}

} // namespace kukri::cli
