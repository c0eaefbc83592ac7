#include "cann.hpp"

#include <sstream>

namespace kukri::cli {

Cann::Cann(const driver::Toolchain& toolchain, const std::string& chip)
{
    if (!driver::FindProgram("cmake"))
        throw std::runtime_error("target npu needs CMake, and there is no cmake on the PATH");
    const driver::Outcome outcome =
        driver::Execute({"cmake", "-DCHIP=" + chip, "-P", toolchain.cmakeFiles / "Cann.cmake"});
    std::istringstream lines(outcome.output);
    std::string reason;
    for (std::string line; std::getline(lines, line) && (outcome.status == 0 || line.rfind("Call Stack", 0) != 0);) {
        if (line.rfind("compiler=", 0) == 0) compiler = line.substr(line.find('=') + 1);
        if (line.rfind("version=", 0) == 0) version = line.substr(line.find('=') + 1);
        if (line.rfind("  ", 0) == 0) reason += line.substr(reason.empty() ? 2 : 1); // CMake indents and wraps it
    }
    if (outcome.status != 0) throw std::runtime_error(reason.empty() ? outcome.output : reason);
}

} // namespace kukri::cli
