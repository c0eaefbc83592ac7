#include "driver/system.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <future>
#include <sstream>
#include <system_error>

#include "files.hpp"

namespace kukri::driver {
namespace {

[[noreturn]] void Fail(const std::string& action)
{
    throw std::runtime_error("cannot " + action + ": " + std::strerror(errno));
}

std::string Drain(int descriptor)
{
    std::string text;
    char buffer[4096];
    for (ssize_t count = 0; (count = read(descriptor, buffer, sizeof buffer)) != 0;) {
        if (count < 0 && errno != EINTR) break;
        text.append(buffer, std::max<ssize_t>(count, 0));
    }
    close(descriptor);
    return text;
}

} // namespace

Outcome Execute(const Command& command, bool captures)
{
    const std::optional<Path> program = FindProgram(command[0]);
    if (!program) throw std::runtime_error("cannot find the program " + command[0]);
    std::vector<char*> arguments;
    for (const std::string& argument : command) arguments.push_back(const_cast<char*>(argument.c_str()));
    arguments.push_back(nullptr);

    int output[2];
    int failure[2];
    if (pipe2(output, O_CLOEXEC) != 0 || pipe2(failure, O_CLOEXEC) != 0) Fail("make a pipe");
    const pid_t child = fork();
    if (child < 0) Fail("start " + command[0]);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        std::signal(SIGINT, SIG_DFL);
        std::signal(SIGXFSZ, SIG_DFL);
        if (captures) dup2(output[1], STDOUT_FILENO);
        if (captures) dup2(output[1], STDERR_FILENO);
        execv(program->c_str(), arguments.data());
        const auto code = static_cast<char>(errno);
        _exit(write(failure[1], &code, 1) == 1 ? 127 : 126);
    }
    close(output[1]);
    close(failure[1]);
    const std::string code = Drain(failure[0]);
    const std::string text = Drain(output[0]);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (!code.empty())
        throw std::runtime_error("cannot run " + command[0] + ": " +
                                 std::strerror(static_cast<unsigned char>(code[0])));
    return WIFSIGNALED(status) ? Outcome{128 + WTERMSIG(status), WTERMSIG(status), text}
                               : Outcome{WEXITSTATUS(status), 0, text};
}

void InParallel(size_t count, size_t threads, const std::function<void(size_t)>& job)
{
    std::atomic<size_t> next{0};
    std::vector<std::exception_ptr> failures(count);
    const auto work = [&] {
        for (size_t i = next++; i < count; i = next++) {
            try {
                job(i);
            } catch (...) {
                failures[i] = std::current_exception();
                next = count;
            }
        }
    };
    std::vector<std::future<void>> workers;
    while (workers.size() < std::min(count, std::max<size_t>(threads, 1)))
        workers.push_back(std::async(std::launch::async, work));
    workers.clear();
    for (const std::exception_ptr& failure : failures) {
        if (failure) std::rethrow_exception(failure);
    }
}

std::optional<Path> FindProgram(const std::string& name)
{
    if (name.find('/') != name.npos) return name;
    const char* variable = std::getenv("PATH");
    std::istringstream directories(variable != nullptr ? variable : "/usr/local/bin:/usr/bin:/bin");
    for (std::string directory; std::getline(directories, directory, ':');) {
        if (const Path path = Path(directory) / name; access(path.c_str(), X_OK) == 0 && !is_directory(path))
            return path;
    }
    return std::nullopt;
}

std::string ReadFile(const Path& path)
{
    cli::InputFile file(path);
    std::string bytes;
    char buffer[1 << 16];
    while (const size_t count = file.Read(buffer, sizeof buffer)) bytes.append(buffer, count);
    return bytes;
}

void WriteFile(const Path& path, std::string_view bytes)
{
    cli::OutputFile file(path);
    file.Write(bytes.data(), bytes.size());
    file.Commit();
}

uint64_t Hash(std::string_view bytes) { return std::hash<std::string_view>{}(bytes); }

ScratchDirectory::ScratchDirectory()
{
    std::error_code error;
    const Path temporary = std::filesystem::temp_directory_path(error);
    std::string pattern = (error ? Path("/tmp") : absolute(temporary)) / "kukri-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) Fail("make a directory in " + Path(pattern).parent_path().string());
    path_ = pattern;
}

ScratchDirectory::~ScratchDirectory()
{
    std::error_code ignored;
    remove_all(path_, ignored);
}

} // namespace kukri::driver
