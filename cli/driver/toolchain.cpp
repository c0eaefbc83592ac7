#include "driver/toolchain.hpp"

#include <unistd.h>

namespace kukri::driver {
namespace {

Path FindClang()
{
    if (const char* chosen = std::getenv("KUKRI_CLANG"); chosen != nullptr && *chosen != '\0') {
        const std::optional<Path> path = FindProgram(chosen);
        if (path && exists(*path)) return *path;
        throw std::runtime_error(std::string("KUKRI_CLANG names ") + chosen + ", which does not exist");
    }
    for (int version = 31; version >= 14; --version) {
        if (const auto path = FindProgram(version == 31 ? "clang++" : "clang++-" + std::to_string(version)))
            return *path;
    }
    throw std::runtime_error(
        "Ascend C needs clang 14 or later, and there is no clang++ on the PATH; install it, or set KUKRI_CLANG");
}

Command MacrosOf(Pass pass, int arch)
{
    if (pass == Pass::Host) return {"-DKUKRI_SIM_PASS=0", "-D__NPU_HOST__", "-D__ASC_NPU_HOST__"};
    const bool cube = pass == Pass::Cube;
    const Command device{"-D__NPU_ARCH__=" + std::to_string(arch), "-D__NPU_DEVICE__",
                         cube ? "-DKUKRI_SIM_PASS=1" : "-DKUKRI_SIM_PASS=2"};
    // A coupled core runs either pass's code.
    if (arch == 1001) return device + Command{"-D__CCE_AICORE__=100", "-D__DAV_CUBE__", "-D__DAV_VEC__"};
    const std::string core = arch == 3510 ? "310" : "220", kind = cube ? "CUBE" : "VEC";
    return device + Command{"-D__CCE_AICORE__=" + core, "-D__DAV_" + kind + "__",
                            "-D__DAV_C" + core + '_' + kind + "__", "-DSPLIT_CORE_" + kind};
}

Command Common(const Options& options, Pass pass)
{
    return Command{options.standard, "-Qunused-arguments",
                   isatty(STDERR_FILENO) != 0 ? "-fcolor-diagnostics" : "-fno-color-diagnostics"} +
           options.compile + (pass == Pass::Host ? options.hostOnly : options.deviceOnly) + Command{"-fPIC"};
}

} // namespace

Toolchain::Toolchain() : clang(FindClang()), self(std::filesystem::read_symlink("/proc/self/exe"))
{
    const Path prefix = self.parent_path().parent_path();
    if (const Path headers = prefix / KUKRI_INSTALL_INCLUDEDIR; exists(headers / "kukri-sim")) {
        includes_ = {"-isystem", headers / "kukri-sim", "-I", headers};
        libraries_ = prefix / KUKRI_INSTALL_LIBDIR;
        ownHeaders = {headers};
        catlassHeaders_ = {headers / "kukri-catlass"};
        templates = prefix / KUKRI_INSTALL_DATADIR / "kukri/templates";
        portable = prefix / KUKRI_INSTALL_DATADIR / "kukri/portable";
        cmakeFiles = libraries_ / "cmake/kukri";
        calibration = prefix / KUKRI_INSTALL_DATADIR / "kukri/calibration";
    } else {
        const Path source = KUKRI_SOURCE_DIR;
        includes_ = {"-isystem", source / "sim/include",  "-isystem", prefix / "sim/include",
                     "-isystem", source / "simd/include", "-I",       source / "include",
                     "-I",       source / "ops/include"};
        libraries_ = prefix / "lib";
        ownHeaders = {source / "include", source / "simd/include", source / "ops/include"};
        catlassHeaders_ = {source / "compat/include", prefix / "compat/include"};
        templates = source / "cli/templates";
        portable = source / "ops/src/portable";
        cmakeFiles = source / "cmake";
        calibration = source / "calibration";
    }
}

Command Toolchain::Preprocess(const Options& options, Options::Language language, Pass pass) const
{
    // What the vendor's compiler has built in. A host file may have a `half` of its own, so it gets the qualifiers
    // only.
    const char* builtIn = language == Options::Language::AscendC ? "kukri/sim/ascendc/intrinsics.hpp"
                                                                 : "kukri/sim/ascendc/qualifiers.hpp";
    Command aliases;
    for (const Path& directory : catlassHeaders_) {
        if (options.Defines("CATLASS_ARCH")) aliases = aliases + Command{"-I", directory};
    }
    return Command{clang,      "-E",    "-D__CCE__", "-DKUKRI_ARCH=" + std::to_string(options.arch),
                   "-include", builtIn, "-include",  "kukri/sim/compiled_kernel.hpp"} +
           MacrosOf(pass, options.arch) + Common(options, pass) + options.preprocess + includes_ + aliases +
           Command{"-x", "c++"};
}

Command Toolchain::Compile(const Options& options, Pass pass) const
{
    // Findings get their lines from frame pointers and line tables.
    const Command lines{"-gdwarf-4", options.debugs ? "-g" : "-gline-tables-only", "-fno-omit-frame-pointer",
                        "-fno-optimize-sibling-calls"};
    // Macros are already expanded, and a host pass has no kernel bodies.
    const Command quiet{"-Wno-unused",
                        "-Wno-unused-parameter",
                        "-Wno-unneeded-internal-declaration",
                        "-Wno-parentheses-equality",
                        "-Wno-self-assign",
                        "-Wno-tautological-compare",
                        "-Wno-duplicate-decl-specifier",
                        "-Wno-unknown-attributes",
                        "-Wno-unknown-pragmas",
                        "-Wno-unknown-warning-option",
                        "-Wno-gnu-line-marker",
                        "-Wno-pass-failed",
                        "-Wno-error=c++11-narrowing"};
    // A kernel's mistakes must happen as written, so that they can be reported.
    const Command literal{"-fno-finite-loops",        "-fno-strict-return", "-fno-delete-null-pointer-checks",
                          "-fstack-clash-protection", "-ffp-contract=off",  "-ffunction-sections"};
    return Command{clang, "-c"} + Common(options, pass) + lines + quiet + Command{"-fno-strict-aliasing"} +
           (pass == Pass::Host ? Command{} : literal) + Command{"-x", "c++-cpp-output"};
}

Command Toolchain::CompileOnce(const Options& options, Options::Language language) const
{
    const Command native = options.preprocess + includes_ + Command{"-x", "c++"};
    if (language == Options::Language::Native) return Command{clang, "-c"} + Common(options, Pass::Host) + native;
    if (language == Options::Language::Gnu)
        return Command{"g++", "-c", "-fPIC", options.standard} + options.compile + native;
    return Command{clang, "-c", "-fPIC", "-Qunused-arguments"} + options.compile + options.preprocess +
           Command{"-x", "c"};
}

Command Toolchain::Link(const Options& options, const Command& inputs) const
{
    return Command{clang, "-Qunused-arguments"} + options.compile + options.link + inputs +
           Command{"-L",       libraries_,    "-Xlinker",     "-rpath",  "-Xlinker",
                   libraries_, "-lkukri_sim", "-lkukri_simd", "-pthread"};
}

std::string Toolchain::Identity() const
{
    std::string identity;
    for (const Path& path : {clang, self})
        identity += path.string() + ' ' + std::to_string(last_write_time(path).time_since_epoch().count()) + '\n';
    for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
        if (const char* value = std::getenv(variable)) identity.append(variable).append(value).append("\n");
    }
    return identity;
}

} // namespace kukri::driver
