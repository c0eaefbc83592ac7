#include <dlfcn.h>

#include <filesystem>
#include <map>
#include <mutex>

#include "backend/backend.hpp"

namespace kukri::ops {
namespace {

// Taken at load time: a relative path means nothing once the program has changed directory.
const std::filesystem::path kLibraryDirectory = [] {
    Dl_info self{};
    dladdr(reinterpret_cast<const void*>(&LoadBackend), &self);
    std::error_code ignored;
    return std::filesystem::absolute(self.dli_fname, ignored).parent_path();
}();

} // namespace

const Backend& LoadBackend(int arch)
{
    static std::mutex mutex;
    static std::map<int, const Backend*> loaded;
    const std::lock_guard lock(mutex);
    const Backend*& backend = loaded[arch];
    if (backend != nullptr) return *backend;

    const std::string name = arch == 0 ? "libkukri_kernels_cpu.so" : Concat("libkukri_kernels_sim_", arch, ".so");
    void* module = dlopen((kLibraryDirectory / name).c_str(), RTLD_NOW | RTLD_LOCAL);
    void* entry = module == nullptr ? nullptr : dlsym(module, "KukriBackend");
    if (entry == nullptr) throw std::runtime_error(Concat("cannot load the kernels: ", dlerror()));
    backend = reinterpret_cast<const Backend* (*)()>(entry)();
    return *backend;
}

} // namespace kukri::ops
