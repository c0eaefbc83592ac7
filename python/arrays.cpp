#include "arrays.hpp"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/arrayobject.h>

#include <algorithm>

namespace kukri::python {
namespace {

using simd::DType;
using Code = nb::dlpack::dtype_code;

struct Element {
    DType type;
    int number; ///< NumPy's
    Code code;
};

// In the order of DType.
constexpr Element kElements[] = {{DType::Float32, NPY_FLOAT32, Code::Float},  {DType::Float16, NPY_HALF, Code::Float},
                                 {DType::BFloat16, NPY_NOTYPE, Code::Bfloat}, {DType::Int8, NPY_INT8, Code::Int},
                                 {DType::Int32, NPY_INT32, Code::Int},        {DType::UInt8, NPY_UINT8, Code::UInt},
                                 {DType::Bool, NPY_BOOL, Code::Bool},         {DType::Int64, NPY_INT64, Code::Int}};

nb::object Helper(const char* name) { return nb::module_::import_("kukri._arrays").attr(name); }

/// The start of DLPack's table of functions, in its major version 1.
struct ExchangeApi {
    uint32_t major, minor;
    const void *earlier, *allocate, *toManaged, *fromManaged;
    int (*view)(void* tensor, nb::dlpack::dltensor* out); ///< may be null
};

/// What is needed of torch, by Python's API alone, so that any build of it serves. It is never freed.
struct Torch {
    /// Null until the program has imported torch.
    static const Torch* Get()
    {
        static const Torch* torch = nullptr;
        if (torch == nullptr && PyDict_GetItemString(PyImport_GetModuleDict(), "torch") != nullptr) torch = new Torch;
        return torch;
    }

    Torch()
    {
        for (const Element& element : kElements) dtypes.append(module.attr(NameOf(element.type)));
        const nb::object table = nb::getattr(tensor, "__dlpack_c_exchange_api__", nb::none());
        if (PyCapsule_IsValid(table.ptr(), "dlpack_exchange_api") == 0) return;
        const auto* api = static_cast<const ExchangeApi*>(PyCapsule_GetPointer(table.ptr(), "dlpack_exchange_api"));
        if (api->major == 1) view = api->view;
    }

