// Keeps the programs that `kukri run` has built, and the parts of operator projects.
//
// The cache is $KUKRI_CACHE_DIR, or else kukri/ in the user's cache directory. Under programs-v1/, a recipe has
// one manifest: its first line names a product beside it, and each other line is a source's hash and path. Both appear
// by renaming, so processes can share the cache. Anything unreadable is simply built again.
#pragma once

#include "driver/toolchain.hpp"

namespace kukri::driver {

struct Product {
    Path file;
    std::set<SourceFile> sources; ///< perhaps without the system's
};

/// What `make()` writes to `fresh` from the sources that it returns, or an earlier result of the same recipe and
/// sources.
Product Cached(const std::string& recipe, const Path& fresh, const std::function<std::set<SourceFile>()>& make);

/// Returns the program that `arguments` describe. If the cache cannot be written, it is built in `scratch`.
Path BuildCached(const Command& arguments, const ScratchDirectory& scratch);

} // namespace kukri::driver
