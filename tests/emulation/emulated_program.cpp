// A Vulkan program for `ashlar run`, with planted faults. Its first argument is the scenario.
// It expects the layout of run_test.cpp, and fails if the validation layer reports an error.
#include "device/check.hpp"
#include "device/frame_queue.hpp"
#include "device/vulkan_device.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <csignal>
#include <functional>
#include <iostream>
#include <map>
#include <span>
#include <thread>

namespace ashlar::tools {
namespace {

enum MemoryType : std::uint32_t { device_local_type, coherent_type, non_coherent_type };

constexpr VkDeviceSize buffer_size = 1024;
constexpr VkDeviceSize memory_size = 1 << 20;

void require(bool condition, const char* message) {
    if (!condition) throw std::runtime_error(message);
}

/// Destroys the objects that it creates.
class Program {
public:
    Program(std::vector<std::string> scenario_arguments, bool validate)
        : arguments(std::move(scenario_arguments)), opened({.select = "lavapipe", .validate = validate}) {}
    ~Program() {
        for (VkBuffer buffer : buffers) vk.vkDestroyBuffer(device, buffer, nullptr);
        for (VkImage image : images) vk.vkDestroyImage(device, image, nullptr);
        for (VkDeviceMemory memory : memories) vk.vkFreeMemory(device, memory, nullptr);
    }

    bool has_argument(const char* argument) const { return std::ranges::contains(arguments, argument); }

    VkResult try_allocate_memory(std::uint32_t type, VkDeviceSize size, const void* chain = nullptr) {
        const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, chain, size, type};
        return vk.vkAllocateMemory(device, &info, nullptr, &memories.emplace_back());
    }
    VkDeviceMemory allocate_memory(std::uint32_t type, const void* chain = nullptr) {
        check(try_allocate_memory(type, memory_size, chain), "vkAllocateMemory");
        return memories.back();
    }

