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
    /// For C, or native C++.
    Command CompileOnce(const Options& options, Options::Language language) const;
    Command Link(const Options& options, const Command& inputs) const;

    /// Changes when clang or Kukri does.
    std::string Identity() const;

    Path clang, self;
    /// The templates of `kukri new`, and the sources that an exported project takes along.
    Path templates, portable;
    /// The CMake package, and the kernels and measurements of the timing model.
    Path cmakeFiles, calibration;
    /// The roots of the headers that do not stand in for the vendor's.
    std::vector<Path> ownHeaders;

private:
    Path libraries_;
    std::vector<Path> catlassHeaders_;
    Command includes_;
};

} // namespace kukri::driver
