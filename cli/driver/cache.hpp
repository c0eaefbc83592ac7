// Keeps the programs that `kukri run` has built.
//
// The cache is $KUKRI_CACHE_DIR, or else kukri/ in the user's cache directory. Under programs-v1/, a command line has
// one manifest: its first line names a program beside it, and each other line is a source's hash and path. Both appear
// by renaming, so processes can share the cache. Anything unreadable is simply built again.
#pragma once

#include "driver/toolchain.hpp"

namespace kukri::driver {

/// Returns the program that `arguments` describe. If the cache cannot be written, it is built in `scratch`.
Path BuildCached(const Command& arguments, const ScratchDirectory& scratch);

} // namespace kukri::driver