    VkBuffer create_buffer(VkBufferUsageFlags usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                                      VK_BUFFER_USAGE_TRANSFER_DST_BIT,
                           VkBufferCreateFlags flags = 0) {
        const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                      .flags = flags,
                                      .size = buffer_size,
                                      .usage = usage};
        check(vk.vkCreateBuffer(device, &info, nullptr, &buffers.emplace_back()), "vkCreateBuffer");
        return buffers.back();
    }
    VkBuffer create_bound_buffer(VkDeviceMemory memory, VkDeviceSize offset, const char* name) {
        VkBuffer buffer = create_buffer();
        check(vk.vkBindBufferMemory(device, buffer, memory, offset), "vkBindBufferMemory");
        set_name(VK_OBJECT_TYPE_BUFFER, buffer, name);
        return buffer;
    }
    void destroy_buffer(VkBuffer buffer) {
        std::erase(buffers, buffer);
        vk.vkDestroyBuffer(device, buffer, nullptr);
    }
    void create_bound_image(VkDeviceMemory memory, VkDeviceSize offset, const char* name) {
        const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                     .imageType = VK_IMAGE_TYPE_2D,
                                     .format = VK_FORMAT_R8G8B8A8_UNORM,
                                     .extent = {32, 32, 1},
                                     .mipLevels = 1,
                                     .arrayLayers = 1,
                                     .samples = VK_SAMPLE_COUNT_1_BIT,
                                     .usage = VK_IMAGE_USAGE_SAMPLED_BIT};
        check(vk.vkCreateImage(device, &info, nullptr, &images.emplace_back()), "vkCreateImage");
        const VkBindImageMemoryInfo bind{VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_INFO, nullptr, images.back(),
                                         memory, offset};
        check(vk.vkBindImageMemory2(device, 1, &bind), "vkBindImageMemory2");
        set_name(VK_OBJECT_TYPE_IMAGE, images.back(), name);
    }

    void set_name(VkObjectType type, auto handle, const char* name) const {
        const VkDebugUtilsObjectNameInfoEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr,
                                                 type, std::bit_cast<std::uint64_t>(handle), name};
        opened.instance_function<PFN_vkSetDebugUtilsObjectNameEXT>("vkSetDebugUtilsObjectNameEXT")(device,
                                                                                                   &info);
    }

    std::span<char> map_memory(VkDeviceMemory memory) const {
        void* pointer = nullptr;
#ifdef VK_VERSION_1_4
        const VkMemoryMapInfo info{
            .sType = VK_STRUCTURE_TYPE_MEMORY_MAP_INFO, .memory = memory, .size = VK_WHOLE_SIZE};
        if (opened.api_version >= VK_API_VERSION_1_4)
            check(opened.instance_function<PFN_vkMapMemory2>("vkMapMemory2")(device, &info, &pointer),
                  "vkMapMemory2");
#endif
        if (!pointer) check(vk.vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &pointer), "vkMapMemory");
        return {static_cast<char*>(pointer), memory_size};
    }
    void flush_range(VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size) const {
        const VkMappedMemoryRange range{VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, nullptr, memory, offset, size};
        check(vk.vkFlushMappedMemoryRanges(device, 1, &range), "vkFlushMappedMemoryRanges");
    }
    void invalidate_memory(VkDeviceMemory memory) const {
        const VkMappedMemoryRange range{VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, nullptr, memory, 0,
                                        VK_WHOLE_SIZE};
        check(vk.vkInvalidateMappedMemoryRanges(device, 1, &range), "vkInvalidateMappedMemoryRanges");
    }

    void copy_buffer(VkBuffer source, VkBuffer destination) {
        VkCommandBuffer commands = queue.begin();
        const VkBufferCopy region{.size = buffer_size};
        vk.vkCmdCopyBuffer(commands, source, destination, 1, &region);
        const VkMemoryBarrier barrier{
            VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_TRANSFER_WRITE_BIT,
            VK_ACCESS_HOST_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT};
        vk.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                                VK_PIPELINE_STAGE_HOST_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 1, &barrier,
                                0, nullptr, 0, nullptr);
        queue.submit();
        queue.wait_idle();
    }

    const std::vector<std::string> arguments;
    const VulkanDevice opened;
    const VolkDeviceTable& vk = opened.vk;
    VkDevice device = opened.device;
    FrameQueue queue{opened};
    std::vector<VkBuffer> buffers;
    std::vector<VkImage> images;
    std::vector<VkDeviceMemory> memories;
};

bool is_filled_with(std::span<const char> bytes, char value) {
    return std::ranges::all_of(bytes, [&](char byte) { return byte == value; });
}

void copy_through_device(Program& program) {
    const std::uint32_t type = program.has_argument("coherent") ? coherent_type : non_coherent_type;
    VkDeviceMemory upload_memory = program.allocate_memory(type);
    VkDeviceMemory readback_memory = program.allocate_memory(type);
    VkBuffer upload = program.create_bound_buffer(upload_memory, 0, "upload");
    VkBuffer readback = program.create_bound_buffer(readback_memory, 0, "readback");
    std::ranges::fill(program.map_memory(upload_memory).first(buffer_size), 'a');
    if (!program.has_argument("no-flush")) program.flush_range(upload_memory, 0, buffer_size);
    program.vk.vkUnmapMemory(program.device, upload_memory);
    program.copy_buffer(upload, readback);
    const auto result = program.map_memory(readback_memory).first(buffer_size);
    if (!program.has_argument("no-invalidate")) program.invalidate_memory(readback_memory);
    require(is_filled_with(result, 'a'), "wrong data");
}

/// The host and the device write different buffers of one memory object, and then the same buffer.
void share_non_coherent_memory(Program& program) {
    VkDeviceMemory memory = program.allocate_memory(non_coherent_type);
    VkBuffer first = program.create_bound_buffer(memory, 0, "first");
    VkBuffer second = program.create_bound_buffer(memory, buffer_size, "second");
    const auto bytes = program.map_memory(memory);
    const auto first_bytes = bytes.first(buffer_size), second_bytes = bytes.subspan(buffer_size, buffer_size);
    std::ranges::fill(first_bytes, 'a');
    program.flush_range(memory, 0, VK_WHOLE_SIZE);
    program.copy_buffer(first, second);
    std::ranges::fill(first_bytes, 'b');
    program.flush_range(memory, 0, VK_WHOLE_SIZE);
    program.invalidate_memory(memory);
    require(is_filled_with(first_bytes, 'b') && is_filled_with(second_bytes, 'a'),
            "a flush overwrote the device's write");

    program.copy_buffer(first, second);
    std::ranges::fill(second_bytes, 'a');
    program.flush_range(memory, buffer_size, buffer_size);
    program.invalidate_memory(memory);
    require(is_filled_with(second_bytes, 'a'), "a store of an unchanged value was not flushed");
}

