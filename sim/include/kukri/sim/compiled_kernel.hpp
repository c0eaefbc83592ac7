// What the code that `kukri cc` generates needs. It precedes every source file, so it includes almost nothing.
//
// A file is compiled once for the host and once for each kind of core. For the host, a kernel's body is replaced by
// `Stage`, and `kernel<<<config>>>(args)` by `kernel(args), LaunchStaged(config)`. For a core, the body gains a
// `DeviceEntry`, which the launch finds by the kernel's signature.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "kukri/sim/launch.hpp"

namespace kukri::sim {

/// Takes an array of pointers to the arguments.
using KernelFunction = void (*)(const void* arguments);

struct DeviceEntry {
    /// What the code can reach. The driver fills it in after compiling, to infer a type that is not stated.
    enum Work : uint32_t { kCubeWork = 1, kVectorWork = 2, kCrossCoreWork = 4 };

    KernelFunction function;
    uint32_t work;
    bool cube, autoSync;
    const char* signature;
    uint64_t unit;   ///< tells apart the static kernels of two files
    KernelType type; ///< {0, 0} if it is not stated
};

struct Parameter {
    enum class Kind : uint8_t { Pointer, Signed, Unsigned, Floating, Other };

    template <class T>
    static constexpr Parameter Of()
    {
        if (std::is_pointer_v<T> || std::is_null_pointer_v<T>) return {Kind::Pointer, sizeof(T), alignof(T)};
        if (std::is_floating_point_v<T>) return {Kind::Floating, sizeof(T), alignof(T)};
        if (std::is_signed_v<T>) return {Kind::Signed, sizeof(T), alignof(T)};
        return {std::is_integral_v<T> || std::is_enum_v<T> ? Kind::Unsigned : Kind::Other, sizeof(T), alignof(T)};
    }

    Kind kind;
    uint32_t bytes, alignment;
};

struct Argument {
    Parameter type;
    const void* value;
};

struct HostEntry {
    const char *name, *signature;
    const char* parameterNames; ///< each followed by a comma
    uint64_t unit;
    const DeviceEntry *entries, *entriesEnd;
    char *blockLocals, *blockLocalsEnd;
    int arch;
};

/// Lets a kernel be launched by name.
struct KernelDescriptor {
    const char* name;
    KernelFunction stage;
    const Parameter* parameters;
    size_t count;
};

void StageArguments(const HostEntry& kernel, const Argument* arguments, size_t count);

/// The second field is the size of an `extern __ubuf__` array. Older programs pass a null pointer there.
int LaunchStaged(int64_t blocks, int64_t dynamicUbBytes = 0, void* stream = nullptr);

template <class T>
int LaunchStaged(int64_t blocks, T* /*unused*/, void* stream = nullptr)
{
    return LaunchStaged(blocks, 0, stream);
}

template <class Null, class = std::enable_if_t<std::is_null_pointer_v<Null>>>
int LaunchStaged(int64_t blocks, Null /*unused*/, void* stream = nullptr)
{
    return LaunchStaged(blocks, 0, stream);
}

/// Converts numbers to the parameters' types, and takes a struct by value or by pointer.
int LaunchDescribed(const KernelDescriptor& kernel, int64_t blocks, void* stream, const Argument* arguments,
                    size_t count);

template <class... Args>
void Stage(const HostEntry& kernel, const Args&... args)
{
    const Argument arguments[] = {{Parameter::Of<Args>(), __builtin_addressof(args)}..., {}};
    StageArguments(kernel, arguments, sizeof...(Args));
}

template <class... Args>
uint32_t LaunchByName(const KernelDescriptor& kernel, int64_t blocks, void* stream, Args... args)
{
    const Argument arguments[] = {{Parameter::Of<Args>(), __builtin_addressof(args)}..., {}};
    return LaunchDescribed(kernel, blocks, stream, arguments, sizeof...(Args));
}

template <class Signature>
struct Kernel;

template <class... Parameters>
struct Kernel<void(Parameters...)> {
    template <void (*kFunction)(Parameters...)>
    static void Call(const void* arguments)
    {
        Unpack<kFunction>(static_cast<void* const*>(arguments), std::index_sequence_for<Parameters...>{});
    }

    template <void (*kFunction)(Parameters...)>
    static constexpr KernelDescriptor Describe(const char* name)
    {
        return {name, Call<kFunction>, kParameters, sizeof...(Parameters)};
    }

private:
    static constexpr Parameter kParameters[] = {Parameter::Of<std::decay_t<Parameters>>()..., {}};

    template <void (*kFunction)(Parameters...), size_t... kIndex>
    static void Unpack([[maybe_unused]] void* const* arguments, std::index_sequence<kIndex...> /*indices*/)
    {
        kFunction(*static_cast<std::decay_t<Parameters>*>(arguments[kIndex])...);
    }
};

/// From a KERNEL_TYPE_... value.
constexpr KernelType TypeOfTask(int task)
{
    constexpr KernelType kTypes[] = {kVectorKernel, kCubeKernel, kVectorKernel, kCubeKernel, {1, 1}, kMixedKernel};
    return kTypes[task];
}

/// Registers the system workspace, and returns the user's part of it.
uint64_t EnterWorkspace(uint64_t base);

/// The place of the array that `key` stands for. An `extern` one has no size here.
void* PlaceOnChip(int memory, size_t bytes, const void* key);

template <class Array, class Unique>
Array& OnChipArray(int memory, Unique /*declaration*/)
{
    static char key;
    if constexpr (std::extent_v<Array> == 0) {
        return *static_cast<Array*>(PlaceOnChip(memory, 0, &key));
    } else {
        return *static_cast<Array*>(PlaceOnChip(memory, sizeof(Array), &key));
    }
}

} // namespace kukri::sim

// The linker defines these, for each program or shared library.
extern "C" {
[[gnu::weak, gnu::visibility("hidden")]] extern const kukri::sim::DeviceEntry __start_kukri_kernels[],
    __stop_kukri_kernels[];
[[gnu::weak, gnu::visibility("hidden")]] extern char __start_kukri_block_local[], __stop_kukri_block_local[];
}

#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel
