// Reads as much of a kernel's declaration as the rewriter needs.
#pragma once

#include <optional>

#include "driver/tokens.hpp"

namespace kukri::driver {

struct KernelDeclaration {
    struct Parameter {
        std::string Use() const { return name + (pack ? "..." : ""); }

        Range declaration; ///< without a default
        std::string name;
        bool pack;
    };

    /// From the first token of the declaration to its name.
    Range specifiers;
    std::string name;
    /// How the body can name this very function, template arguments included.
    std::string self;
    bool isTemplate;
    std::vector<Parameter> parameters;
    std::string scope = {};         ///< to put before the name where a parameter hides it
    std::optional<Range> body = {}; ///< between the braces
};

size_t StartOfDeclaration(const Tokens& tokens, size_t inside);

/// Reads the declaration that has `__global__` at `index`. A definition's unnamed parameters get names.
KernelDeclaration ReadKernel(Tokens& tokens, size_t index);

} // namespace kukri::driver
