#pragma once

#include <volk.h>

#include <cstdint>
#include <string_view>
#include <vector>

namespace ashlar::tools {

/// Unless `result` is `VK_SUCCESS`, throws a `std::runtime_error` that names `operation` and the result.
void check(VkResult result, std::string_view operation);

/// Calls a Vulkan enumeration function twice: for the count, then for the items.
template <class Item, class Function, class... Arguments>
std::vector<Item> enumerate_items(Function function, Arguments... arguments) {
    std::uint32_t count = 0;
    function(arguments..., &count, nullptr);
    std::vector<Item> items(count);
    function(arguments..., &count, items.data());
    items.resize(count);
    return items;
}

}  // namespace ashlar::tools
