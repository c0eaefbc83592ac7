// kukri cc: the compiler driver.
#include <iostream>

#include "commands.hpp"
#include "driver/build.hpp"

namespace kukri::cli {
namespace {

constexpr const char* kHelp = R"(Compile Ascend C for the virtual NPU, with clang's flags or the vendor compiler's.

Usage: kukri cc SOURCE... [-o OUTPUT] [FLAG...]

  -c, -dc                  Make objects
  -shared, -lib            Make a shared library, or a static one
  --npu-arch=ARCH          dav-2201 (the default), dav-3510 or dav-1001
  -x asc                   Treat the sources that follow as .asc files
  --cce-auto-sync=off      Let the checker assume no inserted barriers or flags
  --profile                Count the scalar code for kukri profile, which otherwise estimates it
  -I -D -O -g -l -L -MD    As in clang

The vendor's other flags and its libraries are accepted and dropped.
)";

} // namespace

int RunCompiler(const std::vector<std::string>& arguments)
{
    using namespace driver;
    if (arguments == Command{"--help"} || arguments == Command{"-h"}) {
        std::cout << kHelp;
        return 0;
    }
    const Toolchain toolchain;
    if (arguments == Command{"-v"}) return Execute({toolchain.clang, "-v"}, false).status;
    const Options options(arguments);
    if (!options.query) {
        Build(toolchain, options);
        return 0;
    }
    Command query = toolchain.Preprocess(
        options, options.inputs.empty() ? Options::Language::Cxx : options.inputs[0].language, Pass::Host);
    for (const Options::Input& input : options.inputs) query.push_back(input.argument);
    if (!options.output.empty()) query = query + Command{"-o", options.output};
    return Execute(query, false).status == 0 ? 0 : 2;
}

} // namespace kukri::cli
