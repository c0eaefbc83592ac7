// What turns the contents of a library into operators.
#pragma once

#include <algorithm>

#include "kukri/ops/library.hpp"
#include "kukri/ops/tuning.hpp"

namespace kukri::ops {

/// An OpDef of the library's package. It runs on the virtual NPU.
Operator AdaptVendorOperator(const LibraryContents& library, size_t definition);

/// For an operator whose own tiling function makes every choice.
std::unique_ptr<Choices> FixedChoices(const std::string& op, const Tiling& tiling);

/// Calls `start()`, which queues a kernel on the virtual NPU, and waits for it. Throws std::runtime_error.
void RunOnChip(const std::function<void()>& start);

inline bool IsEmpty(const std::vector<TensorDesc>& outputs)
{
    return std::all_of(outputs.begin(), outputs.end(), [](const TensorDesc& one) { return one.Elements() == 0; });
}

} // namespace kukri::ops
