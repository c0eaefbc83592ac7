#include "kukri/sim/decoded.hpp"

#include <cstdint>

namespace kukri::sim {
namespace {

void AppendUtf8(std::string& text, uint32_t code)
{
    const int more = code < 0x80 ? 0 : (code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3));
    constexpr uint32_t kLead[] = {0, 0xC0, 0xE0, 0xF0};
    text += static_cast<char>(kLead[more] | code >> 6 * more);
    for (int i = more - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> 6 * i & 0x3F));
}

} // namespace

std::string Decoded(std::string_view bytes)
{
    const bool bigEndian = bytes.rfind("\xFE\xFF", 0) == 0;
    if (!bigEndian && bytes.rfind("\xFF\xFE", 0) != 0)
        return std::string(bytes.substr(bytes.rfind("\xEF\xBB\xBF", 0) == 0 ? 3 : 0));

    const size_t units = bytes.size() / 2;
    const auto unit = [&](size_t i) -> uint32_t {
        const auto first = static_cast<uint8_t>(bytes[2 * i]), second = static_cast<uint8_t>(bytes[2 * i + 1]);
        return bigEndian ? first << 8 | second : second << 8 | first;
    };
    std::string text;
    for (size_t i = 1; i < units; ++i) {
        uint32_t code = unit(i);
        if (code >> 10 == 0x36 && i + 1 < units && unit(i + 1) >> 10 == 0x37)
            code = 0x10000 + ((code & 0x3FF) << 10 | (unit(++i) & 0x3FF));
        AppendUtf8(text, code >> 11 == 0x1B ? '?' : code); // half of a surrogate pair
    }
    return text;
}

} // namespace kukri::sim
