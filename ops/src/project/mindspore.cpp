#include "kukri/ops/mindspore.hpp"

#include <algorithm>
#include <iostream>
#include <sstream>

#include "kukri/core/status.hpp"
#include "kukri/sim/printable.hpp"

namespace kukri::ops {
namespace {

constexpr std::string_view kMark = "kukri 1\n";

/// A call's settings come as text in its first tensor, since MindSpore's own attributes need its C++ ABI.
struct Preamble {
    explicit Preamble(const AotTensors& tensors)
    {
        if (tensors.count < 1 || tensors.ranks[0] != 1 || std::string_view(tensors.dtypes[0]) != "uint8") return;
        const std::string_view text(static_cast<const char*>(tensors.data[0]), tensors.shapes[0][0]);
        if (text.substr(0, kMark.size()) != kMark) return;
        given = true;
        std::istringstream lines{std::string(text.substr(kMark.size()))};
        for (std::string* line : {&op, &target, &chip, &present}) std::getline(lines, *line);
        for (std::string line; std::getline(lines, line);) attributes.push_back(line);
    }

    bool given = false;
    std::string op, target, chip;
    std::string present; ///< 1 or 0 for each input
    std::vector<std::string> attributes;
};

kukri_tensor TensorAt(const AotTensors& tensors, int index)
{
    if (index >= tensors.count) throw TypeError("the call has too few tensors");
    kukri_tensor tensor{tensors.data[index], tensors.dtypes[index], tensors.ranks[index], {}, {}};
    if (tensor.rank > KUKRI_MAX_RANK) throw ValueError(Concat("a tensor has over ", KUKRI_MAX_RANK, " dimensions"));
    for (int64_t axis = tensor.rank, stride = 1; axis-- > 0; stride *= tensor.shape[axis]) {
        tensor.shape[axis] = tensors.shapes[index][axis];
        tensor.strides[axis] = stride;
    }
    return tensor;
}

void Run(const char* name, const AotTensors& tensors)
{
    Preamble settings(tensors);
    const Operator& op = FindOperator(name != nullptr ? name : settings.op);
    if (!settings.given) settings.present.assign(std::max(tensors.count - static_cast<int>(op.outputs.size()), 0), '1');
    int next = settings.given ? 1 : 0;
    std::vector<kukri_tensor> inputs, outputs;
    for (const char flag : settings.present) inputs.push_back(flag == '1' ? TensorAt(tensors, next++) : kukri_tensor{});
    while (next < tensors.count) outputs.push_back(TensorAt(tensors, next++));
    std::vector<const char*> attributes(settings.attributes.size());
    std::transform(settings.attributes.begin(), settings.attributes.end(), attributes.begin(),
                   [](const std::string& line) { return line.c_str(); });
    const kukri_call call{op.name.c_str(),
                          settings.target.empty() ? nullptr : settings.target.c_str(),
                          settings.chip.c_str(),
                          inputs.data(),
                          static_cast<int64_t>(inputs.size()),
                          attributes.data(),
                          static_cast<int64_t>(attributes.size())};
    if (kukri_run(&call, outputs.data(), static_cast<int64_t>(outputs.size())) != 0)
        throw std::runtime_error(kukri_last_error());
}

} // namespace

int RunAot(const LibraryContents* library, const char* op, const AotTensors& tensors)
{
    try {
        if (library != nullptr) RegisterOperators(LibraryOf(*library).operators);
        Run(op, tensors);
        return 0;
    } catch (const std::exception& error) {
        std::cerr << "kukri: error: " << sim::Printable(error.what()) << '\n';
        return 1;
    }
}

} // namespace kukri::ops

// Any operator of the catalogue, which the settings name.
KUKRI_AOT_ENTRY(kukri, nullptr, nullptr)
