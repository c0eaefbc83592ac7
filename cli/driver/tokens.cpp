#include "driver/tokens.hpp"

#include <algorithm>
#include <cctype>

#include "kukri/sim/printable.hpp"

namespace kukri::driver {
namespace {

bool InWord(char letter)
{
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$' ||
           static_cast<unsigned char>(letter) >= 0x80;
}
bool IsDigit(char letter) { return letter >= '0' && letter <= '9'; }
size_t After(std::string_view text, std::string_view closer, size_t from)
{
    return std::min(text.find(closer, from), text.size() - std::min(text.size(), closer.size())) + closer.size();
}

size_t EndOfQuoted(std::string_view text, size_t at)
{
    const char quote = text[at++];
    while (at < text.size() && text[at] != quote && text[at] != '\n') at += text[at] == '\\' ? 2 : 1;
    return at < text.size() && text[at] == quote ? at + 1 : at;
}

size_t EndOfRawString(std::string_view text, size_t quote)
{
    const size_t open = text.substr(0, quote + 18).find('(', quote);
    if (open == text.npos) return EndOfQuoted(text, quote);
    return std::max(open, After(text, ')' + std::string(text.substr(quote + 1, open - quote - 1)) + '"', open));
}

size_t EndOfNumber(std::string_view text, size_t at)
{
    const auto continues = [&](size_t i) {
        return InWord(text[i]) || text[i] == '.' || (text[i] == '\'' && i + 1 < text.size() && InWord(text[i + 1]));
    };
    while (++at < text.size() && continues(at)) {
    }
    return at;
}

std::pair<size_t, Token::Kind> Scan(std::string_view text, size_t at)
{
    if (IsDigit(text[at])) return {EndOfNumber(text, at), Token::Kind::Literal};
    if (text[at] == '"' || text[at] == '\'') return {EndOfQuoted(text, at), Token::Kind::Literal};
    if (InWord(text[at])) {
        const size_t end = std::find_if_not(text.begin() + at, text.end(), InWord) - text.begin();
        const bool raw =
            text.substr(end, 1) == "\"" && IsOneOf(text.substr(at, end - at), "R", "LR", "uR", "UR", "u8R");
        return raw ? std::pair(EndOfRawString(text, end), Token::Kind::Literal) : std::pair(end, Token::Kind::Word);
    }
    // `<` and `>` otherwise stand alone, since they may be brackets.
    if (text.substr(at, 3) == "...") return {at + 3, Token::Kind::Symbol};
    return {at + (IsOneOf(text.substr(at, 2), "::", "->", "==", "!=", "<=", ">=") ? 2 : 1), Token::Kind::Symbol};
}

std::string Unescape(std::string_view quoted)
{
    std::string text;
    for (size_t at = 0; at < quoted.size(); ++at) {
        if (quoted[at] != '\\' || at + 1 == quoted.size()) {
            text += quoted[at];
        } else if (at + 3 < quoted.size() && IsDigit(quoted[at + 1])) {
            text += static_cast<char>((quoted[at + 1] & 7) << 6 | (quoted[at + 2] & 7) << 3 | (quoted[at + 3] & 7));
            at += 3;
        } else {
            ++at;
            text += quoted[at] == 'n' ? '\n' : (quoted[at] == 't' ? '\t' : quoted[at]);
        }
    }
    return text;
}

} // namespace

Tokens::Tokens(std::string_view text) : text_(text)
{
    bool system = false;
    for (size_t at = 0, end = 0; at < text.size(); at = std::min(std::max(end, at + 1), text.size())) {
        end = at + 1;
        if (text[at] == '#' && (at == 0 || text[at - 1] == '\n')) {
            end = After(text, "\n", at);
            system = ReadMarker(text.substr(at, end - at), end, system);
        } else if (IsOneOf(text.substr(at, 2), "//", "/*")) {
            end = After(text, text[at + 1] == '/' ? "\n" : "*/", at + 2);
        } else if (std::isspace(static_cast<unsigned char>(text[at])) == 0) {
            const auto [next, kind] = Scan(text, at);
            end = next;
            tokens_.push_back({text.substr(at, end - at), kind, system});
        }
    }
    erased_.resize(Size());
}

/// # line "path" flags, where flag 3 means a system header.
bool Tokens::ReadMarker(std::string_view directive, size_t next, bool system)
{
    const size_t open = directive.find('"');
    const size_t close = directive.rfind('"');
    if (directive.size() < 3 || !IsDigit(directive[2]) || open == close) return system;
    system = directive.find('3', close) != directive.npos;
    markers_.push_back({next, Unescape(directive.substr(open + 1, close - open - 1)),
                        std::atol(std::string(directive.substr(2, 9)).c_str())});
    if (markers_.back().path.rfind('<', 0) != 0) files_.insert({markers_.back().path, system});
    return system;
}

size_t Tokens::Closer(size_t open) const
{
    int depth = 0;
    for (size_t i = open; i < Size(); ++i) {
        if (Opens(i)) ++depth;
        if (IsOneOf((*this)[i], ")", "]", "}") && --depth == 0) return i;
    }
    Fail(open, "this '" + std::string((*this)[open]) + "' is never closed");
}

std::string Tokens::Spell(Range range) const
{
    std::string text;
    for (size_t i = range.begin; i < range.end; ++i) {
        if (i > range.begin && OffsetOf(i - 1) + tokens_[i - 1].text.size() < OffsetOf(i)) text += ' ';
        if (!erased_[i]) text += tokens_[i].text;
    }
    std::replace(text.begin(), text.end(), '\n', ' ');
    return text;
}

void Tokens::Fail(size_t index, const std::string& message) const
{
    const size_t offset = index < Size() ? OffsetOf(index) : text_.size();
    const auto next = std::partition_point(markers_.begin(), markers_.end(),
                                           [&](const Marker& marker) { return marker.offset <= offset; });
    const Marker marker = next == markers_.begin() ? Marker{0, "<input>", 1} : next[-1];
    const long line = marker.line + std::count(text_.begin() + marker.offset, text_.begin() + offset, '\n');
    throw CompileError(sim::Printable(marker.path) + ':' + std::to_string(line) + ": error: " + message + '\n');
}

void Tokens::Erase(Range range)
{
    std::fill(erased_.begin() + range.begin, erased_.begin() + std::max(range.begin, range.end), true);
}

void Tokens::Drop(Range range)
{
    Erase(range);
    dropped_.push_back(range);
    edits_.erase(edits_.lower_bound(range.begin), edits_.lower_bound(range.end));
}

void Tokens::Replace(size_t index, const std::string& text)
{
    erased_[index] = true;
    edits_[index].before += text;
}

std::string Tokens::Render() const
{
    std::string text(text_);
    for (size_t i = 0; i < Size(); ++i) {
        if (erased_[i])
            std::replace_if(
                &text[OffsetOf(i)], &text[OffsetOf(i) + tokens_[i].text.size()], [](char c) { return c != '\n'; }, ' ');
    }
    for (const Range& range : dropped_) {
        const size_t end = OffsetOf(range.end);
        for (size_t at = OffsetOf(range.begin - 1); (at = text_.substr(0, end).find("\n#pragma", at)) != text_.npos;) {
            while (++at < end && text[at] != '\n') text[at] = ' ';
        }
    }
    std::string edited;
    size_t copied = 0;
    for (const auto& [index, edit] : edits_) {
        const size_t start = OffsetOf(index);
        const size_t end = start + tokens_[index].text.size();
        edited.append(text, copied, start - copied)
            .append(edit.before)
            .append(text, start, end - start)
            .append(edit.after);
        copied = end;
    }
    return edited.append(text, copied);
}

} // namespace kukri::driver
