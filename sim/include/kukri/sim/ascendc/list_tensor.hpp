// A list of tensors that arrives as one address.
#pragma once

#include "kukri/sim/ascendc/language.hpp"

namespace kukri::sim {
KUKRI_SIM_CALL void CheckListIndex(uint32_t index, uint32_t count);
}

namespace AscendC {

template <class T>
class TensorDesc {
public:
    KUKRI_SIM_CALL void SetShapeAddr(uint64_t* extents) { extents_ = extents; }
    KUKRI_SIM_CALL uint64_t GetDim() const { return rank_; }
    KUKRI_SIM_CALL uint64_t GetIndex() const { return index_; }
    KUKRI_SIM_CALL uint64_t GetShape(uint32_t axis) const { return extents_[axis]; }
    KUKRI_SIM_CALL __gm__ T* GetDataPtr() const { return data_; }

private:
    friend class ListTensorDesc;
    uint64_t* extents_ = nullptr;
    uint64_t rank_ = 0, index_ = 0;
    __gm__ T* data_ = nullptr;
};

/// The list is 64-bit words: the byte offset of the pointer table, a header and extents for each tensor, the table.
class ListTensorDesc {
public:
    KUKRI_SIM_CALL ListTensorDesc() {}
    KUKRI_SIM_CALL ListTensorDesc(__gm__ void* list) { Init(list); }

    KUKRI_SIM_CALL void Init(__gm__ void* list) { words_ = static_cast<__gm__ uint64_t*>(list); }
    KUKRI_SIM_CALL uint32_t GetSize() const { return static_cast<uint32_t>(words_[1] >> 32); }

    template <class T>
    KUKRI_SIM_CALL __gm__ T* GetDataPtr(uint32_t index) const
    {
        kukri::sim::CheckListIndex(index, GetSize());
        return reinterpret_cast<__gm__ T*>(words_[words_[0] / sizeof(uint64_t) + index]);
    }

    template <class T>
    KUKRI_SIM_CALL void GetDesc(TensorDesc<T>& desc, uint32_t index) const
    {
        desc.data_ = GetDataPtr<T>(index);
        desc.rank_ = static_cast<uint32_t>(words_[1]);
        desc.index_ = index;
        for (uint64_t i = 0; i < desc.rank_; ++i) desc.extents_[i] = words_[2 + index * (desc.rank_ + 1) + i];
    }

private:
    __gm__ uint64_t* words_ = nullptr;
};

} // namespace AscendC
