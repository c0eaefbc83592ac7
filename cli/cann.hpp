// The vendor's toolkit, as cmake/Cann.cmake finds it.
#pragma once

#include "driver/toolchain.hpp"

namespace kukri::cli {

struct Cann {
    /// Throws std::runtime_error, which says what is missing for this chip.
    Cann(const driver::Toolchain& toolchain, const std::string& chip);

    std::string compiler, version;
};

} // namespace kukri::cli
