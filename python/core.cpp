// kukri._core: the registry for Python.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "function.hpp"
#include "kukri/ops/fused_tiling.hpp"
#include "kukri/ops/library.hpp"
#include "kukri/simd/threads.hpp"
#include "simulation.hpp"

namespace kukri::python {
namespace {

using namespace ops;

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

void BindDeclarations(nb::module_& module)
{
    nb::class_<InputSpec>(module, "InputSpec")
        .def_ro("name", &InputSpec::name)
        .def_ro("optional", &InputSpec::optional);
    nb::class_<AttributeSpec>(module, "AttributeSpec")
        .def_ro("name", &AttributeSpec::name)
        .def_ro("default", &AttributeSpec::byDefault)
        .def_ro("help", &AttributeSpec::help)
        .def_ro("words", &AttributeSpec::words)
        .def_ro("required", &AttributeSpec::required);
    nb::class_<Operator>(module, "Operator")
        .def_ro("name", &Operator::name)
        .def_ro("summary", &Operator::summary)
        .def_ro("inputs", &Operator::inputs, nb::rv_policy::copy)
        .def_ro("outputs", &Operator::outputs)
        .def_ro("attributes", &Operator::attributes, nb::rv_policy::copy)
        .def_ro("positional", &Operator::positional)
        .def_prop_ro("on_cpu", [](const Operator& op) { return !op.loaded || op.loaded->onCpu; })
        .def_prop_ro("input_types", InputTypes);
}

using Addresses = std::vector<uintptr_t>;

template <class T>
std::vector<T*> Pointers(const Addresses& addresses)
{
    std::vector<T*> pointers;
    for (const uintptr_t address : addresses) pointers.push_back(reinterpret_cast<T*>(address));
    return pointers;
}

std::pair<std::string, Dims> Described(const TensorDesc& tensor) { return {NameOf(tensor.type), tensor.shape}; }

/// For kukri/_card.py.
void BindCalls(nb::module_& module)
{
    nb::class_<Call>(module, "Call")
        .def_prop_ro("outputs",
                     [](const Call& call) {
                         std::vector<std::pair<std::string, Dims>> outputs;
                         for (const TensorDesc& output : call.Outputs()) outputs.push_back(Described(output));
                         return outputs;
                     })
        .def_prop_ro("workspace_bytes", [](const Call& call) { return call.GetTiling().workspaceBytes; })
        .def_prop_ro("checks_values", [](const Call& call) { return static_cast<bool>(call.Op().checkValues); })
        .def("copy_for",
             [](const Call& call, size_t input) {
                 return call.Copies(input) ? std::optional(Described(call.Staged(input))) : std::nullopt;
             })
        .def("check_values",
             [](const Call& call, const Addresses& inputs) {
                 call.Op().checkValues(call.GetProblem(), Pointers<const void>(inputs));
             })
        .def("enqueue", [](const Call& call, const Addresses& inputs, const Addresses& outputs, uintptr_t workspace,
                           uintptr_t stream) {
            call.Enqueue(Pointers<const void>(inputs), Pointers<void>(outputs), reinterpret_cast<void*>(workspace),
                         reinterpret_cast<Stream>(stream));
        });
}

void Bind(nb::module_& module)
{
    nb::set_leak_warnings(false); // PyTorch keeps its operators for good
    nb::register_exception_translator(Translate);
    ImportNumPy();
    BindDeclarations(module);
    BindCalls(module);
    BindProfiles(module);
    nb::class_<Function>(module, "Function")
        .def(nb::init<const Operator&, const std::vector<std::string>&, std::vector<size_t>, std::string>())
        .def("run", &Function::Run)
        .def("infer", &Function::Infer)
        .def("on_card", &Function::OnCard)
        .def("name", &Function::Name);

    module.attr("version") = Release();
    module.attr("most_fused_terms") = FusedTerms::kMost;
    module.def("operators", Operators, nb::rv_policy::reference);
    module.def(
        "open_library", [](const std::filesystem::path& path) -> auto& { return OpenLibrary(path).operators; },
        nb::rv_policy::reference);
    module.def("cache_root", CacheRoot);
    module.def("parse_dtype",
               [](const std::string& name, const std::string& owner) { return NameOf(ParseDType(name, owner)); });
    module.def("set_num_threads", simd::SetNumThreads, nb::arg("threads"),
               "Limits the threads of later calls; 0 restores the default, which follows torch.set_num_threads.");
    module.def("get_num_threads", simd::NumThreads, "How many threads a call may use.");
}

} // namespace
} // namespace kukri::python

NB_MODULE(_core, module) { kukri::python::Bind(module); } // NOLINT(performance-unnecessary-value-param)
