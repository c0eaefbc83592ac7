#include <dlfcn.h>

#include <filesystem>
#include <map>
#include <mutex>

#include "backend/backend.hpp"
#include "kukri/ops/tensor.hpp"

namespace kukri::ops {
namespace {

// Taken at load time: a relative path means nothing once the program has changed directory.
const std::filesystem::path kLibraryDirectory = [] {
    Dl_info self{};
    dladdr(reinterpret_cast<const void*>(&LoadBackend), &self);
    std::error_code ignored;
    return std::filesystem::absolute(self.dli_fname, ignored).parent_path();
}();

/// Null if it fails, and then dlerror says why.
const Backend* Open(const std::filesystem::path& file, int flags)
{
    void* module = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL | flags);
    void* entry = module == nullptr ? nullptr : dlsym(module, "KukriBackend");
    return entry == nullptr ? nullptr : reinterpret_cast<const Backend* (*)()>(entry)();
}

std::string Variable(const char* name)
{
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

const Backend* OpenCardBackend()
{
    const std::string chosen = Variable("KUKRI_NPU_KERNELS");
    const std::filesystem::path file =
        chosen.empty() ? kLibraryDirectory / "libkukri_kernels_npu.so" : std::filesystem::absolute(chosen);
    const char* toolkit = Variable("ASCEND_HOME_PATH").empty()
                              ? ". ASCEND_HOME_PATH is not set: install the CANN toolkit, and source its set_env.sh"
                              : "";
    if (std::error_code ignored; !exists(file, ignored)) {
        throw ValueError(Concat("target npu needs ", file.string(),
                                ", which `make npu CHIP=...` builds with CANN's compiler", toolkit));
    }
    // The virtual NPU has functions of ACL's names, and this module must get the real ones.
    const Backend* backend = Open(file, RTLD_DEEPBIND);
    if (backend == nullptr) throw ValueError(Concat("target npu cannot load its kernels: ", dlerror(), toolkit));
    return backend;
}

} // namespace

const Backend& LoadBackend(int arch)
{
    static std::mutex mutex;
    static std::map<int, const Backend*> loaded;
    const std::lock_guard lock(mutex);
    const Backend*& backend = loaded[arch];
    if (backend != nullptr) return *backend;

    const std::string name = arch == 0 ? "libkukri_kernels_cpu.so" : Concat("libkukri_kernels_sim_", arch, ".so");
    backend = Open(kLibraryDirectory / name, 0);
    if (backend == nullptr) throw std::runtime_error(Concat("cannot load the kernels: ", dlerror()));
    return *backend;
}

const Backend& LoadCardBackend()
{
    static const Backend* const backend = OpenCardBackend();
    return *backend;
}

} // namespace kukri::ops
