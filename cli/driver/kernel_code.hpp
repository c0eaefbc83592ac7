// The code that a kernel's definition gains in each pass.
#pragma once

#include "driver/declaration.hpp"
#include "driver/rewriter.hpp"

namespace kukri::driver {

struct StatedType {
    std::string spelling; ///< of a sim::KernelType; empty if the kernel states none
    bool mayUseCube = true, mayUseVector = true;
};

StatedType TypeOf(const Tokens& tokens, const KernelDeclaration& kernel);

/// A kernel with a `uniqueName` can also be launched by it.
void WriteHostCode(Tokens& tokens, const KernelDeclaration& kernel, const RewriteOptions& options, bool uniqueName);
void WriteDeviceCode(Tokens& tokens, const KernelDeclaration& kernel, const RewriteOptions& options,
                     const StatedType& type);

} // namespace kukri::driver
