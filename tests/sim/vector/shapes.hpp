// Random masks, repeats and strides, in each of the ways that a call can give them.
#pragma once

#include "sim/bench.hpp"

namespace kukri::test {

/// Operands lie this many bytes apart, which no shape exceeds.
constexpr int64_t kRegion = 12 * 1024;

template <class T>
auto Region(Model& model, int index)
{
    return model.Local<T>(TPosition::VECCALC, index * kRegion);
}

class Shape {
public:
    enum Form { kCount, kLength, kBits, kCounter };

    /// `sizes` are the element sizes of the destination and the sources.
    Shape(Model& model, std::array<int64_t, 3> sizes, int64_t firstForm = kCount, int64_t lastForm = kCounter)
        : form(static_cast<Form>(model.Pick(firstForm, lastForm))),
          lanes(256 / *std::max_element(sizes.begin(), sizes.end())),
          sizes_(sizes)
    {
        const bool counts = form == kCount || form == kCounter;
        count = model.Pick(0, counts ? 5 * lanes : lanes);
        repeats = counts ? Up(count, lanes) / lanes : model.Pick(0, 5);
        for (uint64_t& word : bits)
            word = model.Pick(0, 1) == 0
                       ? model.random()
                       : model.random() & model.random() & model.random(); // NOLINT(misc-redundant-expression)
        if (form == kCounter) bits[0] = count;
        for (int i = 0; i < 3; ++i) {
            block[i] = form == kCount ? 1 : model.Pick(i == 0 ? 1 : 0, 3);
            repeat[i] = form == kCount ? lanes * sizes[i] / 32
                                       : (model.Pick(0, 2) == 0 ? lanes * sizes[i] / 32 : model.Pick(0, 30));
        }
    }

    bool Active(int64_t r, int64_t lane) const
    {
        return form == kBits ? (bits[lane / 64] >> lane % 64 & 1) != 0
                             : (form == kLength ? lane : r * lanes + lane) < count;
    }

    /// The element index of a lane in an operand.
    int64_t At(int operand, int64_t r, int64_t lane) const
    {
        const int64_t perBlock = 32 / sizes_[operand];
        return (r * repeat[operand] + lane / perBlock * block[operand]) * perBlock + lane % perBlock;
    }

    void ForEach(const std::function<void(int64_t r, int64_t lane)>& visit) const
    {
        for (int64_t i = 0; i < repeats * lanes; ++i) {
            if (Active(i / lanes, i % lanes)) visit(i / lanes, i % lanes);
        }
    }

    /// Calls `call(mask)` with either kind of mask argument.
    template <class Call>
    void WithMask(const Call& call) const
    {
        if (form == kCounter) AscendC::SetMaskCount();
        form == kLength ? call(static_cast<uint64_t>(count)) : call(bits);
    }

    /// Calls `call(count)`, or `call(mask, repeats, strides...)`.
    template <class Call, class... Strides>
    void Issue(const Call& call, const Strides&... strides) const
    {
        form == kCount ? call(static_cast<int32_t>(count))
                       : WithMask([&](auto mask) { call(mask, repeats, strides...); });
    }

    AscendC::UnaryRepeatParams Unary() const { return {block[0], block[1], repeat[0], repeat[1]}; }
    AscendC::BinaryRepeatParams Binary() const
    {
        return {block[0], block[1], block[2], repeat[0], repeat[1], repeat[2]};
    }

    Form form;
    int64_t lanes, count;
    uint8_t repeats;
    uint64_t bits[2];
    std::array<uint8_t, 3> block, repeat;

private:
    std::array<int64_t, 3> sizes_;
};

} // namespace kukri::test
