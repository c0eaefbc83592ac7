// Where clang and Kukri's own files are, and the flags that every pass needs.
#pragma once

#include "driver/options.hpp"
#include "driver/rewriter.hpp"

namespace kukri::driver {

class Toolchain {
public:
    /// Throws std::runtime_error if there is no clang.
    Toolchain();

    Command Preprocess(const Options& options, Options::Language language, Pass pass) const;
    Command Compile(const Options& options, Pass pass) const;
    Command CompileC(const Options& options) const;
    Command Link(const Options& options, const Command& inputs) const;

    /// Changes when clang or Kukri does.
    std::string Identity() const;

    Path clang;

private:
    Path self_, libraries_;
    Command includes_;
};

} // namespace kukri::driver
