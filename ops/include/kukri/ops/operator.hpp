// What an operator declares. The command line, the benchmark and Python know operators through this alone.
#pragma once

#include <cstring>
#include <functional>
#include <map>
#include <optional>
#include <variant>

#include "kukri/gemm/tiling/work.hpp"
#include "kukri/ops/tensor.hpp"

namespace kukri::sim {
struct Chip;
}

namespace kukri::ops {

class Choices;
struct Problem;

/// The strides that a kernel takes. Any other input is copied first.
enum class Storage : uint8_t {
    Dense,
    Matrix,   ///< whatever `AsMatrix` recognises
    Rows,     ///< of those, the row-major ones
    Matrices, ///< such a matrix in the last two dimensions, at any distances from the others
    Stack,    ///< of those, the ones that lie one after another
    Any,
};

/// Turns an input of one type into the form that the kernel reads.
struct Conversion {
    DType from;
    TensorDesc (*describe)(const TensorDesc& given);
    /// Both are dense.
    void (*convert)(const TensorRef& staged, const TensorRef& given);
};

struct InputSpec {
    std::string name;
    Storage storage = Storage::Dense;
    bool optional = false;
    bool widened = false; ///< the kernel reads it in its accumulator type
    std::optional<Conversion> conversion{};
    /// If set, changes `storage` or `widened` to suit a call.
    void (*adapt)(const Problem& problem, InputSpec& spec) = nullptr;
    bool readOnHost = false; ///< its values decide shapes or tiling, so the `Problem` must have them
};

using Attribute = std::variant<bool, int64_t, double, std::string, Dims>;
using Attributes = std::map<std::string, Attribute, std::less<>>;

struct AttributeSpec {
    std::string name;
    Attribute byDefault; ///< also fixes the type
    std::string help;
    std::vector<std::string> words{}; ///< strings that it takes besides its type
    bool required = false;
};

/// One supported combination of types. An absent optional input matches any.
struct Signature {
    std::vector<DType> inputs, outputs;
};

/// A call without its data. Absent optional inputs are empty, and every attribute is present.
struct Problem {
    std::vector<std::optional<TensorDesc>> inputs;
    Attributes attributes;
    std::vector<const void*> values{}; ///< of the inputs, as far as the caller has them yet

    template <class T>
    const T& Get(std::string_view attribute) const
    {
        const auto found = attributes.find(attribute);
        if (const T* value = found == attributes.end() ? nullptr : std::get_if<T>(&found->second)) return *value;
        throw std::logic_error("the operator reads '" + std::string(attribute) +
                               "', but declares no attribute of that name and type");
    }
};

struct Platform {
    int arch;               ///< the chip's __NPU_ARCH__, or 0 for the CPU
    int cores, vectorCores; ///< on the CPU, both are its threads
    ChipRates rates{};
    const sim::Chip* chip = nullptr; ///< on the virtual NPU
    const sim::Chip* card = nullptr; ///< on the target npu: the chip that it is, or else the nearest
};

/// What the host decides and the kernel receives.
struct Tiling {
    std::vector<std::byte> data;
    uint64_t key = 0; ///< selects one instantiation of the kernel
    int cores = 0;
    size_t workspaceBytes = 0;