/// The host stores zeros where the device wrote to a destroyed buffer, and flushes the whole memory object.
void reuse_non_coherent_range(Program& program) {
    VkDeviceMemory memory = program.allocate_memory(non_coherent_type);
    VkBuffer source = program.create_bound_buffer(memory, 0, "source");
    VkBuffer destroyed = program.create_bound_buffer(memory, buffer_size, "destroyed");
    const auto bytes = program.map_memory(memory);
    std::ranges::fill(bytes.first(buffer_size), 'a');
    program.flush_range(memory, 0, buffer_size);
    program.copy_buffer(source, destroyed);
    program.destroy_buffer(destroyed);

    VkBuffer zeros = program.create_bound_buffer(memory, buffer_size, "zeros");
    std::ranges::fill(bytes.subspan(buffer_size, buffer_size), 0);
    program.flush_range(memory, 0, VK_WHOLE_SIZE);
    program.copy_buffer(zeros, source);
    program.invalidate_memory(memory);
    require(is_filled_with(bytes.first(buffer_size), 0), "the stores of 0 were not flushed");
}

/// Destroys an alias of a buffer between a host write and its flush.
void destroy_alias_before_flush(Program& program) {
    VkDeviceMemory memory = program.allocate_memory(non_coherent_type);
    VkBuffer alias = program.create_bound_buffer(memory, 0, "alias");
    program.create_bound_buffer(memory, 0, "upload");
    std::ranges::fill(program.map_memory(memory).first(buffer_size), 'a');
    program.destroy_buffer(alias);
    program.flush_range(memory, 0, buffer_size);
}

/// The host stores zeros over the contents of imported memory.
void overwrite_imported_memory(Program& program) {
    constexpr auto handle_type = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
    const VkExportMemoryAllocateInfo export_info{VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, nullptr,
                                                 handle_type};
    VkDeviceMemory exported = program.allocate_memory(non_coherent_type, &export_info);
    const auto exported_bytes = program.map_memory(exported);
    std::ranges::fill(exported_bytes, 'a');
    program.flush_range(exported, 0, VK_WHOLE_SIZE);

    const VkMemoryGetFdInfoKHR query{VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, nullptr, exported,
                                     handle_type};
    VkImportMemoryFdInfoKHR import_info{VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, nullptr, handle_type};
    check(program.vk.vkGetMemoryFdKHR(program.device, &query, &import_info.fd), "vkGetMemoryFdKHR");
    VkDeviceMemory imported = program.allocate_memory(non_coherent_type, &import_info);
    std::ranges::fill(program.map_memory(imported), 0);
    program.flush_range(imported, 0, VK_WHOLE_SIZE);
    program.invalidate_memory(exported);
    require(is_filled_with(exported_bytes, 0), "the stores of 0 were not flushed");
}

/// Arguments: the memory type, and memoryOffset. Prints the VkResult, or nothing without sparseBinding.
void bind_sparse_buffer(Program& program) {
    if (!program.opened.features.sparse_binding) return;
    VkBuffer buffer =
        program.create_buffer(VK_BUFFER_USAGE_TRANSFER_DST_BIT, VK_BUFFER_CREATE_SPARSE_BINDING_BIT);
    program.set_name(VK_OBJECT_TYPE_BUFFER, buffer, "pages");
    VkMemoryRequirements requirements{};
    program.vk.vkGetBufferMemoryRequirements(program.device, buffer, &requirements);
    const VkSparseMemoryBind bind{
        .size = requirements.size,
        .memory = program.allocate_memory(static_cast<std::uint32_t>(std::stoul(program.arguments.at(0)))),
        .memoryOffset = std::stoull(program.arguments.at(1))};
    const VkSparseBufferMemoryBindInfo binds{buffer, 1, &bind};
    const VkBindSparseInfo info{
        .sType = VK_STRUCTURE_TYPE_BIND_SPARSE_INFO, .bufferBindCount = 1, .pBufferBinds = &binds};
    std::cout << program.vk.vkQueueBindSparse(program.opened.queue, 1, &info, VK_NULL_HANDLE);
    check(program.vk.vkQueueWaitIdle(program.opened.queue), "vkQueueWaitIdle");
}

