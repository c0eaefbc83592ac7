#include "kukri/sim/interrupt.hpp"

#include <atomic>

namespace kukri::sim {
namespace {

enum class State { Outside, Listening, Requested };
std::atomic<State> state{State::Outside};

} // namespace

InterruptScope::InterruptScope() { state = State::Listening; }
InterruptScope::~InterruptScope() { state = State::Outside; }

bool InterruptScope::Active() { return state != State::Outside; }
bool InterruptScope::Requested() { return state == State::Requested; }

void InterruptScope::Request()
{
    State expected = State::Listening;
    state.compare_exchange_strong(expected, State::Requested);
}

} // namespace kukri::sim
