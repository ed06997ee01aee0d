#include "vulkan_backend/transient/graph_key.hpp"

#include "vulkan_backend/device/create_infos.hpp"

namespace ashlar::detail {

template <class... Values>
void GraphKey::append_values(Values... values) {
    if (status_) status_ = words_.reserve(words_.size() + sizeof...(values));
    if (status_) (words_.push_reserved(static_cast<std::uint64_t>(values)), ...);
}

template <class Value>
void GraphKey::append_array(const Value* values, std::size_t count) {
    append_values(count);
    for (std::size_t index = 0; index < count; ++index) append_values(values[index]);
}

template <class Info>
void GraphKey::append_common_members(const Info& info) {
    append_values(info.sType, get_create_flags(info), get_usage(info), info.sharingMode);
    if (info.sharingMode == VK_SHARING_MODE_CONCURRENT)
        append_array(info.pQueueFamilyIndices, info.queueFamilyIndexCount);
    for (const auto* link = static_cast<const VkBaseInStructure*>(info.pNext); link; link = link->pNext)
        append_structure(*link);
    append_values(VK_STRUCTURE_TYPE_MAX_ENUM);
}

void GraphKey::append_structure(const VkBaseInStructure& structure) {
    const VkStructureType type = structure.sType;
    append_values(type);
    if (type == VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO) {
        const auto* list = find_in_chain<VkImageFormatListCreateInfo>(&structure, type);
        append_array(list->pViewFormats, list->viewFormatCount);
    } else if (type == VK_STRUCTURE_TYPE_IMAGE_COMPRESSION_CONTROL_EXT) {
        const auto* control = find_in_chain<VkImageCompressionControlEXT>(&structure, type);
        append_values(control->flags);
        if (control->flags == VK_IMAGE_COMPRESSION_FIXED_RATE_EXPLICIT_EXT)
            append_array(control->pFixedRateFlags, control->compressionControlPlaneCount);
    } else if (type != BufferUsage2::type && type != ImageUsage2::type && type != ImageCreateFlags2::type &&
               type != ImageStencilUsage2::type &&
               type != VK_STRUCTURE_TYPE_IMAGE_STENCIL_USAGE_CREATE_INFO) {
        is_comparable_ = false;  // The masks of those five are appended with the create info.
    }
}

void GraphKey::append_resource(const TransientResourceInfo& resource) {
    append_values(resource.first_pass, resource.last_pass, resource.first_layout, resource.stages,
                  resource.access, resource.buffer != nullptr,
                  reinterpret_cast<std::uintptr_t>(resource.tag.state));
    append_array(resource.name, resource.name ? std::strlen(resource.name) : 0);
    if (resource.buffer) {
        append_common_members(*resource.buffer);
        return append_values(resource.buffer->size);
    }
    const VkImageCreateInfo& info = *resource.image;
    append_common_members(info);
    append_values(info.imageType, info.format, info.extent.width, info.extent.height, info.extent.depth,
                  info.mipLevels, info.arrayLayers, info.samples, info.tiling, info.initialLayout,
                  get_stencil_usage(info));
}

Status GraphKey::assign_graph(const TransientGraph& graph) {
    words_.clear();
    status_ = {};
    is_comparable_ = true;
    append_values(graph.resource_count);
    for (std::size_t index = 0; index < graph.resource_count; ++index)
        append_resource(graph.resources[index]);
    for (std::size_t index = 0; index < graph.conflict_count; ++index)
        append_values(graph.conflicts[index].first, graph.conflicts[index].second);
    return status_;
}

bool GraphKey::matches(const GraphKey& other) const {
    return is_comparable_ && other.is_comparable_ &&
           std::equal(words_.begin(), words_.end(), other.words_.begin(), other.words_.end());
}

}  // namespace ashlar::detail
