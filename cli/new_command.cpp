// kukri new: writes an operator project.
#include <CLI/CLI.hpp>
#include <iostream>

#include "commands.hpp"
#include "project/scaffold.hpp"

namespace kukri::cli {

void AddNewCommand(CLI::App& app)
{
    struct Request {
        std::string name, kind = "matmul";
    };
    const auto request = std::make_shared<Request>();
    CLI::App& command = *app.add_subcommand("new", "Write an operator project, in a new directory of its name");
    command.add_option("name", request->name, "In snake_case")->required();
    command.add_option("--kind", request->kind, "Default: matmul")->check(CLI::IsMember(project::Kinds()));
    command.callback([request] {
        const std::string& name = request->name;
        const project::Files files = project::Scaffold({}, name, request->kind);
        project::WriteDirectory(name, files);
        for (const auto& file : files) std::cout << (name / file.first).string() << '\n';
        std::cout << "Next: kukri build " << name << " --test\n";
    });
}

} // namespace kukri::cli
