// A shared library of operators, as `kukri build` makes one.
#pragma once

#include <filesystem>

#include "kukri/ops/c_api.h"
#include "kukri/ops/registration.hpp"
#include "kukri/sim/project/kernel_table.hpp"

namespace kukri::sim {
struct Package;
}

namespace kukri::ops {

/// Each exports one, as `kukri_library`. The first two members never change.
struct LibraryContents {
    uint32_t abi;
    const char* release;
    Registrations& (*registrations)();
    sim::Package& (*package)(); ///< the operators in the vendor's style
    sim::KernelTable kernels;
};

struct Library {
    const LibraryContents& contents;
    /// One for each of its registrations, and then one for each definition of its package.
    std::vector<Operator> operators;
};

/// Of Kukri. A library's templates call into the release that built it, so it is refused by any other.
const char* Release();

/// It stays open. `RegisterOperators` makes its operators known by name. Throws std::runtime_error.
const Library& OpenLibrary(const std::filesystem::path& path);
/// The same for one that the system has loaded already.
const Library& LibraryOf(const LibraryContents& contents);

} // namespace kukri::ops
