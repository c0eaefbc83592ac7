// The files of kukri profile. The program leaves a part of each for every kernel, and these are put together.
#pragma once

#include <CLI/App.hpp>
#include <array>

#include "driver/system.hpp"
#include "files.hpp"

namespace kukri::cli {

struct ProfileRequest {
    void AddOptions(CLI::App& app);

    std::array<std::string, 3> paths; ///< by sim::ReportFormat
    bool timingOnly = false, coldCache = false;
};

class ProfileReports {
public:
    /// Turns the timing model on for the programs that start after this.
    ProfileReports(const ProfileRequest& request, driver::Path directory);

    void Commit(int programStatus);

private:
    const ProfileRequest& request_;
    driver::Path directory_;
    std::array<std::optional<OutputFile>, 3> files_;
};

} // namespace kukri::cli
