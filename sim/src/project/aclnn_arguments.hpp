// What the handles of aclnn stand for.
#pragma once

#include "aclnn/acl_meta.h"
#include "kukri/sim/project/tensors.hpp"

struct aclTensor {
    gert::Tensor tensor;
    std::vector<int64_t> strides; ///< empty if it is dense
};

struct aclTensorList {
    std::vector<const aclTensor*> tensors;
};

struct aclScalar {
    ge::DataType type;
    uint64_t words[2];
};

struct aclIntArray {
    std::vector<int64_t> values;
};

struct aclFloatArray {
    std::vector<float> values;
};

struct aclBoolArray {
    std::vector<uint8_t> values;
};