/// Submits three times on a second device, which enables VK_KHR_swapchain but creates no swapchain.
void submit_without_swapchain(Program& program) {
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue_info{
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
    const char* const extension = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue_info,
                                  .enabledExtensionCount = 1,
                                  .ppEnabledExtensionNames = &extension};
    const VulkanDevice& opened = program.opened;
    VkDevice device{};
    check(opened.instance_function<PFN_vkCreateDevice>("vkCreateDevice")(opened.physical_device, &info,
                                                                         nullptr, &device),
          "vkCreateDevice");
    VkQueue queue{};
    opened.instance_function<PFN_vkGetDeviceQueue>("vkGetDeviceQueue")(device, 0, 0, &queue);
    for (int frame = 0; frame < 3; ++frame)
        check(opened.instance_function<PFN_vkQueueSubmit>("vkQueueSubmit")(queue, 0, nullptr, VK_NULL_HANDLE),
              "vkQueueSubmit");
    opened.instance_function<PFN_vkDestroyDevice>("vkDestroyDevice")(device, nullptr);
}

/// Arguments: the memory type, and the image's offset.
void bind_buffer_and_image(Program& program) {
    VkDeviceMemory memory =
        program.allocate_memory(static_cast<std::uint32_t>(std::stoul(program.arguments.at(0))));
    program.set_name(VK_OBJECT_TYPE_DEVICE_MEMORY, memory, "block");
    program.create_bound_buffer(memory, 0, "vertices");
    program.create_bound_image(memory, std::stoull(program.arguments.at(1)), "a \"texture\"\x1b\xff");
}

void flush_partial_atoms(Program& program) {
    VkDeviceMemory memory = program.allocate_memory(coherent_type);
    program.set_name(VK_OBJECT_TYPE_DEVICE_MEMORY, memory, "block");
    program.create_bound_buffer(memory, 0, "other");
    program.create_bound_buffer(memory, buffer_size, "uniforms");
    program.map_memory(memory);
    for (int repeat = 0; repeat < 3; ++repeat) program.flush_range(memory, buffer_size + 64, 256);
    program.flush_range(memory, buffer_size, 64);
}

/// Arguments: pairs of a memory type and a size in MiB. Prints each VkResult.
void allocate_sequence(Program& program) {
    for (std::size_t index = 0; index + 1 < program.arguments.size(); index += 2) {
        const auto type = static_cast<std::uint32_t>(std::stoul(program.arguments[index]));
        std::cout << program.try_allocate_memory(type, std::stoull(program.arguments[index + 1]) << 20)
                  << ' ';
    }
}

void ignore_results(Program& program) {
    program.try_allocate_memory(device_local_type, memory_size);
    VkBuffer buffer = program.create_buffer();
    program.set_name(VK_OBJECT_TYPE_BUFFER, buffer, "mesh");
    program.vk.vkBindBufferMemory(program.device, buffer, program.memories.back(), 0);
}

/// Prints the budget and usage of heap 0 and the budget of heap 1 in KiB, for each of five frames.
void print_budgets(Program& program) {
    require(program.opened.features.memory_budget, "VK_EXT_memory_budget is missing");
    for (int frame = 0; frame < 5; ++frame) {
        program.allocate_memory(device_local_type);
        VkPhysicalDeviceMemoryBudgetPropertiesEXT budgets{
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
        VkPhysicalDeviceMemoryProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
                                                     &budgets};
        program.opened.instance_function<PFN_vkGetPhysicalDeviceMemoryProperties2>(
            "vkGetPhysicalDeviceMemoryProperties2")(program.opened.physical_device, &properties);
        std::cout << (budgets.heapBudget[0] >> 10) << '/' << (budgets.heapUsage[0] >> 10) << '/'
                  << (budgets.heapBudget[1] >> 10) << ' ';
        program.queue.submit();
    }
}

