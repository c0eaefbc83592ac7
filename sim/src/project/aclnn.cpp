// The two phases of an aclnn call: the first checks and tiles, and the second queues the kernel.
#include "kukri/sim/project/aclnn.hpp"

#include <memory>
#include <mutex>

#include "kukri/sim/project/operator.hpp"
#include "project/aclnn_arguments.hpp"
#include "runtime/acl.hpp"
#include "text.hpp"

using namespace kukri::sim;

struct aclOpExecutor {
    /// A tensor with gaps, for which the kernel gets a dense copy.
    struct Strided {
        bool isOutput;
        size_t position, index;
        aclTensor given;
    };

    ProjectOperator op;
    OpCall call{};
    const KernelRow* kernel = nullptr;
    std::vector<Strided> strided{};
    std::deque<std::vector<char>> hostValues{};
    bool empty = false, repeatable = false;
};

namespace {

using ::ops::OpParamDef;

struct Refusal {
    aclnnStatus status;
    std::string reason;
};

/// The live executors, so that a stale one is an error and not a crash.
std::mutex executorsMutex;
std::map<const aclOpExecutor*, std::shared_ptr<aclOpExecutor>> executors;

std::shared_ptr<aclOpExecutor> FindExecutor(const aclOpExecutor* handle)
{
    const std::lock_guard lock(executorsMutex);
    const auto found = executors.find(handle);
    return found == executors.end() ? nullptr : found->second;
}

constexpr const char* kStaleExecutor = "the executor is null, or has been used; each serves one launch";

class Binder {
public:
    explicit Binder(aclOpExecutor& executor) : executor_(executor), op_(executor.op), call_(executor.call) {}

    void Bind(const std::vector<AclnnArgument>& arguments)
    {
        call_.type = op_.type;
        call_.inputs.resize(op_.inputs.size());
        call_.outputs.resize(op_.outputs.size());
        auto next = arguments.begin();
        for (size_t i = 0; i < op_.inputs.size(); ++i) BindTensors(false, i, *next++);
        for (const ::ops::OpAttrDef& attribute : op_.attributes) BindAttribute(attribute, *next++);
        for (size_t i = 0; i < op_.outputs.size(); ++i) {
            const std::optional<size_t> input = op_.InputUnder(i);
            BindTensors(true, i, input ? arguments[*input] : *next++);
        }
    }

private:
    static bool IsNull(const AclnnArgument& argument)
    {
        const auto isNull = [](auto value) {
            if constexpr (std::is_pointer_v<decltype(value)>) return value == nullptr;
            return false;
        };
        return std::visit(isNull, argument);
    }

    void BindTensors(bool isOutput, size_t position, const AclnnArgument& argument)
    {
        const OpParamDef& declared = (isOutput ? op_.outputs : op_.inputs)[position];
        std::vector<gert::Tensor>& tensors = (isOutput ? call_.outputs : call_.inputs)[position];
        if (IsNull(argument)) {
            if (declared.option == ::ops::OPTIONAL) return;
            throw Refusal{ACLNN_ERR_PARAM_NULLPTR, Concat(declared.name, " is null")};
        }
        const auto add = [&](const aclTensor* given) {
            if (!given->strides.empty() && !declared.takesStrided) {
                if (!declared.copiesStrided)
                    throw Refusal{
                        ACLNN_ERR_PARAM_INVALID,
                        Concat(declared.name, " is not contiguous, and its definition has no AutoContiguous()")};
                executor_.strided.push_back({isOutput, position, tensors.size(), *given});
            }
            tensors.push_back(given->tensor);
        };
        if (const auto* tensor = std::get_if<const aclTensor*>(&argument)) return add(*tensor);
        if (const auto* list = std::get_if<const aclTensorList*>(&argument))
            return void(std::for_each((*list)->tensors.begin(), (*list)->tensors.end(), add));
        tensors.push_back(OnHost(argument, op_.combinations[0][position].type));
    }

