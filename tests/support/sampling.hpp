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

/// $KUKRI_FUZZ_SEED makes it another.
inline unsigned Seed()
{
    const char* seed = std::getenv("KUKRI_FUZZ_SEED");
    return seed != nullptr ? std::stoul(seed) : 1;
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