/// Prints a uniform buffer's alignment and memoryTypeBits, with and without an object.
void print_requirements(Program& program) {
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .size = buffer_size,
                                  .usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT};
    const VkBufferMemoryRequirementsInfo2 with_object{VK_STRUCTURE_TYPE_BUFFER_MEMORY_REQUIREMENTS_INFO_2,
                                                      nullptr, program.create_buffer(info.usage)};
    const VkDeviceBufferMemoryRequirements without_object{VK_STRUCTURE_TYPE_DEVICE_BUFFER_MEMORY_REQUIREMENTS,
                                                          nullptr, &info};
    VkMemoryRequirements2 results[2]{{VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2},
                                     {VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2}};
    program.vk.vkGetBufferMemoryRequirements2(program.device, &with_object, &results[0]);
    program.vk.vkGetDeviceBufferMemoryRequirements(program.device, &without_object, &results[1]);
    for (const VkMemoryRequirements2& result : results)
        std::cout << result.memoryRequirements.alignment << '/' << result.memoryRequirements.memoryTypeBits
                  << ' ';
}

void leak_objects(Program& program) {
    program.create_bound_buffer(program.allocate_memory(coherent_type), 0, "forgotten");
    if (program.has_argument("crash")) std::raise(SIGKILL);
    program.buffers.clear();
    program.memories.clear();
}

void allocate_in_threads(Program& program) {
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
        thread = std::jthread([&] {
            const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, 4096,
                                            non_coherent_type};
            for (int repeat = 0; repeat < 200; ++repeat) {
                VkDeviceMemory memory{};
                check(program.vk.vkAllocateMemory(program.device, &info, nullptr, &memory),
                      "vkAllocateMemory");
                program.vk.vkFreeMemory(program.device, memory, nullptr);
            }
        });
    }
}

void free_in_forked_child(Program& program) {
    VkDeviceMemory memory = program.allocate_memory(device_local_type);
    if (fork() == 0) {
        program.vk.vkFreeMemory(program.device, memory, nullptr);
        _exit(0);
    }
    int status = 0;
    require(wait(&status) > 0 && status == 0, "the child failed");
}

void run_scenario(const std::string& name, std::vector<std::string> arguments) {
    const std::map<std::string, std::function<void(Program&)>> scenarios{
        {"copy", copy_through_device},
        {"share", share_non_coherent_memory},
        {"reuse", reuse_non_coherent_range},
        {"alias", destroy_alias_before_flush},
        {"import", overwrite_imported_memory},
        {"sparse", bind_sparse_buffer},
        {"offscreen", submit_without_swapchain},
        {"bind", bind_buffer_and_image},
        {"atoms", flush_partial_atoms},
        {"map-device-local",
         [](Program& program) { program.map_memory(program.allocate_memory(device_local_type)); }},
        {"allocate", allocate_sequence},
        {"ignore-results", ignore_results},
        {"budgets", print_budgets},
        {"requirements", print_requirements},
        {"leak", leak_objects},
        {"threads", allocate_in_threads},
        {"fork", free_in_forked_child}};
    Program program(std::move(arguments), name != "leak" && name != "fork" && name != "offscreen");
    scenarios.at(name)(program);
    for (const std::string& error : program.opened.validation_errors()) require(false, error.c_str());
}

}  // namespace
}  // namespace ashlar::tools

int main(int argc, char** argv) try {
    if (argc < 2) throw std::runtime_error("usage: emulated_program SCENARIO [ARGUMENTS]");
    ashlar::tools::run_scenario(argv[1], {argv + 2, argv + argc});
    return 0;
} catch (const std::exception& error) {
    std::cerr << "emulated_program: " << error.what() << '\n';
    return 1;
}