    const nb::object module = nb::module_::import_("torch");
    const nb::object tensor = module.attr("Tensor"), parameter = module.attr("nn").attr("Parameter");
    const nb::object toCapsule = module.attr("to_dlpack"), gradEnabled = module.attr("is_grad_enabled");
    const nb::object empty = module.attr("empty"), cpu = module.attr("device")("cpu");
    const nb::object isNegated = tensor.attr("is_neg"), dataPointer = tensor.attr("data_ptr");
    const nb::object storageOffset = tensor.attr("storage_offset");
    const nb::object watching = Helper("torch_watcher")();
    const nb::object requiresGrad = nb::steal(PyUnicode_InternFromString("requires_grad"));
    const nb::tuple keywords =
        nb::make_tuple(nb::steal(PyUnicode_InternFromString("dtype")), nb::steal(PyUnicode_InternFromString("device")));
    nb::list dtypes;
    decltype(ExchangeApi::view) view = nullptr; ///< several times quicker than a capsule, where torch has it
};

bool IsTrue(nb::handle value) { return value.ptr() == Py_True; }

bool ReadNumPy(nb::handle value, Array& array)
{
    if (!PyArray_CheckExact(value.ptr())) return false;
    auto* given = reinterpret_cast<PyArrayObject*>(value.ptr());
    if (!PyArray_ISALIGNED(given) || !PyArray_ISNOTSWAPPED(given)) return false;
    const bool brain = std::string_view(PyArray_DESCR(given)->typeobj->tp_name) == "ml_dtypes.bfloat16";
    for (const Element& element : kElements) {
        if (element.number != (brain ? NPY_NOTYPE : PyArray_TYPE(given))) continue;
        array = {
            nb::borrow(value),   element.type,           PyArray_DATA(given), static_cast<size_t>(PyArray_NDIM(given)),
            PyArray_DIMS(given), PyArray_STRIDES(given), SizeOf(element.type)};
        return true;
    }
    return false;
}

bool ReadTorch(const Torch& torch, nb::handle value, Array& array)
{
    nb::dlpack::dltensor view;
    // A capsule starts with such a view, and owns it.
    const nb::object owner =
        torch.view != nullptr ? nb::borrow(value) : nb::steal(PyObject_CallOneArg(torch.toCapsule.ptr(), value.ptr()));
    // Sparse, nested and batched tensors have nothing to export.
    if (torch.view != nullptr ? torch.view(value.ptr(), &view) != 0 : !owner.is_valid()) {
        PyErr_Clear();
        return false;
    }
    if (torch.view == nullptr) view = *static_cast<nb::dlpack::dltensor*>(nb::cast<nb::capsule>(owner).data());
    if (view.device.device_type != nb::device::cpu::value || (view.strides == nullptr && view.ndim > 0)) return false;
    for (const Element& element : kElements) {
        if (view.dtype !=
            nb::dlpack::dtype{static_cast<uint8_t>(element.code), static_cast<uint8_t>(8 * SizeOf(element.type)), 1})
            continue;
        array = {owner,
                 element.type,
                 static_cast<const char*>(view.data) + view.byte_offset,
                 static_cast<size_t>(view.ndim),
                 view.shape,
                 view.strides};
        if (std::count(view.shape, view.shape + view.ndim, 0) > 0) return true;
        // A view of a storage that was freed, as FSDP does, lies at its offset from null.
        const auto address = reinterpret_cast<int64_t>(array.data), bytes = SizeOf(element.type);
        return address % bytes == 0 && address / bytes > nb::cast<int64_t>(torch.storageOffset(value));
    }
    return false;
}

nb::object Checked(PyObject* made)
{
    if (made == nullptr) throw nb::python_error();
    return nb::steal(made);
}

} // namespace

ops::TensorDesc Array::Describe() const
{
    ops::TensorDesc desc{type, {shape, shape + rank}, {strides, strides + rank}};
    for (int64_t& stride : desc.strides) stride /= strideUnit;
    return desc;
}

void ImportNumPy()
{
    if (_import_array() < 0) throw nb::python_error();
}

Import Read(nb::handle value, nb::handle name, bool dispatched, Array& array)
{
    if (ReadNumPy(value, array)) return Import::NumPy;
    const Torch* torch = Torch::Get();
    if (torch == nullptr || !nb::isinstance(value, torch->tensor)) {
        if (IsTrue(Helper("is_on_card")(value))) return Import::Card;
        if (ReadNumPy(Helper("plain_numpy")(value, name), array)) return Import::NumPy;
    } else {
        if (!dispatched) {
            if (!value.type().is(torch->tensor) && !value.type().is(torch->parameter)) return Import::Dispatch;
            if (IsTrue(nb::getattr(value, torch->requiresGrad)) && IsTrue(torch->gradEnabled()))
                return Import::Dispatch;
            if (IsTrue(torch->isNegated(value))) return Import::Dispatch;
        }
        if (ReadTorch(*torch, value, array)) return Import::Torch;
        if (IsTrue(Helper("is_on_card")(value))) return Import::Card;
        const nb::object plain = Helper("plain_torch")(value, name);
        if (ReadTorch(*torch, plain, array)) return Import::Torch;
        if (!dispatched) return Import::Dispatch;
    }
    throw ops::ValueError(std::string(nb::str(name).c_str()) + " is an array whose memory cannot be read");
}

bool TorchIsWatching() { return IsTrue(Torch::Get()->watching()); }

std::pair<nb::object, void*> Allocate(const ops::TensorDesc& desc, bool torch)
{
    const auto index = static_cast<size_t>(desc.type);
    const auto rank = static_cast<int>(desc.shape.size());
    if (!torch) {
        auto* dtype = desc.type == DType::BFloat16
                          ? reinterpret_cast<PyArray_Descr*>(Helper("bfloat16")().release().ptr())
                          : PyArray_DescrFromType(kElements[index].number);
        nb::object made = Checked(PyArray_Empty(rank, desc.shape.data(), dtype, 0));
        void* data = PyArray_DATA(reinterpret_cast<PyArrayObject*>(made.ptr()));
        return {std::move(made), data};
    }
    const Torch& api = *Torch::Get();
    const nb::object shape = Checked(PyTuple_New(rank));
    for (int dim = 0; dim < rank; ++dim) PyTuple_SET_ITEM(shape.ptr(), dim, nb::int_(desc.shape[dim]).release().ptr());
    PyObject* const arguments[] = {shape.ptr(), PyList_GET_ITEM(api.dtypes.ptr(), index), api.cpu.ptr()};
    nb::object made = Checked(PyObject_Vectorcall(api.empty.ptr(), arguments, 1, api.keywords.ptr()));
    void* data = made.type().is(api.tensor) ? PyLong_AsVoidPtr(api.dataPointer(made).ptr()) : nullptr;
    if (data == nullptr && desc.Elements() > 0) throw ops::ValueError("torch.empty gave a tensor with no memory");
    ops::AdviseHugePages(data, desc.Bytes());
    return {std::move(made), data};
}

} // namespace kukri::python
