#include "function.hpp"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "kukri/core/status.hpp"
#include "kukri/simd/threads.hpp"
#include "simulation.hpp"
#include "unlocked.hpp"

namespace kukri::python {
namespace {

using namespace ops;

constexpr size_t kMostPlans = 1024;

/// All that a plan depends on, as bytes.
struct Key {
    template <class T>
    void Add(const T* values, size_t count)
    {
        Add(static_cast<uint32_t>(count));
        bytes.append(reinterpret_cast<const char*>(values), count * sizeof(T));
    }
    template <class T>
    void Add(const T& value)
    {
        if constexpr (std::is_scalar_v<T>) {
            bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
        } else {
            Add(value.data(), value.size());
        }
    }

    std::string bytes;
};

/// For the usual types.
std::optional<Attribute> PlainAttribute(nb::handle value)
{
    if (PyBool_Check(value.ptr())) return value.ptr() == Py_True;
    if (PyFloat_CheckExact(value.ptr())) return PyFloat_AS_DOUBLE(value.ptr());
    if (int64_t whole = 0; PyLong_CheckExact(value.ptr()) && nb::try_cast(value, whole)) return whole;
    if (std::string text; PyUnicode_CheckExact(value.ptr()) && nb::try_cast(value, text)) return text;
    const bool sequence = PyTuple_Check(value.ptr()) || PyList_Check(value.ptr());
    if (Dims list; sequence && nb::try_cast(value, list, /*convert=*/false)) return list;
    return std::nullopt;
}

} // namespace

Function::Plan::Plan(const Operator& op, Problem problem, const Target& target) : call(op, std::move(problem), target)
{
    if (const std::string form = call.PackedForm(); !form.empty()) packedForm = nb::str(form.c_str());
}

Function::Function(const Operator& op, const std::vector<std::string>& names, std::vector<size_t> positional,
                   std::string usualTarget)
    : op_(op),
      positional_(std::move(positional)),
      usualTarget_(std::move(usualTarget)),
      packedType_(nb::module_::import_("kukri._packed").attr("Packed"))
{
    for (const std::string& name : names) {
        slots_[name.c_str()] = names_.size();
        names_.emplace_back(name.c_str());
        owners_.emplace_back(Concat(op.name, ": ", name).c_str());
    }
    for (const InputSpec& input : op.inputs) readsValues_ |= input.readOnHost;
}

Function::Values Function::Bind(const nb::tuple& args, const nb::dict& kwargs) const
{
    if (args.size() > positional_.size()) {
        std::string names;
        for (const size_t slot : positional_) names += Concat(names.empty() ? "" : ", ", names_[slot].c_str());
        throw TypeError(Concat(op_.name, ": too many positional arguments; it takes ", names));
    }
    Values values(names_.size());
    for (size_t i = 0; i < args.size(); ++i) values[positional_[i]] = PyTuple_GET_ITEM(args.ptr(), i);
    for (const auto& [name, value] : kwargs) {
        PyObject* slot = PyDict_GetItem(slots_.ptr(), name.ptr());
        if (slot == nullptr)
            throw TypeError(Concat(op_.name, ": got an unexpected keyword argument ", nb::repr(name).c_str()));
        if (std::exchange(values[PyLong_AsSize_t(slot)], value).is_valid())
            throw TypeError(Concat(op_.name, ": multiple values for argument ", nb::repr(name).c_str()));
    }
    for (nb::handle& value : values) value = value.is_none() ? nb::handle() : value;
    return values;
}

nb::dict Function::Name(const nb::tuple& args, const nb::dict& kwargs) const
{
    const Values values = Bind(args, kwargs);
    nb::dict named;
    for (size_t slot = 0; slot < values.size(); ++slot) {
        const bool isInput = slot < op_.inputs.size();
        if (values[slot].is_valid())
            named[names_[slot]] = isInput ? nb::borrow(values[slot]) : nb::cast(AttributeOf(values[slot], slot));
    }
    return named;
}

Attribute Function::AttributeOf(nb::handle value, size_t slot) const
{
    if (std::optional<Attribute> plain = PlainAttribute(value)) return std::move(*plain);
    return PlainAttribute(nb::module_::import_("kukri._attributes").attr("plain")(value, owners_[slot])).value();
}

Attributes Function::AttributesOf(const Values& values) const
{
    Attributes attributes;
    for (size_t i = 0, slot = op_.inputs.size(); i < op_.attributes.size(); ++i, ++slot) {
        if (values[slot].is_valid()) attributes[op_.attributes[i].name] = AttributeOf(values[slot], slot);
    }
    return attributes;
}

std::string Function::WordOf(nb::handle value, const std::string& usual) const
{
    std::string word = usual;
    if (!value.is_valid() || nb::try_cast(value, word)) return word;
    throw TypeError(Concat(op_.name, ": target and chip must be strings"));
}

std::shared_ptr<const Function::Plan> Function::PlanFor(const Values& values, const std::vector<Array>& arrays)
{
    const Target target{WordOf(values.end()[-2], usualTarget_), WordOf(values.back(), "")};
    const auto plan = [&] {
        Problem problem{{}, AttributesOf(values)};
        for (const Array& array : arrays) {
            problem.inputs.push_back(array.Present() ? std::optional(array.Describe()) : std::nullopt);
            problem.values.push_back(readsValues_ ? array.data : nullptr);
        }
        return std::make_shared<const Plan>(op_, std::move(problem), target);
    };
    if (readsValues_ || target.name != "cpu") return plan();

    Key key;
    key.bytes.reserve(512);
    key.Add(simd::NumThreads());
    key.Add(target.chip);
    for (size_t slot = 0; slot + 2 < values.size(); ++slot) {
        if (!values[slot].is_valid()) continue;
        key.Add(static_cast<uint32_t>(slot));
        if (slot < arrays.size()) {
            const Array& array = arrays[slot];
            key.Add(static_cast<uint8_t>(static_cast<int64_t>(array.type) * 16 + array.strideUnit));
            key.Add(array.shape, array.rank);
            key.Add(array.strides, array.rank);
        } else {
            const Attribute attribute = AttributeOf(values[slot], slot);
            key.Add(static_cast<uint8_t>(attribute.index()));
            std::visit([&](const auto& value) { key.Add(value); }, attribute);
        }
    }
    if (const auto found = plans_.find(key.bytes); found != plans_.end()) return found->second;
    std::shared_ptr<const Plan> made = plan();
    if (plans_.size() == kMostPlans) plans_.clear();
    plans_[key.bytes] = made;
    return made;
}

/// A capsule, which the `Packed` keeps for later calls.
nb::object Function::PackedFor(const Plan& plan, nb::handle given, const void* data) const
{
    const auto forms = nb::cast<nb::dict>(given.attr("_forms"));
    if (PyObject* known = PyDict_GetItem(forms.ptr(), plan.packedForm.ptr())) return nb::borrow(known);
    using Owner = std::shared_ptr<const void>;
    auto packed = std::make_unique<Owner>();
    {
        const Unlocked unlocked;
        RequireMemory(static_cast<double>(plan.call.GetProblem().inputs[op_.packing->input]->Bytes()), op_.name);
        *packed = op_.packing->pack(plan.call.GetProblem(), data);
    }
    nb::capsule capsule(packed.release(), [](void* owner) noexcept { delete static_cast<Owner*>(owner); });
    forms[plan.packedForm] = capsule;
    return std::move(capsule);
}

nb::object Function::Run(const nb::tuple& args, const nb::dict& kwargs, bool dispatched)
{
    const Values values = Bind(args, kwargs);
    std::vector<Array> arrays(op_.inputs.size());
    std::vector<const void*> inputs(arrays.size());
    bool torch = false;
    for (size_t i = 0; i < arrays.size(); ++i) {
        if (!values[i].is_valid()) continue;
        const nb::object value = values[i].type().is(packedType_) ? values[i].attr("array") : nb::borrow(values[i]);
        const Import kind = Read(value, owners_[i], dispatched, arrays[i]);
        if (kind == Import::Dispatch) return nb::not_implemented();
        if (kind == Import::Card) {
            return nb::module_::import_("kukri._card").attr("run")(op_.name, Name(args, kwargs));
        }
        torch |= kind == Import::Torch;
        inputs[i] = arrays[i].data;
    }
    if (torch && !dispatched && TorchIsWatching()) return nb::not_implemented();

    const std::shared_ptr<const Plan> plan = PlanFor(values, arrays);
    const Call& call = plan->call;
    call.RequireMemory(/*inputsToo=*/false);
    nb::object capsule;
    if (const size_t i = op_.packing ? op_.packing->input : 0; plan->packedForm && values[i].type().is(packedType_))
        capsule = PackedFor(*plan, values[i], inputs[i]);
    const void* packed =
        capsule ? static_cast<std::shared_ptr<const void>*>(nb::cast<nb::capsule>(capsule).data())->get() : nullptr;

    std::vector<nb::object> results;
    std::vector<void*> outputs;
    for (const TensorDesc& output : call.Outputs()) {
        auto [result, data] = Allocate(output, torch);
        results.push_back(std::move(result));
        outputs.push_back(data);
    }
    const auto execute = [&] {
        const Execution execution(call, inputs, outputs, packed);
        execution.Run();
        execution.Fetch();
    };
    if (call.GetPlatform().chip != nullptr) {
        Simulate(op_.name, execute);
    } else {
        const Unlocked unlocked;
        execute();
    }
    return results.size() == 1 ? results[0] : nb::tuple(nb::cast(results));
}

std::vector<std::pair<std::string, Dims>> Function::Infer(const nb::dict& kwargs) const
{
    const Values values = Bind(nb::tuple(), kwargs);
    Problem problem{{op_.inputs.size(), std::nullopt}, AttributesOf(values)};
    for (size_t i = 0; i < op_.inputs.size(); ++i) {
        if (!values[i].is_valid()) continue;
        const auto [type, shape] = nb::cast<std::pair<std::string, Dims>>(values[i]);
        problem.inputs[i] = TensorDesc::Dense(ParseDType(type, owners_[i].c_str()), shape);
    }
    std::vector<std::pair<std::string, Dims>> outputs;
    for (const TensorDesc& output : InferOutputs(op_, problem)) outputs.emplace_back(NameOf(output.type), output.shape);
    return outputs;
}

Call Function::OnCard(const nb::dict& kwargs) const
{
    const Values values = Bind(nb::tuple(), kwargs);
    Problem problem{{op_.inputs.size(), std::nullopt}, AttributesOf(values)};
    for (size_t i = 0; i < op_.inputs.size(); ++i) {
        if (!values[i].is_valid()) continue;
        const auto [type, shape, strides] = nb::cast<std::tuple<std::string, Dims, Dims>>(values[i]);
        problem.inputs[i] = TensorDesc{ParseDType(type, owners_[i].c_str()), shape, strides};
    }
    return {op_, std::move(problem), {"npu", WordOf(values.back(), "")}};
}

} // namespace kukri::python
