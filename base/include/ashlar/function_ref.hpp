#pragma once

#include <type_traits>
#include <utility>

namespace ashlar {

template <class Signature>
class FunctionRef;

/// A callable passed down the stack. Unlike std::function it never allocates, and it owns nothing.
template <class Return, class... Arguments>
class FunctionRef<Return(Arguments...)> {
public:
    template <class Callable, class = std::enable_if_t<std::is_invocable_v<const Callable&, Arguments...>>>
    FunctionRef(const Callable& callable)
        : callable_(&callable), invoke_([](const void* target, Arguments... arguments) -> Return {
              return (*static_cast<const Callable*>(target))(std::forward<Arguments>(arguments)...);
          }) {}

    Return operator()(Arguments... arguments) const {
        return invoke_(callable_, std::forward<Arguments>(arguments)...);
    }

private:
    const void* callable_;
    Return (*invoke_)(const void*, Arguments...);
};

}  // namespace ashlar
