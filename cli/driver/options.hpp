// The command line of `kukri cc`: clang's, and the vendor compiler's.
#pragma once

#include "driver/system.hpp"

namespace kukri::driver {

struct Options {
    enum class Product : uint8_t { Program, Objects, Archive, Nothing };
    /// Native is C++ for the CPU alone, which is compiled once and not rewritten. Gnu is the same for g++.
    enum class Language : uint8_t { AscendC, Cxx, C, Native, Gnu, Linked };

    /// A source, or anything whose place on the link line matters.
    struct Input {
        std::string argument;
        Language language;
    };

    struct Dependencies {
        bool wanted = false, phony = false;
        std::string file, target;
    };

    /// Throws std::invalid_argument.
    explicit Options(const Command& arguments);

    bool Defines(const std::string& macro) const;

    Product product = Product::Program;
    std::vector<Input> inputs;
    std::string output;
    Command preprocess, compile, hostOnly, deviceOnly, link;
    std::string standard = "-std=c++17";
    Dependencies dependencies;
    int arch = 2201; ///< the value of __NPU_ARCH__
    bool autoSync = true, debugs = false;
    /// It only asks clang something, such as its version or a preprocessed text.
    bool query = false;
};

} // namespace kukri::driver