    template <class T>
    void SetData(const T& value)
    {
        static_assert(std::is_trivially_copyable_v<T>);
        data.resize(sizeof value);
        std::memcpy(data.data(), &value, sizeof value);
    }
};

/// A call as its kernel gets it. Pointers are the target's own; those of absent or empty tensors may be null.
struct Launch {
    const Problem& problem;
    const std::vector<TensorDesc>& results;
    const Platform& platform;
    const Tiling& tiling;
    const std::vector<const void*>& inputs;
    const std::vector<void*>& outputs;
    void* workspace;
};

/// How the CPU's kernel can keep an input, such as weights, in its own order from call to call.
struct Packing {
    size_t input;
    /// Names that order, given the input's type and shape. It is empty if this call cannot use one.
    std::function<std::string(const Problem& problem)> form;
    std::function<std::shared_ptr<const void>(const Problem& problem, const void* data)> pack;
};

using Sizes = std::map<std::string, int64_t, std::less<>>;

/// An output element by a plain fp64 loop, and how far from it a correct kernel may be.
struct Expected {
    double value, tolerance;
};

/// How to test and benchmark an operator.
struct Workload {
    std::vector<std::string> sizes;    ///< the numbers that define a case, in the order of `--shape`
    std::vector<std::string> switches; ///< further columns of a shapes file; 0 or 1, and 0 when absent
    std::function<Problem(const Sizes& sizes, DType type)> problem;
    /// Empty for an operator that memory limits, which is measured in bytes.
    std::function<double(const Sizes& sizes)> operations;
    /// Element `index` of the first output.
    std::function<Expected(const Problem& problem, const std::vector<const void*>& inputs, DType output, int64_t index)>
        reference;
    /// Makes random inputs valid, where they may not be.
    std::function<void(const std::vector<TensorRef>& inputs)> prepare{};
    /// The case when none is given, if not 1024 for each size.
    std::string usual{};
    /// What `kukri test` runs, if not just that. Each is as for `--shape`.
    std::vector<std::string> cases{};
};

struct Operator {
    std::string name, summary;
    std::vector<InputSpec> inputs;
    std::vector<std::string> outputs;
    std::vector<AttributeSpec> attributes;
    std::vector<Signature> types;
    /// Types and shapes of the outputs, for inputs whose types are supported. Later outputs may be left off. Throws
    /// ValueError.
    std::function<std::vector<TensorDesc>(const Problem& problem)> infer;
    /// The inputs are described as the kernel will see them.
    std::function<Tiling(const Problem& problem, const std::vector<TensorDesc>& outputs, const Platform& platform)>
        tile;
    Workload workload;
    /// If set, judges the inputs' values before a run. Throws ValueError.
    std::function<void(const Problem& problem, const std::vector<const void*>& inputs)> checkValues{};
    /// The kernel, where several operators share one.
    std::string kernel{};
    /// The inputs and attributes that Python takes by position, if not just the inputs.
    std::vector<std::string> positional{};
    /// What a tuner may vary, if more than the number of cores. It takes what `tile` takes.
    std::function<std::unique_ptr<Choices>(const Problem& problem, const std::vector<TensorDesc>& outputs,
                                           const Platform& platform)>
        choices{};
    /// In place of `tile` and a kernel, for an operator that only prepares data.
    std::function<void(const Problem& problem, const std::vector<const void*>& inputs,
                       const std::vector<void*>& outputs)>
        onHost{};
    /// For a project's kernel: which TILING_KEY_IS takes a call, if not the tiling's own key.
    std::function<uint64_t(const Problem& problem)> key{};
    std::optional<Packing> packing{};

    /// The loader fills this in.
    struct Loaded {
        std::function<void(const Launch& launch)> launch;
        bool onCpu = false, onChip = false;
        size_t systemWorkspace = 0; ///< on a chip, before the tiling's
        int arch = 0;               ///< of that chip
    };
    std::optional<Loaded> loaded{};

    /// Whether the catalogue has these types for chips of `arch`. If it is empty, all but the 910 have them all.
    std::function<bool(const Signature& types, int arch)> runsOn{};
};

/// The same for any operator. `arch` is 0 for the CPU.
bool RunsOn(const Operator& op, const Signature& types, int arch);

/// The catalogue.
const std::vector<Operator>& Operators();
/// Those, and then the operators that have been registered.
std::vector<const Operator*> AllOperators();
/// Makes operators known by name. They must live on. If another has one of the names, it throws ValueError and adds
/// none.
void RegisterOperators(const std::vector<Operator>& operators);
/// Throws ValueError.
const Operator& FindOperator(std::string_view name);

/// Adds "name=value" to `attributes`. Lists have commas. Throws TypeError.
void ParseAttribute(const Operator& op, std::string_view assignment, Attributes& attributes);

/// A tensor as a matrix: its last dimension is the columns, and all others together the rows.
struct MatrixView {
    int64_t rows, cols, pitch;
    bool columnMajor;

    MatrixView Transposed() const { return {cols, rows, pitch, !columnMajor}; }
};

/// Empty unless the tensor is row-major or column-major with some leading dimension.
std::optional<MatrixView> AsMatrix(const TensorDesc& tensor);
/// The same for its last two dimensions alone.
std::optional<MatrixView> LastMatrix(const TensorDesc& tensor);

} // namespace kukri::ops
