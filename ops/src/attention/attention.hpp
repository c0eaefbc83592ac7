// What the catalogue's attention operators share.
#pragma once

#include "backend/backend.hpp"
#include "common.hpp"
#include "kukri/ops/attention.hpp"

namespace kukri::ops {

/// Throws ValueError unless the lengths, starts and pages lie within the tensors.
void CheckAttentionLists(std::string_view op, const AttentionCall& call, const Problem& problem,
                         const std::vector<const void*>& inputs);

Workload AttentionWorkload(AttentionForm form, const DescribeAttention& describe);

std::vector<Operator> DefineAttentions();

} // namespace kukri::ops
