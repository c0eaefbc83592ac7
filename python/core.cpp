// kukri._core: the registry for Python. Arrays come in through DLPack or the buffer protocol, with no copy.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "kukri/ops/call.hpp"
#include "kukri/simd/threads.hpp"

namespace nb = nanobind;

namespace kukri::ops {
namespace {

using Array = nb::ndarray<nb::ro, nb::device::cpu>;
/// An array and the name of its dtype, which is passed apart because NumPy cannot export bfloat16.
using Input = std::optional<std::pair<Array, std::string>>;

TensorDesc Describe(const Array& array, DType type)
{
    if (static_cast<int64_t>(array.itemsize()) != SizeOf(type))
        throw TypeError("an array's dtype is not the one named");
    if (array.data() == nullptr && array.size() > 0) throw ValueError("an array has a shape, but no memory");
    return {type, Dims(array.shape_ptr(), array.shape_ptr() + array.ndim()),
            Dims(array.stride_ptr(), array.stride_ptr() + array.ndim())};
}

/// `allocate(shape, dtype)` returns a new dense array for the caller, and a view of it that can be exported.
nb::list Run(const Operator& op, const std::vector<Input>& arrays, const Attributes& attributes,
             const std::string& target, const std::string& chip, const nb::callable& allocate)
{
    Problem problem{{}, attributes};
    std::vector<const void*> inputs;
    problem.inputs.reserve(arrays.size());
    inputs.reserve(arrays.size());
    for (const Input& input : arrays) {
        problem.inputs.emplace_back();
        if (input) problem.inputs.back() = Describe(input->first, ParseDType(input->second, "an input"));
        inputs.push_back(input ? input->first.data() : nullptr);
    }
    problem.values = inputs;
    const Call call(op, std::move(problem), {target, chip});
    call.RequireMemory(/*inputsToo=*/false);

    nb::list results;
    std::vector<void*> outputs;
    for (const TensorDesc& output : call.Outputs()) {
        const nb::object made = allocate(output.shape, NameOf(output.type));
        results.append(made[0]);
        outputs.push_back(nb::cast<nb::ndarray<nb::c_contig, nb::device::cpu>>(made[1], /*convert=*/false).data());
        AdviseHugePages(outputs.back(), output.Bytes());
    }
    {
        const nb::gil_scoped_release unlocked;
        const Execution execution(call, inputs, outputs);
        execution.Run();
        execution.Fetch();
    }
    return results;
}

void Translate(const std::exception_ptr& thrown, void* /*payload*/)
{
    try {
        std::rethrow_exception(thrown);
    } catch (const TypeError& error) {
        PyErr_SetString(PyExc_TypeError, error.what());
    } catch (const MemoryError& error) {
        PyErr_SetString(PyExc_MemoryError, error.what());
    }
}

std::vector<std::vector<std::string>> InputTypes(const Operator& op)
{
    std::vector<std::vector<std::string>> combinations;
    for (const Signature& signature : op.types) {
        std::vector<std::string>& names = combinations.emplace_back();
        for (const DType type : signature.inputs) names.emplace_back(NameOf(type));
    }
    return combinations;
}

void Bind(nb::module_& module)
{
    nb::register_exception_translator(Translate);
    nb::class_<InputSpec>(module, "InputSpec")
        .def_ro("name", &InputSpec::name)
        .def_ro("optional", &InputSpec::optional);
    nb::class_<AttributeSpec>(module, "AttributeSpec")
        .def_ro("name", &AttributeSpec::name)
        .def_ro("default", &AttributeSpec::byDefault)
        .def_ro("help", &AttributeSpec::help);
    nb::class_<Operator>(module, "Operator")
        .def_ro("name", &Operator::name)
        .def_ro("summary", &Operator::summary)
        .def_ro("inputs", &Operator::inputs, nb::rv_policy::copy)
        .def_ro("attributes", &Operator::attributes, nb::rv_policy::copy)
        .def_ro("positional", &Operator::positional)
        .def_prop_ro("input_types", InputTypes)
        .def("run", Run);

    module.attr("version") = KUKRI_VERSION;
    module.def("operators", Operators, nb::rv_policy::reference);
    module.def("parse_dtype",
               [](const std::string& name, const std::string& owner) { return NameOf(ParseDType(name, owner)); });
    module.def("set_num_threads", simd::SetNumThreads, nb::arg("threads"),
               "Limits the threads of later calls; 0 restores the default.");
    module.def("get_num_threads", simd::NumThreads, "How many threads a call may use.");
}

} // namespace
} // namespace kukri::ops

NB_MODULE(_core, module) { kukri::ops::Bind(module); } // NOLINT(performance-unnecessary-value-param)
