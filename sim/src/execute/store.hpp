// The last step of every copy that may end in GM: atomic modes, and what becomes of unwritten bytes.
#pragma once

#include "runtime/core.hpp"

namespace kukri::sim {

class Storer {
public:
    /// For the instruction just issued. With `wholeBlocks`, it cannot help storing the padding of a last block.
    Storer(Core& core, const Operand& dst, bool wholeBlocks = false)
        : core_(core),
          dst_(dst),
          data_(core.Data(dst)),
          wholeBlocks_(wholeBlocks),
          plain_(!core.Current().atomic && !core.Tainted())
    {
    }

    /// Whether writing straight to the destination's data would do as well.
    bool Plain() const { return plain_; }

    /// `shadow` is read only if the instruction is tainted.
    void operator()(int64_t offset, const char* values, const uint8_t* shadow, int64_t bytes) const
    {
        plain_ ? void(std::memmove(data_ + offset, values, bytes)) : StoreWithCare(offset, values, shadow, bytes);
    }

    void operator()(int64_t offset, const Operand& src, int64_t srcOffset, int64_t bytes) const
    {
        (*this)(offset, core_.Data(src) + srcOffset, core_.Tainted() ? core_.Shadow(src) + srcOffset : nullptr, bytes);
    }

private:
    void StoreWithCare(int64_t offset, const char* values, const uint8_t* shadow, int64_t bytes) const;

    Core& core_;
    const Operand& dst_;
    char* data_;
    bool wholeBlocks_, plain_;
};

} // namespace kukri::sim
