// Flags and barriers, for the calls that imply them.
#pragma once

#include "runtime/core.hpp"

namespace kukri::sim {

void SetFlag(Core& core, AscendC::HardEvent event, int32_t id);
void WaitFlag(Core& core, AscendC::HardEvent event, int32_t id);
void Barrier(Core& core, pipe_t pipe);
/// A set and its wait inside a library call, on an id that no kernel can use.
void HandOver(Core& core, pipe_t from, pipe_t to);

/// Issues the set of a signal between cores, or its wait, and passes what it carries.
Token IssueSet(Core& core, pipe_t pipe, int id, int mode = 0);
void IssueWait(Core& core, int id, const Token& token, pipe_t pipe = PIPE_S);
void CrossCoreSet(Core& core, int mode, pipe_t pipe, int id);
void CrossCoreWait(Core& core, int id, pipe_t pipe = PIPE_S);

std::optional<AscendC::HardEvent> FindEvent(pipe_t from, pipe_t to);
std::string NameOf(AscendC::HardEvent event);

} // namespace kukri::sim
