// Sorting, in descending order. A record is 8 bytes: a score and an index.
#pragma once

#include "kukri/sim/ascendc/tensor.hpp"

namespace AscendC {

struct MrgSort4Info {
    KUKRI_SIM_CALL MrgSort4Info() {}
    KUKRI_SIM_CALL MrgSort4Info(const uint16_t lengths[4], bool suspend, uint16_t valid, uint16_t repeats)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
          ifExhaustedSuspension(suspend),
          validBit(valid),
          repeatTimes(static_cast<uint8_t>(repeats))
    {
    }

    uint16_t elementLengths[4] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0;
    uint8_t repeatTimes = 1;
};

template <class T>
struct MrgSortSrcList {
    KUKRI_SIM_CALL MrgSortSrcList() {}
    KUKRI_SIM_CALL MrgSortSrcList(const LocalTensor<T>& a, const LocalTensor<T>& b, const LocalTensor<T>& c,
                                  const LocalTensor<T>& d)
        : src1(a), src2(b), src3(c), src4(d)
    {
    }

    LocalTensor<T> src1, src2, src3, src4;
};

} // namespace AscendC

namespace kukri::sim::vec {
/// With `whole`, all the repeats form one run.
KUKRI_SIM_CALL void Sort(const Operand& dst, const Operand& scores, const Operand& indices, int32_t repeats,
                         bool whole);
KUKRI_SIM_CALL void Merge(const Operand& dst, const Operand queues[4], const AscendC::MrgSort4Info& info,
                          uint32_t taken[4]);
KUKRI_SIM_CALL void SplitRecords(const Operand& scores, const Operand& indices, const Operand& records,
                                 int32_t repeats);
} // namespace kukri::sim::vec

namespace AscendC {

template <class T>
KUKRI_SIM_CALL void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& scores,
                           const LocalTensor<uint32_t>& indices, int32_t repeats)
{
    kukri::sim::vec::Sort(dst, scores, indices, repeats, false);
}

template <class T, bool isExhaustedSuspension = false>
KUKRI_SIM_CALL void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const uint16_t lengths[4],
                            uint32_t taken[4], uint16_t validBit, int32_t repeats)
{
    const kukri::sim::Operand queues[] = {src.src1, src.src2, src.src3, src.src4};
    kukri::sim::vec::Merge(dst, queues, {lengths, isExhaustedSuspension, validBit, static_cast<uint16_t>(repeats)},
                           taken);
}

template <class T>
KUKRI_SIM_CALL void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& info)
{
    const kukri::sim::Operand queues[] = {src.src1, src.src2, src.src3, src.src4};
    kukri::sim::vec::Merge(dst, queues, info, nullptr);
}

KUKRI_SIM_CALL void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth);

/// This chip sorts scores as they are.
template <class T>
KUKRI_SIM_CALL void Concat(LocalTensor<T>& joined, const LocalTensor<T>& src, const LocalTensor<T>& /*tmp*/,
                           int32_t /*repeats*/)
{
    joined = src;
}

template <class T, bool isFullSort>
KUKRI_SIM_CALL void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
                         const LocalTensor<T>& /*tmp*/, int32_t repeats)
{
    kukri::sim::vec::Sort(dst, scores, indices, repeats, isFullSort);
}

template <class T>
KUKRI_SIM_CALL void Extract(const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
                            const LocalTensor<T>& records, int32_t repeats)
{
    kukri::sim::vec::SplitRecords(scores, indices, records, repeats);
}

template <class T>
KUKRI_SIM_CALL constexpr uint32_t GetSortLen(uint32_t records)
{
    return records * (8 / sizeof(T));
}

template <class T>
KUKRI_SIM_CALL constexpr uint32_t GetSortOffset(uint32_t records)
{
    return GetSortLen<T>(records);
}

} // namespace AscendC
