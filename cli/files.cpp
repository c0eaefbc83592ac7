#include "files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <stdexcept>

#include "kukri/core/status.hpp"

namespace kukri::cli {

InputFile::InputFile(std::string path) : path_(std::move(path)), file_(std::fopen(path_.c_str(), "rb"), std::fclose)
{
    if (!file_) throw std::runtime_error(Concat("cannot read ", path_, ": ", std::strerror(errno)));
}

size_t InputFile::Read(void* dst, size_t bytes)
{
    const size_t got = std::fread(dst, 1, bytes, file_.get());
    if (std::ferror(file_.get()) != 0)
        throw std::runtime_error(Concat("cannot read ", path_, ": ", std::strerror(errno)));
    return got;
}

std::optional<int64_t> InputFile::BytesLeft() const
{
    struct stat status {};
    if (fstat(fileno(file_.get()), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    return status.st_size - ftello(file_.get());
}

OutputFile::OutputFile(std::string path) : path_(std::move(path))
{
    constexpr mode_t kMode = 0666;
    struct stat status {};
    if (stat(path_.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
        // A pipe or a device cannot be replaced, only written.
        descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    } else if (!path_.empty()) {
        std::error_code unresolved;
        const std::filesystem::path resolved =
            std::filesystem::weakly_canonical(std::filesystem::absolute(path_), unresolved);
        destination_ = unresolved ? path_ : resolved.string();
        // A file with no name leaves nothing behind if the process is killed. Not every file system has them.
        descriptor_ = open(resolved.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, kMode);
        unnamed_ = descriptor_ >= 0;
        if (!unnamed_) {
            descriptor_ = open(TemporaryName().c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, kMode);
            if (descriptor_ >= 0) temporary_ = TemporaryName();
        }
    }
    if (descriptor_ < 0) Fail();
}

OutputFile::~OutputFile()
{
    if (descriptor_ >= 0) close(descriptor_);
    if (!temporary_.empty()) unlink(temporary_.c_str());
}

std::string OutputFile::TemporaryName() const
{
    return std::filesystem::path(destination_).replace_filename(Concat(".kukri-", getpid(), '-', this, ".tmp"));
}

void OutputFile::Fail() const { throw std::runtime_error(Concat("cannot write ", path_, ": ", std::strerror(errno))); }

void OutputFile::Write(const void* data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        const ssize_t written = write(descriptor_, static_cast<const char*>(data) + done, bytes - done);
        if (written < 0 && errno != EINTR) Fail();
        if (written > 0) done += written;
    }
}

void OutputFile::Commit()
{
    if (unnamed_) {
        const std::string self = Concat("/proc/self/fd/", descriptor_);
        if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, TemporaryName().c_str(), AT_SYMLINK_FOLLOW) != 0) Fail();
        temporary_ = TemporaryName();
    }
    const int closed = close(descriptor_);
    descriptor_ = -1;
    if (closed != 0 || (!temporary_.empty() && rename(temporary_.c_str(), destination_.c_str()) != 0)) Fail();
    temporary_.clear();
}

} // namespace kukri::cli
