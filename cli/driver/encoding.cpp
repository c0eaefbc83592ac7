#include "driver/encoding.hpp"

#include <iconv.h>

#include <algorithm>

#include "kukri/sim/decoded.hpp"

namespace kukri::driver {
namespace {

std::optional<std::string> Convert(std::string bytes, const char* encoding)
{
    const iconv_t converter = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
    std::string text(2 * bytes.size(), '\0');
    char *in = bytes.data(), *out = text.data();
    size_t inLeft = bytes.size(), outLeft = text.size();
    iconv(converter, &in, &inLeft, &out, &outLeft);
    iconv_close(converter);
    return inLeft == 0 ? std::optional(text.substr(0, text.size() - outLeft)) : std::nullopt;
}

} // namespace

std::optional<std::string> ToUtf8(const std::string& bytes)
{
    if (std::string decoded = sim::Decoded(bytes); decoded != bytes) return decoded;
    if (std::all_of(bytes.begin(), bytes.end(), [](unsigned char c) { return c < 0x80; }) || Convert(bytes, "UTF-8"))
        return std::nullopt;
    return Convert(bytes, "GB18030");
}

} // namespace kukri::driver
