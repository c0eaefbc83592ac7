// The quick rows of calibration/: a kernel each, whose time on some card has been published.
#pragma once

#include "cann.hpp"
#include "kukri/sim/chip.hpp"

namespace kukri::cli {

struct CalibrationRow {
    /// These throw std::runtime_error, with what the compiler or the program said.
    double ModelledUs(const driver::Toolchain& toolchain, const sim::Chip& chip) const;
    double MeasuredUs(const Cann& cann, int arch) const;

    std::string name;
    const sim::Chip* publishedFor;
    double publishedUs;
    driver::Command source; ///< a file and its macros
};

/// Those of a generation, which may have none.
std::vector<CalibrationRow> QuickRows(const driver::Toolchain& toolchain, int arch);

} // namespace kukri::cli