    gert::Tensor OnHost(const AclnnArgument& argument, ge::DataType declared)
    {
        if (const auto* scalar = std::get_if<const aclScalar*>(&argument))
            return Keep((*scalar)->type, {}, (*scalar)->words);
        const auto keep = [&](ge::DataType type, const auto& values) {
            return Keep(type, {static_cast<int64_t>(values.size())}, values.data());
        };
        if (const auto* floats = std::get_if<const aclFloatArray*>(&argument))
            return keep(ge::DT_FLOAT, (*floats)->values);
        if (const auto* bools = std::get_if<const aclBoolArray*>(&argument)) return keep(ge::DT_BOOL, (*bools)->values);
        const std::vector<int64_t>& integers = std::get<const aclIntArray*>(argument)->values;
        if (ge::GetSizeByDataType(declared) != 4)
            return keep(declared == ge::DT_UINT64 ? declared : ge::DT_INT64, integers);
        return keep(declared, std::vector<int32_t>(integers.begin(), integers.end()));
    }

    gert::Tensor Keep(ge::DataType type, const gert::Shape& shape, const void* values)
    {
        gert::Tensor tensor{{type}, {shape, shape}};
        const auto* bytes = static_cast<const char*>(values);
        tensor.onHost = executor_.hostValues.emplace_back(bytes, bytes + tensor.GetSize()).data();
        return tensor;
    }

    /// `value` starts as the default.
    void BindAttribute(::ops::OpAttrDef value, const AclnnArgument& argument)
    {
        const auto take = [&](auto given) {
            using T = decltype(given);
            if constexpr (std::is_integral_v<T>) value.integers = {given};
            if constexpr (std::is_same_v<T, double>) value.floats = {static_cast<float>(given)};
            if constexpr (std::is_same_v<T, const char*>) value.text = given;
            if constexpr (std::is_same_v<T, const aclFloatArray*>) value.floats = given->values;
            if constexpr (std::is_same_v<T, const aclIntArray*> || std::is_same_v<T, const aclBoolArray*>)
                value.integers.assign(given->values.begin(), given->values.end());
        };
        if (IsNull(argument) && value.required) throw Refusal{ACLNN_ERR_PARAM_NULLPTR, Concat(value.name, " is null")};
        if (!IsNull(argument)) std::visit(take, argument);
        value.AppendTo(call_.attributes);
    }

    aclOpExecutor& executor_;
    const ProjectOperator& op_;
    OpCall& call_;
};

/// Between a strided tensor and its dense copy.
void CopyStrided(const aclTensor& given, void* dense, bool toDense, aclrtStream stream)
{
    const gert::Shape& shape = given.tensor.GetOriginShape();
    const int64_t bytes = ge::GetSizeByDataType(given.tensor.type), last = shape.GetDimNum() - 1;
    const int64_t run = given.strides[last] == 1 ? shape[last] : 1;
    for (int64_t first = 0; first < shape.GetShapeSize(); first += run) {
        int64_t offset = 0;
        for (int64_t axis = last, rest = first; axis >= 0; rest /= shape[axis--])
            offset += rest % shape[axis] * given.strides[axis];
        void* apart = static_cast<char*>(given.tensor.onDevice) + offset * bytes;
        void* together = static_cast<char*>(dense) + first * bytes;
        if (CopyOnDevice(toDense ? together : apart, toDense ? apart : together, run * bytes, stream) != ACL_SUCCESS)
            throw std::runtime_error("a strided tensor reaches outside its memory");
    }
}

void Launch(const aclOpExecutor& executor, void* workspace, aclrtStream stream)
{
    LaunchMemory memory;
    OpCall call = executor.call;
    for (const aclOpExecutor::Strided& one : executor.strided) {
        gert::Tensor& tensor = (one.isOutput ? call.outputs : call.inputs)[one.position][one.index];
        const std::optional<size_t> input = one.isOutput ? executor.op.InputUnder(one.position) : std::nullopt;
        tensor.onDevice = input ? call.inputs[*input][one.index].onDevice : memory.Allocate(tensor.GetSize());
        if (!one.isOutput) CopyStrided(one.given, tensor.onDevice, true, stream);
    }
    executor.op.Launch(call, *executor.kernel, workspace, stream);
    for (const aclOpExecutor::Strided& one : executor.strided) {
        if (one.isOutput) CopyStrided(one.given, call.outputs[one.position][one.index].onDevice, false, stream);
    }
}

} // namespace

