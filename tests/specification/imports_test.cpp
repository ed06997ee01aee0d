#include "specification/fixtures.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace ashlar::test {
namespace {

constexpr auto opaque_fd = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;

bool is_open(int fd) { return fcntl(fd, F_GETFD) != -1; }

int get_lowest_unused_fd() {
    const int fd = dup(STDERR_FILENO);
    close(fd);
    return fd;
}

/// Exports 4 KiB of raw memory, which is not dedicated to a resource.
struct ImportFixture : AllocatorFixture {
    explicit ImportFixture(VkExternalMemoryHandleTypeFlagBits handle_type = opaque_fd,
                           Intent intent = Intent::gpu) {
        const VkExternalMemoryHandleTypeFlags types = handle_type;
        const Allocation exported = unwrap_result(
            allocator.allocate(make_requirements(4 * kib), {.intent = intent, .export_types = types}));
        import = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, nullptr, handle_type,
                  unwrap_result(exported.export_fd(handle_type))};
        external.handleTypes = types;
        info.pNext = &external;
    }

    VkImportMemoryFdInfoKHR import{};
    VkExternalMemoryBufferCreateInfo external{VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO};
    VkBufferCreateInfo info = make_buffer_info(4 * kib);
};

}  // namespace

TEST_CASE("a host pointer import is rounded to minImportedHostPointerAlignment and uses a compatible type") {
    alignas(4096) static std::byte pages[8192];
    VkImportMemoryHostPointerInfoEXT import{VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, nullptr,
                                            VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT, pages};
    AllocatorFixture fixture;
    const Buffer buffer = fixture.create_buffer(5000, {.memory_next = &import});
    CHECK(fixture.device.memory_info(buffer.memory()).size == 8192);
    CHECK(fixture.get_heap_index(buffer) == SmallBar::host_heap);
    CHECK(fixture.allocator
              .create_pool({.memory_type = SmallBar::upload_type,
                            .block_size = 5000,
                            .min_blocks = 1,
                            .memory_next = &import})
              .error() == Error::bad_alignment);

    SimulatedVmaFixture vma;
    REQUIRE(vma.try_buffer(make_buffer_info(5000), {}, &import) == VK_SUCCESS);
    CHECK(vma.last_memory.size == 8192);

    import.pHostPointer = pages + 64;
    CHECK(fixture.allocator.create_buffer(make_buffer_info(5000), {.memory_next = &import}).error() ==
          Error::bad_alignment);
}

TEST_CASE_METHOD(ImportFixture,
                 "create_buffer imports a raw export without dedication, and consumes the fd") {
    const Buffer buffer = unwrap_result(allocator.create_buffer(info, {.memory_next = &import}));
    CHECK_FALSE(device.memory_info(buffer.memory()).dedicated());
    CHECK_FALSE(is_open(import.fd));
}

TEST_CASE_METHOD(ImportFixture, "Dedicated::always imports a dedicated export as dedicated") {
    close(import.fd);
    import.fd = unwrap_result(
        unwrap_result(allocator.create_buffer(info, {.export_types = opaque_fd})).export_fd(opaque_fd));
    const Buffer buffer = unwrap_result(
        allocator.create_buffer(info, {.dedicated = Dedicated::always, .memory_next = &import}));
    CHECK(device.memory_info(buffer.memory()).dedicated());
}

TEST_CASE_METHOD(ImportFixture, "a failed import leaves the fd with the caller, and leaks no duplicate") {
    const std::string_view function = GENERATE("vkCreateBuffer", "vkAllocateMemory", "vkBindBufferMemory");
    const auto is_failing = [&](const tools::DriverCall& call) { return call.function == function; };
    const int lowest_unused_fd = get_lowest_unused_fd();
    device.fail_when(is_failing);
    CHECK_FALSE(allocator.create_buffer(info, {.memory_next = &import}));
    SimulatedVmaFixture vma;
    vma.device.fail_when(is_failing);
    const VmaAllocationCreateInfo request{.flags = VMA_ALLOCATION_CREATE_CAN_ALIAS_BIT,
                                          .usage = VMA_MEMORY_USAGE_AUTO};
    CHECK(vma.try_buffer(info, request, &import) == VK_ERROR_OUT_OF_DEVICE_MEMORY);
    REQUIRE(is_open(import.fd));
    CHECK(get_lowest_unused_fd() == lowest_unused_fd);

    vma.device.fail_when({});
    vma.device.fail_nth_call("vkAllocateMemory", 1, VK_ERROR_OUT_OF_DEVICE_MEMORY);
    CHECK(vma.try_buffer(info, request, &import) == VK_SUCCESS);  // by a retry in the same type
    CHECK_FALSE(is_open(import.fd));
}

TEST_CASE("an import whose memory can't be mapped leaves the fd with the caller") {
    ImportFixture fixture(opaque_fd, Intent::upload);
    const int lowest_unused_fd = get_lowest_unused_fd();
    fixture.device.fail_when([](const tools::DriverCall& call) { return call.function == "vkMapMemory"; },
                             VK_ERROR_MEMORY_MAP_FAILED);
    CHECK(fixture.allocator
              .create_buffer(fixture.info, {.intent = Intent::upload, .memory_next = &fixture.import})
              .error() == Error::map_failed);
    CHECK(get_lowest_unused_fd() == lowest_unused_fd);
    CHECK(close(fixture.import.fd) == 0);
}

TEST_CASE("a dma-buf import selects a memory type that the fd supports") {
    ImportFixture fixture(VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT, Intent::readback);
    const Buffer buffer =
        unwrap_result(fixture.allocator.create_buffer(fixture.info, {.memory_next = &fixture.import}));
    CHECK(buffer.block().memory_type == SmallBar::cached_type);
}

TEST_CASE_METHOD(ImportFixture, "one fd is never imported twice") {
    std::array<Allocation, 2> pages;
    CHECK(allocator.allocate_pages(make_requirements(4 * kib), {.memory_next = &import}, pages.data(), 2)
              .error() == Error::invalid_external_handle);
    const Pool pool = unwrap_result(allocator.create_pool(
        {.memory_type = SmallBar::device_type, .block_size = 4 * kib, .memory_next = &import}));
    unwrap_result(allocator.create_buffer(info, {.pool = pool}));
    allocator.trim();  // must keep the empty block, which can't be imported again
    const Buffer first = unwrap_result(allocator.create_buffer(info, {.pool = pool}));
    CHECK(allocator.create_buffer(info, {.pool = pool}).error() == Error::pool_full);
}

}  // namespace ashlar::test
