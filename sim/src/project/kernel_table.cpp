#include "kukri/sim/project/kernel_table.hpp"

#include <cstring>
#include <set>
#include <stdexcept>

#include "check/checker.hpp"
#include "runtime/acl.hpp"
#include "runtime/global_memory.hpp"
#include "runtime/program.hpp"
#include "text.hpp"

namespace kukri::sim {

const KernelRow& KernelTable::Find(std::string_view op, int arch, int combination, uint64_t key) const
{
    std::set<uint64_t> keys;
    for (const KernelRow& row : *this) {
        if (row.op != op || row.arch != arch || (row.combination != row.kAny && row.combination != combination))
            continue;
        if (row.anyKey || row.key == key) return row;
        keys.insert(row.key);
    }
    if (keys.empty()) throw std::invalid_argument(Concat(op, ": no kernel was built for these types on this target"));
    throw std::invalid_argument(Concat(op, ": the host chose the tiling key ", key,
                                       ", which is unknown; the kernel takes ", Alternatives(keys)));
}

LaunchMemory::~LaunchMemory()
{
    if (owned_.empty()) return;
    const Checker::Lock checker;
    for (void* memory : owned_) {
        if (const std::optional<Allocation> freed = FreeGlobal(memory); freed && checker) checker->Forget(*freed);
    }
}

void* LaunchMemory::Allocate(size_t bytes)
{
    void* memory = nullptr;
    if (aclrtMalloc(&memory, std::max<size_t>(bytes, 1), ACL_MEM_MALLOC_HUGE_FIRST) != ACL_SUCCESS)
        throw std::runtime_error(aclGetRecentErrMsg());
    return owned_.emplace_back(memory);
}

void* LaunchMemory::Upload(const void* data, size_t bytes)
{
    void* memory = Allocate(bytes);
    aclrtMemcpy(memory, bytes, data, bytes, ACL_MEMCPY_HOST_TO_DEVICE);
    return memory;
}

void StartKernel(const KernelRow& kernel, std::vector<void*> arguments, const void* tilingData, size_t tilingBytes,
                 uint32_t blocks, uint64_t key, void* stream)
{
    // A kernel may copy its default struct whichever one the host has filled in.
    constexpr size_t kSlack = 2048;
    std::vector<char> padded(tilingBytes + kSlack);
    if (tilingBytes > 0) std::memcpy(padded.data(), tilingData, tilingBytes);
    LaunchMemory memory;
    arguments.push_back(kernel.arch == 0 ? padded.data() : memory.Upload(padded.data(), padded.size()));
    const LaunchSettingsScope settings(key, kernel.task);
    kernel.start(arguments.data(), blocks, key, stream);
}

} // namespace kukri::sim
