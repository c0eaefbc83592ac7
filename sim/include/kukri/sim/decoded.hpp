// Users' text files, as editors and spreadsheets save them.
#pragma once

#include <string>
#include <string_view>

namespace kukri::sim {

/// Takes off a byte-order mark, and turns the UTF-16 that it may announce into UTF-8. Other bytes stay as they are.
std::string Decoded(std::string_view bytes);

} // namespace kukri::sim
