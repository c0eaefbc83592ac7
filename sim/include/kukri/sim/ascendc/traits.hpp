// Type traits, and the part of the standard library that device code has.
#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

#include "kukri/sim/ascendc/language.hpp"

namespace AscendC {

using ::int4b_t;

template <class T>
struct TensorTrait {
    using LiteType = T;
};

template <class T>
struct GetPrimType {
    using Type = T;
};
template <class T>
struct GetPrimType<TensorTrait<T>> {
    using Type = T;
};
template <class T>
using PrimT = typename GetPrimType<T>::Type;

template <class T, T kValue>
using IntegralConstant = std::integral_constant<T, kValue>;
using TrueType = std::true_type;
using FalseType = std::false_type;

template <class A, class B>
struct IsSameType : std::is_same<A, B> {
};

template <bool kCondition, class IfTrue, class IfFalse>
struct Conditional : std::conditional<kCondition, IfTrue, IfFalse> {
};

template <class T>
struct SizeOfBits : std::integral_constant<uint32_t, std::is_same_v<T, int4b_t> ? 4 : 8 * sizeof(T)> {
};

template <class T, class... Choices>
KUKRI_SIM_CALL constexpr bool SupportType()
{
    return (std::is_same_v<T, Choices> || ...);
}

namespace Std {

// NOLINTBEGIN(misc-unused-using-decls)
using std::add_const, std::add_const_t, std::add_cv, std::add_cv_t, std::add_lvalue_reference,
    std::add_lvalue_reference_t, std::add_pointer, std::add_pointer_t, std::add_rvalue_reference,
    std::add_rvalue_reference_t, std::add_volatile, std::add_volatile_t, std::bool_constant, std::conditional,
    std::conditional_t, std::decay, std::decay_t, std::declval, std::enable_if, std::enable_if_t, std::false_type,
    std::forward, std::forward_as_tuple, std::get, std::index_sequence, std::index_sequence_for, std::integer_sequence,
    std::integral_constant, std::is_array, std::is_array_v, std::is_base_of, std::is_base_of_v, std::is_const,
    std::is_const_v, std::is_convertible, std::is_convertible_v, std::is_floating_point, std::is_floating_point_v,
    std::is_integral, std::is_integral_v, std::is_pointer, std::is_pointer_v, std::is_reference, std::is_reference_v,
    std::is_same, std::is_same_v, std::is_void, std::is_void_v, std::make_index_sequence, std::make_integer_sequence,
    std::make_tuple, std::move, std::remove_const, std::remove_const_t, std::remove_cv, std::remove_cv_t,
    std::remove_pointer, std::remove_pointer_t, std::remove_reference, std::remove_reference_t, std::remove_volatile,
    std::remove_volatile_t, std::tie, std::true_type, std::tuple, std::tuple_element, std::tuple_size,
    std::tuple_size_v, std::void_t;
// NOLINTEND(misc-unused-using-decls)

template <class T>
using remove_cvref_t = std::remove_cv_t<std::remove_reference_t<T>>;

template <class T, class U = T>
KUKRI_SIM_CALL constexpr T min(T a, U b)
{
    static_assert(std::is_same_v<T, U>, "both arguments of Std::min must have one type");
    return b < a ? b : a;
}

template <class T, class U = T>
KUKRI_SIM_CALL constexpr T max(T a, U b)
{
    static_assert(std::is_same_v<T, U>, "both arguments of Std::max must have one type");
    return a < b ? b : a;
}

template <class T>
KUKRI_SIM_CALL constexpr T abs(T value)
{
    return value <= 0 ? T{} - value : value;
}

template <class T>
KUKRI_SIM_CALL T sqrt(T value)
{
    return static_cast<T>(__builtin_sqrtl(value));
}

} // namespace Std
} // namespace AscendC

namespace kukri::sim {

/// A scalar that goes with a tensor of T. The vendor's compiler deduces T from it too, so it refuses a float for half.
#ifdef KUKRI_DIALECT_CHECK
template <class T>
using Scalar = T;
#else
template <class T>
using Scalar = AscendC::PrimT<T>;
#endif

} // namespace kukri::sim
