#include "project/scaffold.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <regex>

#include "kukri/core/status.hpp"
#include "kukri/ops/operator.hpp"
#include "project/source_text.hpp"

namespace kukri::project {
namespace {

using driver::Path;

/// The templates are whole projects of this name, so that they can be built as they are.
constexpr const char *kName = "my_operator", *kClass = "MyOperator";

constexpr std::string_view kReserved =
    " alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char char8_t char16_t char32_t "
    "class co_await"
    " co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype default delete "
    "do"
    " double dynamic_cast else enum errno explicit export extern false float for friend ge gert goto half if inline "
    "int kukri likely linux long"
    " main mutable namespace new noexcept not not_eq nullptr offsetof operator ops or or_eq private protected public "
    "register"
    " reinterpret_cast requires return short signed sizeof static static_assert static_cast std struct switch template "
    "this"
    " thread_local throw true try typedef typeid typename union unix unlikely unsigned using virtual void volatile "
    "wchar_t while xor xor_eq ";

/// Why the name will not do, if there is a reason that no template has a part in.
std::string Objection(const std::string& name)
{
    const bool typeLike = name.size() > 2 && name.substr(name.size() - 2) == "_t";
    if (typeLike || kReserved.find(' ' + name + ' ') != kReserved.npos) return "is reserved in C++";
    for (const ops::Operator& op : ops::Operators()) {
        if (op.name == name) return "is a duplicate: the catalogue has such an operator";
    }
    return dlsym(RTLD_DEFAULT, name.c_str()) != nullptr
               ? "belongs to the C library, and the kernel's entry would be a C function of that name"
               : "";
}

} // namespace

const driver::Command& Kinds()
{
    static const driver::Command kinds{"elementwise", "rowwise", "matmul", "quant-matmul", "attention", "conv"};
    return kinds;
}

Files Scaffold(const driver::Toolchain& toolchain, const std::string& name, const std::string& kind)
{
    const auto refuse = [&](const std::string& reason) {
        return std::invalid_argument(Concat("the name '", name, "' ", reason));
    };
    if (name.size() > 64 || !std::regex_match(name, std::regex("[a-z][a-z0-9]*(_[a-z0-9]+)*")))
        throw refuse("is not snake_case of up to 64 characters, such as fused_gemm");
    if (const std::string objection = Objection(name); !objection.empty()) throw refuse(objection + "; try my_" + name);
    const std::string type = CamelCase(name);
    Files files{{".gitignore", "/build/\n"}};
    for (const Path& directory : {toolchain.templates / "common", toolchain.templates / kind}) {
        if (!is_directory(directory)) throw std::runtime_error("the templates are missing from " + directory.string());
        for (const Path& file : FilesUnder(directory)) {
            const std::string text = driver::ReadFile(file);
            for (const Word& word : IsSourceOrHeader(file) ? WordsOf(text) : std::vector<Word>{}) {
                const bool own = word.text.rfind(kName, 0) == 0 || word.text.rfind(kClass, 0) == 0;
                if (!own && (word.text == type || word.text == type + "Tiling"))
                    throw refuse("would give a class that hides " + word.text + "; try my_" + name);
            }
            files[Replaced(file.lexically_relative(directory), kName, name)] =
                Replaced(Replaced(text, kName, name), kClass, type);
        }
    }
    return files;
}

void WriteDirectory(const Path& directory, const Files& files)
{
    const auto taken = [&] {
        return std::invalid_argument(directory.string() + " exists already, and is left as it is");
    };
    if (exists(symlink_status(directory))) throw taken();
    const Path target = absolute(directory / "").parent_path();
    const Path partial = target.parent_path() / Concat('.', target.filename().string(), '.', getpid());
    try {
        for (const auto& [name, text] : files) {
            create_directories((partial / name).parent_path());
            driver::WriteFile(partial / name, text);
        }
        // Claimed first, as a rename would replace an empty directory that has appeared meanwhile.
        if (!create_directory(target)) throw taken();
        rename(partial, target);
    } catch (...) {
        std::error_code ignored;
        remove_all(partial, ignored);
        throw;
    }
}

} // namespace kukri::project