aclnnStatus kukri::sim::PlanAclnn(const Package& package, const KernelTable& kernels, size_t definition,
                                  const std::vector<AclnnArgument>& arguments, uint64_t* workspaceBytes,
                                  aclOpExecutor** executor)
{
    const std::string name = "aclnn" + package.definitions[definition].type + "GetWorkspaceSize";
    if (workspaceBytes == nullptr || executor == nullptr)
        return Refuse(ACLNN_ERR_PARAM_NULLPTR, name.c_str(), "a result pointer is null");
    aclnnStatus failure = ACLNN_ERR_PARAM_INVALID;
    try {
        auto made = std::make_shared<aclOpExecutor>(aclOpExecutor{{package, package.definitions[definition]}});
        Binder(*made).Bind(arguments);
        made->op.Match(made->call);
        made->empty = OpCall::Count(made->call.outputs) > 0;
        for (size_t i = 0; const gert::Tensor* output = OpCall::Passed(made->call.outputs, i); ++i)
            made->empty = made->empty && output->GetShapeSize() == 0;
        failure = ACLNN_ERR_INNER_TILING_ERROR;
        if (!made->empty) made->kernel = &made->op.Tile(made->call, kernels);
        *workspaceBytes = WorkspaceBytes(made->call);
        *executor = made.get();
        const std::lock_guard lock(executorsMutex);
        executors[*executor] = std::move(made);
        return ACLNN_SUCCESS;
    } catch (const Refusal& refusal) {
        return Refuse(refusal.status, name.c_str(), refusal.reason);
    } catch (const std::exception& error) {
        return Refuse(failure, name.c_str(), error.what());
    }
}

aclnnStatus kukri::sim::RunAclnn(const char* type, void* workspace, uint64_t workspaceBytes, aclOpExecutor* executor,
                                 aclrtStream stream)
{
    const std::string name = std::string("aclnn") + type;
    const auto refuse = [&](aclnnStatus status, const auto&... reason) {
        return Refuse(status, name.c_str(), Concat(reason...));
    };
    const std::shared_ptr<aclOpExecutor> live = FindExecutor(executor);
    if (!live) return refuse(ACLNN_ERR_PARAM_NULLPTR, kStaleExecutor);
    if (live->op.type != type) return refuse(ACLNN_ERR_PARAM_INVALID, "the executor is one of aclnn", live->op.type);
    if (!live->repeatable) aclDestroyAclOpExecutor(executor);
    if (const size_t needed = WorkspaceBytes(live->call); needed > (workspace == nullptr ? 0 : workspaceBytes))
        return refuse(ACLNN_ERR_PARAM_INVALID, "the workspace is null or short; this call needs ", needed, " bytes");
    if (RequireStream(name.c_str(), stream) != ACL_SUCCESS) return ACLNN_ERR_RUNTIME_ERROR;
    try {
        if (!live->empty) Launch(*live, workspace, stream);
    } catch (const std::exception& error) {
        return refuse(ACLNN_ERR_RUNTIME_ERROR, error.what());
    }
    return ACLNN_SUCCESS;
}

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor)
{
    const std::shared_ptr<aclOpExecutor> live = FindExecutor(executor);
    if (!live) return Refuse(ACLNN_ERR_PARAM_NULLPTR, __func__, kStaleExecutor);
    live->repeatable = true;
    return ACLNN_SUCCESS;
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor)
{
    const std::lock_guard lock(executorsMutex);
    return executors.erase(executor) > 0 ? ACLNN_SUCCESS : Refuse(ACLNN_ERR_PARAM_NULLPTR, __func__, kStaleExecutor);
}
