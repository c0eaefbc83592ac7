// Builds an operator project into a shared library. Every step is cached, and nothing is written in the project.
//
// The host side is compiled and loaded first, as only it can say which kernels there are.
#pragma once

#include "driver/cache.hpp"
#include "project/kernels.hpp"

namespace kukri::project {

struct BuiltLibrary {
    Path file;
    const ops::Library& library;
    std::set<driver::SourceFile> sources;
};

/// Its functions throw CompileError or std::runtime_error.
class Builder {
public:
    explicit Builder(Project project) : project_(std::move(project)) {}

    /// The operators, with no kernels.
    BuiltLibrary BuildHost();
    /// For those of the project's targets that are among `wanted`.
    BuiltLibrary Build(const Command& wanted = {"cpu", "sim"}, Flavour flavour = Flavour::Plain);

    const driver::Toolchain toolchain{};

private:
    using Products = std::vector<driver::Product>;

    Path Fresh(const char* extension);
    driver::Product Compile(const std::string& source, const Command& flags, driver::Options::Language language,
                            const Command& keptSymbols = {});
    driver::Product CompileHost(const std::string& source);
    driver::Product CompileKernel(const KernelBinary& binary);
    std::string Scan(const std::string& source, const Command& flags);
    BuiltLibrary Link(const Products& objects);

    const Project project_;
    Products hostObjects_;
};

/// Writes libNAME.so to `directory`, and for operators in the vendor's style op_api/. Returns the library's path.
Path Install(const Project& project, const BuiltLibrary& built, const Path& directory);
/// Only op_api/include. Returns its path.
Path InstallHeaders(const BuiltLibrary& built, const Path& directory);

} // namespace kukri::project
