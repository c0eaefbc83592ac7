// Named template options, given in any order. An option is a type with a member `Key`.
#pragma once

#include <type_traits>

#include "kukri/core/types.hpp"

namespace kukri {

// The words of compile errors.
// clang-format off
template <class... Parts> struct Given;
template <class... Parts> struct Try;
template <int64_t kBytes> struct BytesNeeded;
template <int64_t kBytes> struct BytesAvailable;
// clang-format on

} // namespace kukri

namespace kukri::detail {

/// Always false, but only once instantiated. Compilers print its arguments, which is how an error shows numbers.
template <class... Facts>
inline constexpr bool kRefused = false;

struct NoError {
    static void Report() {}
};

/// Naming this raises `Error` unless `kHolds`. An error is a class template whose `Report` has a static_assert:
/// in a function, unlike in a class, a failure does not make the compiler reject everything that follows.
template <bool kHolds, class Error>
using Require = std::integral_constant<void (*)(), &std::conditional_t<kHolds, NoError, Error>::Report>;

template <class Option, class = void>
struct KeyOf {
    using Type = void;
};
template <class Option>
struct KeyOf<Option, std::void_t<typename Option::Key>> {
    using Type = typename Option::Key;
};

template <class Default, class... Options>
struct Picker {
    using Type = Default;
};
template <class Default, class First, class... Rest>
struct Picker<Default, First, Rest...> {
    using Type = std::conditional_t<std::is_same_v<typename KeyOf<First>::Type, typename Default::Key>, First,
                                    typename Picker<Default, Rest...>::Type>;
};

/// The option that has the key of `Default`, or else `Default`.
template <class Default, class... Options>
using Pick = typename Picker<Default, Options...>::Type;

template <class... Keys>
struct KeySet {
    template <class Key, class... Options>
    static constexpr int kUses = (0 + ... + int{std::is_same_v<typename KeyOf<Options>::Type, Key>});

    template <class... Options>
    static constexpr bool kKnows = (kIsOneOf<typename KeyOf<Options>::Type, Keys...> && ...);

    template <class... Options>
    static constexpr bool kOnceEach = ((kUses<Keys, Options...> <= 1) && ...);
};

} // namespace kukri::detail
