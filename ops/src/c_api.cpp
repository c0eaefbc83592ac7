#include "kukri/ops/c_api.h"

#include <deque>

#include "kukri/core/status.hpp"
#include "kukri/ops/call.hpp"
#include "kukri/ops/library.hpp"

using namespace kukri;
using namespace kukri::ops;

namespace {

thread_local std::string lastError;

template <class Step>
int Guarded(const Step& step)
{
    try {
        step();
        return 0;
    } catch (const std::exception& error) {
        lastError = error.what();
        return 1;
    }
}

/// A caller's tensor, which may be misaligned.
struct Foreign : TensorRef {
    Foreign(const kukri_tensor& given, const std::string& name)
    {
        if (given.dtype == nullptr) throw TypeError(name + " has no dtype");
        if (given.rank < 0 || given.rank > KUKRI_MAX_RANK)
            throw ValueError(Concat(name, " has rank ", given.rank, "; it must be 0 to ", KUKRI_MAX_RANK));
        const Dims shape(given.shape, given.shape + given.rank);
        if (std::any_of(shape.begin(), shape.end(), [](int64_t extent) { return extent < 0; }))
            throw ValueError(Concat(name, " has shape ", Format(shape)));
        desc = TensorDesc::Dense(ParseDType(given.dtype, name), shape);
        desc.strides.assign(given.strides, given.strides + given.rank);
        data = given.data;
    }

    void RequireData(const std::string& name) const
    {
        if (data == nullptr && desc.Elements() > 0) throw ValueError(name + " has a shape, but no memory");
    }

    bool IsAligned() const { return reinterpret_cast<uintptr_t>(data) % SizeOf(desc.type) == 0; }

    bool MayOverlap(const Foreign& other) const { return End(false) < other.End(true) && other.End(false) < End(true); }

    /// Between this and a dense copy.
    void Exchange(void* dense, bool toDense) const
    {
        const int64_t bytes = SizeOf(desc.type);
        for (int64_t i = 0, count = desc.Elements(); i < count; ++i) {
            char *apart = static_cast<char*>(data), *together = static_cast<char*>(dense) + i * bytes;
            for (int64_t axis = desc.shape.size(), rest = i; axis-- > 0; rest /= desc.shape[axis])
                apart += rest % desc.shape[axis] * desc.strides[axis] * bytes;
            std::memcpy(toDense ? together : apart, toDense ? apart : together, bytes);
        }
    }

private:
    uintptr_t End(bool upper) const
    {
        int64_t offset = upper ? 1 : 0;
        for (size_t axis = 0; axis < desc.shape.size(); ++axis)
            offset += (desc.strides[axis] > 0) == upper ? (desc.shape[axis] - 1) * desc.strides[axis] : 0;
        return reinterpret_cast<uintptr_t>(data) + offset * SizeOf(desc.type);
    }
};

/// A call, and what keeps its inputs alive.
class Request {
public:
    Request(const kukri_call* given, bool withData) : withData_(withData), call(Read(given)) {}

    bool Reads(const Foreign& output) const
    {
        return std::any_of(inputs_.begin(), inputs_.end(),
                           [&](const Foreign& input) { return input.MayOverlap(output); });
    }

private:
    Call Read(const kukri_call* given)
    {
        if (given == nullptr || given->op == nullptr || (given->inputs == nullptr && given->input_count > 0) ||
            (given->attributes == nullptr && given->attribute_count > 0))
            throw ValueError("the call, its operator's name or one of its lists is null");
        const Operator& op = FindOperator(given->op);
        Problem problem;
        for (int64_t i = 0; i < given->attribute_count; ++i)
            ParseAttribute(op, given->attributes[i] != nullptr ? given->attributes[i] : "", problem.attributes);
        for (int64_t i = 0; i < given->input_count; ++i) {
            problem.inputs.emplace_back();
            problem.values.emplace_back();
            if (given->inputs[i].dtype == nullptr) continue;
            const TensorRef& input = Aligned(given->inputs[i], Concat(op.name, ": input ", i + 1));
            problem.inputs.back() = input.desc;
            problem.values.back() = input.data;
        }
        const char* usual = op.loaded && !op.loaded->onCpu ? "sim" : "cpu";
        return {
            op, problem, {given->target != nullptr ? given->target : usual, given->chip != nullptr ? given->chip : ""}};
    }

    const TensorRef& Aligned(const kukri_tensor& given, const std::string& name)
    {
        const Foreign& input = inputs_.emplace_back(given, name);
        if (withData_) input.RequireData(name);
        if (input.IsAligned()) return input;
        input.Exchange(copies_.emplace_back(TensorDesc::Dense(input.desc.type, input.desc.shape)).data, true);
        return copies_.back();
    }

    bool withData_;
    std::deque<Foreign> inputs_;
    std::deque<HostTensor> copies_;

public:
    const Call call;
};

void Run(const Request& request, const kukri_tensor* given, int64_t count)
{
    const Call& call = request.call;
    if (given == nullptr || count != static_cast<int64_t>(call.Outputs().size()))
        throw ValueError(Concat(call.Op().name, " has ", call.Outputs().size(), " outputs here, and was given ",
                                given == nullptr ? 0 : count));
    call.RequireMemory(/*inputsToo=*/false);
    std::vector<void*> outputs;
    std::vector<std::pair<Foreign, HostTensor>> staged;
    for (const TensorDesc& wanted : call.Outputs()) {
        const std::string name = Concat(call.Op().name, ": the output ", call.Op().outputs[outputs.size()]);
        const Foreign output(given[outputs.size()], name);
        if (output.desc.type != wanted.type || output.desc.shape != wanted.shape)
            throw ValueError(Concat(name, " must be ", NameOf(wanted.type), " of shape ", Format(wanted.shape)));
        output.RequireData(name);
        const bool direct = output.IsAligned() && output.desc.IsDense() && !request.Reads(output);
        outputs.push_back(direct ? output.data : staged.emplace_back(output, wanted).second.data);
    }
    const Execution execution(call, call.GetProblem().values, outputs);
    execution.Run();
    execution.Fetch();
    for (const auto& [output, dense] : staged) output.Exchange(dense.data, false);
}

} // namespace

int kukri_abi_version() { return KUKRI_ABI_VERSION; }

int kukri_load(const char* path)
{
    return Guarded([&] { RegisterOperators(OpenLibrary(path != nullptr ? path : "").operators); });
}

int kukri_infer(const kukri_call* call, kukri_tensor* outputs, int64_t* count)
{
    return Guarded([&] {
        const Request request(call, /*withData=*/false);
        const std::vector<TensorDesc>& results = request.call.Outputs();
        if (outputs == nullptr || count == nullptr || *count < static_cast<int64_t>(results.size()))
            throw ValueError(Concat(call->op, " needs room for ", results.size(), " outputs"));
        *count = 0;
        for (const TensorDesc& result : results) {
            if (result.shape.size() > KUKRI_MAX_RANK)
                throw ValueError(Concat(call->op, " has an output of over ", KUKRI_MAX_RANK, " dimensions"));
            kukri_tensor& output = outputs[(*count)++];
            output.dtype = NameOf(result.type);
            output.rank = static_cast<int64_t>(result.shape.size());
            std::copy(result.shape.begin(), result.shape.end(), output.shape);
            std::copy(result.strides.begin(), result.strides.end(), output.strides);
        }
    });
}

int kukri_run(const kukri_call* call, const kukri_tensor* outputs, int64_t count)
{
    return Guarded([&] { Run({call, /*withData=*/true}, outputs, count); });
}

const char* kukri_last_error() { return lastError.c_str(); }
