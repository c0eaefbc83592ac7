// How seeded tests spread their cases.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>

#include "kukri/simd/isa.hpp"

namespace kukri::test {

/// $KUKRI_FUZZ_ROUNDS makes a run longer.
inline int Rounds(int usual)
{
    const char* rounds = std::getenv("KUKRI_FUZZ_ROUNDS");
    return rounds != nullptr ? std::stoi(rounds) : usual;
}

template <class Body>
void ForEachIsa(const Body& body)
{
    const std::string usual = simd::ActiveIsa();
    for (const std::string& isa : simd::AvailableIsas()) {
        SCOPED_TRACE(isa);
        simd::SetIsa(isa);
        body();
    }
    simd::SetIsa(usual);
}

} // namespace kukri::test
