// Launches the kernels that `kukri cc` has compiled.
#include "kukri/sim/compiled_kernel.hpp"

#include <string_view>

#include "execute/units.hpp"
#include "report.hpp"
#include "runtime/acl.hpp"
#include "runtime/core.hpp"
#include "runtime/program.hpp"
#include "source_lines.hpp"
#include "tikicpulib.h"

namespace kukri::sim {
namespace {

constexpr double kDefaultTimeout = 60;

/// Copies of arguments, byte for byte as a card gets them.
class ArgumentCopies {
public:
    void* Add(const void* value, size_t bytes)
    {
        pointers_.push_back(storage_.emplace_back(bytes / sizeof(Line) + 1).data());
        return std::memcpy(pointers_.back(), value, bytes);
    }

    void* const* Pointers() const { return pointers_.data(); }

private:
    struct alignas(64) Line {
        char bytes[64];
    };
    std::vector<std::vector<Line>> storage_;
    std::vector<void*> pointers_;
};

struct Staged {
    HostEntry kernel;
    ArgumentCopies arguments = {};
    std::vector<Program::Pointer> pointers = {};
};

thread_local std::optional<Staged> staged;
thread_local std::optional<KernelType> chosenType;
thread_local uint64_t tilingKey = 0;

/// `<<<>>>` returns no code, so a launch that cannot start is a finding.
aclError RefuseLaunch(aclError code, const char* kernel, const std::string& reason)
{
    RememberError(code, Concat(kernel, ": ", reason));
    Print({Severity::Error, Problem::Parameter, {CaptureHostStack(), aclGetRecentErrMsg()}, {}, kernel});
    return code;
}

const DeviceEntry* FindEntry(const HostEntry& kernel, bool cube)
{
    for (const DeviceEntry* entry = kernel.entries; entry != kernel.entriesEnd; ++entry) {
        if (entry->cube == cube && entry->unit == kernel.unit && std::string_view(entry->signature) == kernel.signature)
            return entry;
    }
    return nullptr;
}

/// Running as 1:2 suits cube code that guards itself, and does not suit vector code, whose block indices would double.
KernelType TypeOf(const DeviceEntry* cube, const DeviceEntry* vector)
{
    const KernelType stated = (cube != nullptr ? cube : vector)->type;
    if (stated.cubeCores + stated.vectorCores > 0) return stated;
    if (chosenType) return *chosenType;
    if (cube == nullptr || (cube->work & DeviceEntry::kCubeWork) == 0) return kVectorKernel;
    return vector == nullptr || vector->work == DeviceEntry::kCubeWork ? kCubeKernel : kMixedKernel;
}

template <class T>
bool Convert(const Argument& argument, ArgumentCopies& copies)
{
    using Kind = Parameter::Kind;
    const uint32_t bytes = argument.type.bytes;
    T value{};
    if (argument.type.kind == Kind::Floating && bytes <= sizeof(double)) {
        value = static_cast<T>(bytes == sizeof(float) ? Load<float>(argument.value) : Load<double>(argument.value));
    } else if (argument.type.kind != Kind::Other && bytes <= sizeof(int64_t)) {
        uint64_t bits = 0;
        std::memcpy(&bits, argument.value, bytes);
        const uint32_t unused = 64 - 8 * bytes;
        value = argument.type.kind == Kind::Signed ? static_cast<T>(static_cast<int64_t>(bits << unused) >> unused)
                                                   : static_cast<T>(bits);
    } else {
        return false;
    }
    copies.Add(&value, sizeof value);
    return true;
}

bool Convert(const Argument& argument, const Parameter& parameter, ArgumentCopies& copies)
{
    using Kind = Parameter::Kind;
    if (parameter.kind == Kind::Floating)
        return parameter.bytes == sizeof(float) ? Convert<float>(argument, copies) : Convert<double>(argument, copies);
    if (parameter.kind != Kind::Other) return Convert<int64_t>(argument, copies); // a narrower one reads the low bytes
    const bool byPointer = argument.type.kind == Kind::Pointer;
    const void* value = byPointer ? Load<const void*>(argument.value) : argument.value;
    return value != nullptr && (byPointer || argument.type.bytes == parameter.bytes) &&
           copies.Add(value, parameter.bytes) != nullptr;
}

} // namespace

void StageArguments(const HostEntry& kernel, const Argument* arguments, size_t count)
{
    if (Core::Running() != nullptr)
        Enter(kernel.name).Fail(Problem::Parameter, "this kernel can only be launched with <<<>>>, from the host");
    if (staged)
        RefuseLaunch(ACL_ERROR_INVALID_PARAM, staged->kernel.name, "it was called without <<<>>>, and did not run");
    staged.emplace(Staged{kernel});
    std::string_view names = kernel.parameterNames;
    for (size_t i = 0; i < count; ++i) {
        const void* copy = staged->arguments.Add(arguments[i].value, arguments[i].type.bytes);
        const size_t comma = names.find(',');
        if (arguments[i].type.kind == Parameter::Kind::Pointer && comma != names.npos) {
            staged->pointers.push_back({std::string(names.substr(0, comma)), Load<uint64_t>(copy)});
        }
        names.remove_prefix(comma + 1);
    }
}

int LaunchStaged(int64_t blocks, int64_t dynamicUbBytes, void* stream)
{
    if (!staged)
        return RefuseLaunch(ACL_ERROR_INVALID_PARAM, "<<<>>>",
                            "the function is not a kernel: it needs __global__, and compiling with kukri cc");
    Staged call = *std::exchange(staged, std::nullopt);
    const HostEntry& kernel = call.kernel;
    const auto refuse = [&](const auto&... reason) {
        const aclError error = RefuseLaunch(ACL_ERROR_RT_PARAM_INVALID, kernel.name, Concat(reason...));
        LeaveFault(stream, error, aclGetRecentErrMsg());
        return error;
    };
    if (const aclError error = RequireStream("<<<>>>", stream))
        return RefuseLaunch(error, kernel.name, "it has no device or stream to run on");
    const DeviceEntry* cube = FindEntry(kernel, true);
    const DeviceEntry* vector = FindEntry(kernel, false);
    const KernelType type = cube == nullptr && vector == nullptr ? kVectorKernel : TypeOf(cube, vector);
    if ((type.cubeCores > 0 && cube == nullptr) || (type.vectorCores > 0 && vector == nullptr)) {
        return refuse("there is no device code for ", kernel.signature,
                      "; the kernel and its launch must be visible with __NPU_ARCH__ defined too");
    }
    if (type.cubeCores < 0 || type.cubeCores > 1 || type.vectorCores < 0 || type.vectorCores > 1 + type.cubeCores) {
        return refuse("this chip has no __mix__(", type.cubeCores, ", ", type.vectorCores, ')');
    }
    if (blocks < 1 || blocks > 65535) return refuse("the number of blocks is ", blocks, "; its range is 1 to 65535");

    return Launch({type, static_cast<uint32_t>(blocks), stream, kernel.arch},
                  {cube != nullptr ? cube->function : nullptr, vector != nullptr ? vector->function : nullptr,
                   call.arguments.Pointers(), TimeoutOr(kDefaultTimeout), kernel.name, std::move(call.pointers),
                   (cube != nullptr ? cube : vector)->autoSync, tilingKey, dynamicUbBytes, kernel.blockLocals,
                   kernel.blockLocalsEnd});
}

int LaunchDescribed(const KernelDescriptor& kernel, int64_t blocks, void* stream, const Argument* arguments,
                    size_t count)
{
    if (count != kernel.count)
        return Refuse(ACL_ERROR_INVALID_PARAM, kernel.name,
                      Concat("it takes ", kernel.count, " arguments, not ", count));
    ArgumentCopies copies;
    for (size_t i = 0; i < count; ++i) {
        if (Convert(arguments[i], kernel.parameters[i], copies)) continue;
        return Refuse(ACL_ERROR_INVALID_PARAM, kernel.name,
                      Concat("argument ", i + 1, " does not fit the kernel's parameter"));
    }
    kernel.stage(copies.Pointers());
    return LaunchStaged(blocks, 0, stream);
}

LaunchSettingsScope::LaunchSettingsScope(uint64_t key, int task)
    : outerKey_(std::exchange(tilingKey, key)),
      outerType_(std::exchange(chosenType, task < 0 ? std::nullopt : std::optional(TypeOfTask(task))))
{
}

LaunchSettingsScope::~LaunchSettingsScope()
{
    tilingKey = outerKey_;
    chosenType = outerType_;
}

void SetTilingKey(uint64_t key) { tilingKey = key; }

void RunStaged(int64_t blocks)
{
    aclrtSetDevice(0);
    LaunchStaged(blocks);
    aclrtSynchronizeStream(nullptr);
}

} // namespace kukri::sim

void* AscendC::GmAlloc(size_t bytes)
{
    void* memory = nullptr;
    aclrtSetDevice(0);
    // The host fills it with no call that the checker could see.
    if (aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST) == ACL_SUCCESS) aclrtMemset(memory, bytes, 0, bytes);
    return memory;
}

void AscendC::GmFree(void* pointer) { aclrtFree(pointer); }

void AscendC::SetKernelMode(KernelMode mode)
{
    using namespace kukri::sim;
    constexpr KernelType kTypes[] = {kMixedKernel, kCubeKernel, kVectorKernel, {1, 1}};
    chosenType = kTypes[static_cast<int>(mode)];
}
