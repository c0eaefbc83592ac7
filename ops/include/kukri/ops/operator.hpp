// What an operator declares. The command line, the benchmark and Python know operators through this alone.
#pragma once

#include <cstring>
#include <functional>
#include <map>
#include <optional>
#include <variant>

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
};

using Attribute = std::variant<bool, int64_t, double, std::string, Dims>;
using Attributes = std::map<std::string, Attribute, std::less<>>;

struct AttributeSpec {
    std::string name;
    Attribute byDefault; ///< also fixes the type
    std::string help;
    std::vector<std::string> words{}; ///< strings that it takes besides its type
};

/// One supported combination of types. An absent optional input matches any.
struct Signature {
    std::vector<DType> inputs, outputs;
};

/// A call without its data. Absent optional inputs are empty, and every attribute is present.
struct Problem {
    std::vector<std::optional<TensorDesc>> inputs;
    Attributes attributes;

    template <class T>
    const T& Get(std::string_view attribute) const
    {
        return std::get<T>(attributes.find(attribute)->second);
    }
};

struct Platform {
    int arch; ///< the chip's __NPU_ARCH__, or 0 for the CPU
    int cores;
    const sim::Chip* chip = nullptr;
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

using Sizes = std::map<std::string, int64_t, std::less<>>;

/// An output element by a plain fp64 loop, and how far from it a correct kernel may be.
struct Expected {
    double value, tolerance;
};

/// How to benchmark an operator.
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
};

const std::vector<Operator>& Operators();
/// Throws ValueError.
const Operator& FindOperator(std::string_view name);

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
