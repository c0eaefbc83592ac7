// Preprocessed C++ as tokens, with edits that keep every token on its line.
#pragma once

#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace kukri::driver {

/// Its text is complete, with file and line, and goes to the user as it is.
struct CompileError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct Token {
    enum class Kind : uint8_t { Word, Literal, Symbol };

    std::string_view text;
    Kind kind;
    bool system; ///< from a system header, which the API's headers count as
};

struct SourceFile {
    bool operator<(const SourceFile& other) const { return path < other.path; }

    std::string path;
    bool system;
};

/// [begin, end) of tokens.
struct Range {
    size_t begin, end;
};

class Tokens {
public:
    /// `text` must outlive this.
    explicit Tokens(std::string_view text);

    size_t Size() const { return tokens_.size(); }
    /// Empty outside the text, so that looking ahead or behind needs no check.
    std::string_view operator[](size_t index) const { return index < Size() ? tokens_[index].text : ""; }
    bool IsWord(size_t index) const { return index < Size() && tokens_[index].kind == Token::Kind::Word; }
    bool IsSystem(size_t index) const { return tokens_[index].system; }
    const std::set<SourceFile>& Files() const { return files_; }

    bool Opens(size_t index) const { return (*this)[index] == "(" || (*this)[index] == "[" || (*this)[index] == "{"; }
    /// The bracket that closes the one at `open`. Throws CompileError if there is none.
    size_t Closer(size_t open) const;
    /// On one line, without what has been erased.
    std::string Spell(Range range) const;
    [[noreturn]] void Fail(size_t index, const std::string& message) const;

    void Erase(Range range);
    /// Also takes back what was inserted there, and the pragmas.
    void Drop(Range range);
    void Replace(size_t index, const std::string& text);
    void InsertBefore(size_t index, const std::string& text) { edits_[index].before += text; }
    void InsertAfter(size_t index, const std::string& text) { edits_[index].after += text; }
    std::string Render() const;

private:
    struct Marker {
        size_t offset; // of the line after it
        std::string path;
        long line;
    };
    struct Edit {
        std::string before, after;
    };

    /// Returns whether the marker enters a system header.
    bool ReadMarker(std::string_view directive, size_t next, bool system);
    size_t OffsetOf(size_t index) const { return tokens_[index].text.data() - text_.data(); }

    std::string_view text_;
    std::vector<Token> tokens_;
    std::vector<Marker> markers_;
    std::set<SourceFile> files_;
    std::vector<bool> erased_;
    std::vector<Range> dropped_;
    std::map<size_t, Edit> edits_;
};

template <class... Choices>
bool IsOneOf(std::string_view text, Choices... choices)
{
    return ((text == choices) || ...);
}

} // namespace kukri::driver
