// Damages a parser's input, a few edits at a time.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "support/sampling.hpp"

namespace kukri::test {

class Mutator {
public:
    /// `pieces` mean something in the format.
    explicit Mutator(std::vector<std::string> pieces) : pieces_(std::move(pieces)) { pieces_.emplace_back(1, '\0'); }

    std::string operator()(std::string text)
    {
        for (size_t edits = Below(5); edits > 0; --edits) Edit(text, Below(text.size() + 1));
        return text;
    }

    size_t Below(size_t limit) { return random_() % limit; }

private:
    void Edit(std::string& text, size_t at)
    {
        const std::string& piece = pieces_[Below(pieces_.size())];
        switch (Below(8)) {
            case 0: text.insert(at, piece); break;
            case 1: text.replace(at, Below(12), piece); break;
            case 2: text.erase(at, Below(12)); break;
            case 3: text.replace(at, 1, 1, static_cast<char>(Below(256))); break;
            case 4: text.insert(at, text.substr(Below(text.size() + 1), Below(80))); break;
            case 5: Below(4) > 0 ? text.insert(at, piece) : text.erase(Below(2) * at, Below(text.size() + 1)); break;
            default: ReplaceNumber(text, at);
        }
    }

    void ReplaceNumber(std::string& text, size_t from)
    {
        constexpr const char* kDigits = "0123456789";
        // clang-format off
        constexpr const char* kNumbers[] = {"0", "1", "2", "3", "17", "64", "-1", "4096", "1000000", "0.001", "1e308", "nan",
            "2147483648", "4294967297", "999999999999999", "9223372036854775807", "18446744073709551616"};
        // clang-format on
        const size_t first = text.find_first_of(kDigits, from);
        if (first != text.npos)
            text.replace(first, text.find_first_not_of(kDigits, first) - first, kNumbers[Below(std::size(kNumbers))]);
    }

    std::vector<std::string> pieces_;
    std::mt19937 random_{Seed()};
};

} // namespace kukri::test
