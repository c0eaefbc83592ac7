#include "kukri/sim/printable.hpp"

#include <climits>
#include <clocale>
#include <cwchar>
#include <cwctype>

namespace kukri::sim {

std::string Printable(std::string text)
{
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    const locale_t before = uselocale(utf8);
    for (size_t at = 0; at < text.size();) {
        wchar_t letter = 0;
        std::mbstate_t state{};
        const size_t bytes = std::mbrtowc(&letter, &text[at], text.size() - at, &state);
        if (bytes > MB_LEN_MAX || std::iswprint(letter) == 0) {
            text[at++] = '?';
        } else {
            at += bytes;
        }
    }
    uselocale(before);
    return text;
}

} // namespace kukri::sim
