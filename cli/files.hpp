// Reading and writing users' files, with errors that name the file.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>

namespace kukri::cli {

class InputFile {
public:
    explicit InputFile(std::string path);

    /// Returns how many bytes there were.
    size_t Read(void* dst, size_t bytes);
    /// Unknown for a pipe.
    std::optional<int64_t> BytesLeft() const;
    const std::string& Path() const { return path_; }

private:
    std::string path_;
    std::unique_ptr<FILE, int (*)(FILE*)> file_;
};

/// Appears at its path whole, on `Commit`, or not at all.
class OutputFile {
public:
    explicit OutputFile(std::string path);
    ~OutputFile();
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    void Write(const void* data, size_t bytes);
    void Commit();

private:
    [[noreturn]] void Fail() const;
    std::string TemporaryName() const;

    std::string path_, destination_, temporary_;
    int descriptor_ = -1;
    bool unnamed_ = false;
};

} // namespace kukri::cli
