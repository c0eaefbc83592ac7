// How the sources of a project make their operators and tests known to the library that they are built into.
#pragma once

#include "kukri/ops/operator.hpp"

namespace kukri::ops {

struct Registrations {
    struct Definition {
        const Operator& (*get)();
        const char *type, *file;
        int line;
    };

    std::vector<Definition> definitions;
    std::map<std::string, void (*)(Workload& test)> tests;
};

/// Each library has its own.
[[gnu::visibility("hidden")]] inline Registrations& ThisLibrary()
{
    static Registrations registrations;
    return registrations;
}

/// It never moves, so its functions may capture `this`.
template <class Type>
const Operator& InstanceOf()
{
    static const Type instance;
    return instance;
}

} // namespace kukri::ops

// NOLINTBEGIN(bugprone-macro-parentheses)
/// `Type` derives from Operator, and fills it in as it is constructed.
#ifdef KUKRI_EXPORTED // its OpDef registers it
#define KUKRI_REGISTER(Type) \
    extern "C" const ::kukri::ops::Operator* KukriExported##Type() { return &::kukri::ops::InstanceOf<Type>(); }
#else
#define KUKRI_REGISTER(Type)                                                                                          \
    [[maybe_unused]] static const auto& kukriRegistered##Type = ::kukri::ops::ThisLibrary().definitions.emplace_back( \
        ::kukri::ops::Registrations::Definition{::kukri::ops::InstanceOf<Type>, #Type, __FILE__, __LINE__})
#endif

/// Begins a function that fills in `test`, the Workload of the operator `name`.
#define KUKRI_TEST(name, test)                                                                         \
    static void KukriTest_##name(::kukri::ops::Workload& test);                                        \
    [[maybe_unused]] static const auto kukriTested_##name = ::kukri::ops::ThisLibrary().tests[#name] = \
        KukriTest_##name;                                                                              \
    static void KukriTest_##name(::kukri::ops::Workload& test)
// NOLINTEND(bugprone-macro-parentheses)
