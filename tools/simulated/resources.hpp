#pragma once

#include "simulated/driver.hpp"

namespace ashlar::tools::simulated {

inline constexpr std::uint32_t max_image_dimension = 32768;
inline constexpr std::uint32_t max_image_layers = 2048;

/// The record of a new resource, with its requirements. Empty if a validation error leaves them undefined.
std::optional<Buffer> make_resource_record(Driver& driver, const VkBufferCreateInfo& info);
std::optional<Image> make_resource_record(Driver& driver, const VkImageCreateInfo& info);

/// Makes a subresource's contents undefined, by changing its rotation.
void scramble_subresource(Driver& driver, const Image& image, Subresource& subresource);

/// Removes the resource's ranges from the memory objects that it is bound to.
void unbind_resource(Driver& driver, const Resource& resource);

}  // namespace ashlar::tools::simulated
