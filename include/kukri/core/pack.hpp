// A tuple that is plain data, and that device code may use.
#pragma once

#include "kukri/core/config.hpp"

namespace kukri::detail {

template <class... Items>
struct Pack {
    template <class Visitor>
    void Visit(Visitor& /*visitor*/)
    {
    }
};

template <class First, class... Rest>
struct Pack<First, Rest...> {
    First first;
    Pack<Rest...> rest;

    template <class Visitor>
    void Visit(Visitor& visitor)
    {
        first.Visit(visitor);
        rest.Visit(visitor);
    }
};

KUKRI_HOST_DEVICE constexpr Pack<> MakePack() { return {}; }

template <class First, class... Rest>
KUKRI_HOST_DEVICE constexpr Pack<First, Rest...> MakePack(const First& first, const Rest&... rest)
{
    return {first, MakePack(rest...)};
}

/// function(leading..., items...)
template <class Function, class... Items, class... Leading>
KUKRI_DEVICE void Unpack(const Function& function, const Pack<Items...>& items, Leading&... leading)
{
    if constexpr (sizeof...(Items) == 0) {
        function(leading...);
    } else {
        Unpack(function, items.rest, leading..., items.first);
    }
}

} // namespace kukri::detail
