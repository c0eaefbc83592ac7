// What `kukri design` learns from the types of a kernel. kukri/ops/probe.hpp fills it in.
#pragma once

#include <string>
#include <vector>

namespace kukri::ops {

struct ProbedKernel {
    struct Part {
        std::string role, type, remark{};
    };

    std::string signature; ///< its whole type
    std::string category, formula{};
    std::vector<Part> components{}, slots{}, customTiles{};
};

/// In the order in which a probed entry reached them.
std::vector<ProbedKernel>& ProbedKernels();

/// Stands in for a kernel's body.
template <class Kernel>
void Probe(const Kernel& kernel);

} // namespace kukri::ops
