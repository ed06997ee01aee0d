// A Vulkan program for `ashlar record` to trace. Its arguments are the scenarios to run, each on a new
// device.
#include "device/check.hpp"
#include "device/vulkan_device.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <iostream>
#include <span>
#include <thread>

namespace ashlar::tools {
namespace {

struct Fixture {
    explicit Fixture(bool validate) : opened({.select = "lavapipe", .validate = validate}) {
        const VkMemoryAllocateInfo info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                        .allocationSize = 1 << 20};
        check(vk.vkAllocateMemory(device, &info, nullptr, &memory), "vkAllocateMemory");
    }
    ~Fixture() { vk.vkFreeMemory(device, memory, nullptr); }

    VkBuffer buffer(VkDeviceSize size, VkBufferUsageFlags usage) const {
        const VkBufferCreateInfo info{
            .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
        VkBuffer handle{};
        check(vk.vkCreateBuffer(device, &info, nullptr, &handle), "vkCreateBuffer");
        return handle;
    }

    VkBuffer create_bound_buffer(VkDeviceSize size) const {
        const auto handle = buffer(size, VK_BUFFER_USAGE_TRANSFER_SRC_BIT);
        check(vk.vkBindBufferMemory(device, handle, memory, 0), "vkBindBufferMemory");
        return handle;
    }

    VkImage image(VkImageTiling tiling, VkImageUsageFlags usage) const {
        const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                     .imageType = VK_IMAGE_TYPE_2D,
                                     .format = VK_FORMAT_R8G8B8A8_UNORM,
                                     .extent = {64, 64, 1},
                                     .mipLevels = 1,
                                     .arrayLayers = 1,
                                     .samples = VK_SAMPLE_COUNT_1_BIT,
                                     .tiling = tiling,
                                     .usage = usage};
        VkImage handle{};
        check(vk.vkCreateImage(device, &info, nullptr, &handle), "vkCreateImage");
        return handle;
    }

    const VulkanDevice opened;
    const VolkDeviceTable& vk = opened.vk;
    VkDevice device = opened.device;
    VkDeviceMemory memory{};
};

void bind_in_every_way(const Fixture& fixture) {
    const VolkDeviceTable& vk = fixture.vk;
    VkDevice device = fixture.device;
    VkDeviceMemory memory = fixture.memory;
    const auto unbound = fixture.buffer(64, VK_BUFFER_USAGE_INDEX_BUFFER_BIT);
    const auto staging = fixture.create_bound_buffer(1024);
    const VkBindBufferMemoryInfo pair[]{{VK_STRUCTURE_TYPE_BIND_BUFFER_MEMORY_INFO, nullptr,
                                         fixture.buffer(2048, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT), memory},
                                        {VK_STRUCTURE_TYPE_BIND_BUFFER_MEMORY_INFO, nullptr,
                                         fixture.buffer(4096, VK_BUFFER_USAGE_TRANSFER_DST_BIT), memory}};
    check(vk.vkBindBufferMemory2(device, 2, pair), "vkBindBufferMemory2");
    const auto target = fixture.image(VK_IMAGE_TILING_OPTIMAL, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    check(vk.vkBindImageMemory(device, target, memory, 0), "vkBindImageMemory");
    const VkBindImageMemoryInfo linear{VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_INFO, nullptr,
                                       fixture.image(VK_IMAGE_TILING_LINEAR, VK_IMAGE_USAGE_SAMPLED_BIT),
                                       memory};
    check(vk.vkBindImageMemory2(device, 1, &linear), "vkBindImageMemory2");

    for (const auto each : {VkBuffer{}, unbound, pair[1].buffer, pair[0].buffer, staging})
        vk.vkDestroyBuffer(device, each, nullptr);
    for (const auto each : {VkImage{}, target, linear.image}) vk.vkDestroyImage(device, each, nullptr);
}

void churn_on_threads(const Fixture& fixture) {
    std::thread threads[4];
    for (std::thread& thread : threads) {
        thread = std::thread([&] {
            for (int round = 0; round < 500; ++round)
                fixture.vk.vkDestroyBuffer(fixture.device, fixture.create_bound_buffer(256), nullptr);
        });
    }
    for (std::thread& thread : threads) thread.join();
}

void require_condition(bool condition, const char* description) {
    if (!condition) throw std::runtime_error(description);
}

/// The descriptor of the layer's trace file, or -1.
int find_trace_descriptor() {
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
        std::error_code ignored;
        if (read_symlink(entry.path(), ignored).extension() == ".trace")
            return std::stoi(entry.path().filename());
    }
    return -1;
}

/// Runs `body` in a child process. The alarm ends a child that deadlocks.
template <class Body>
void run_forked(Body body) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        body();
        _exit(0);
    }
    int status = 0;
    require_condition(waitpid(child, &status, 0) == child && status == 0, "the child process failed");
}

void bind_in_parent_and_child(const Fixture& fixture) {
    const auto inherited = fixture.create_bound_buffer(512);
    run_forked([&] {
        require_condition(find_trace_descriptor() < 0, "the trace's descriptor survived fork");
        fixture.create_bound_buffer(1024);
        fixture.vk.vkDestroyBuffer(fixture.device, inherited, nullptr);
        fixture.vk.vkDestroyBuffer(fixture.device, fixture.create_bound_buffer(2048), nullptr);
    });
    for (int index = 0; index < 2; ++index)
        fixture.vk.vkDestroyBuffer(fixture.device, fixture.create_bound_buffer(4096), nullptr);
    fixture.vk.vkDestroyBuffer(fixture.device, inherited, nullptr);
}

void fork_while_thread_binds(const Fixture& fixture) {
    const auto bind_and_destroy = [&] {
        fixture.vk.vkDestroyBuffer(fixture.device, fixture.create_bound_buffer(256), nullptr);
    };
    bind_and_destroy();
    const std::jthread thread([&](const std::stop_token& stop) {
        while (!stop.stop_requested()) bind_and_destroy();
    });
    for (int index = 0; index < 20; ++index) run_forked(bind_and_destroy);
}

/// The program's own file takes the trace's descriptor number, as after a daemon's `closefrom`.
void replace_trace_descriptor(const Fixture& fixture) {
    const auto buffer = fixture.create_bound_buffer(512);
    require_condition(dup2(creat("own.txt", 0600), find_trace_descriptor()) >= 0, "dup2 failed");
    fixture.vk.vkDestroyBuffer(fixture.device, buffer, nullptr);
}

void print_to_closed_stdout(const Fixture& fixture) {
    close(STDOUT_FILENO);
    const auto buffer = fixture.create_bound_buffer(512);
    std::cout << "not an event\n" << std::flush;
    fixture.vk.vkDestroyBuffer(fixture.device, buffer, nullptr);
}

/// Binds 2,000 buffers with the soft limit of `resource` lowered to `limit`.
template <class Resource>
void bind_under_limit(const Fixture& fixture, Resource resource, rlim_t limit) {
    rlimit original{};
    getrlimit(resource, &original);
    const rlimit lowered{limit, original.rlim_max};
    setrlimit(resource, &lowered);
    churn_on_threads(fixture);
    setrlimit(resource, &original);
}

void bind_and_exec(const Fixture& fixture) {
    const auto freed = fixture.create_bound_buffer(256);
    fixture.create_bound_buffer(512);
    fixture.vk.vkDestroyBuffer(fixture.device, freed, nullptr);
    execl("/proc/self/exe", "second_program", "after-exec", nullptr);
    require_condition(false, "execl failed");
}

bool run_scenario(std::string_view scenario) {
    // The validation layer's locks are not safe across fork.
    const Fixture fixture(scenario != "fork-threads");
    if (scenario == "fork") bind_in_parent_and_child(fixture);
    if (scenario == "fork-threads") fork_while_thread_binds(fixture);
    if (scenario == "replace-descriptor") replace_trace_descriptor(fixture);
    if (scenario == "closed-stdout") print_to_closed_stdout(fixture);
    if (scenario == "file-size-limit") bind_under_limit(fixture, RLIMIT_FSIZE, 4096);
    if (scenario == "descriptor-limit") bind_under_limit(fixture, RLIMIT_NOFILE, 0);
    if (scenario == "exec") bind_and_exec(fixture);
    if (scenario == "after-exec") {
        require_condition(find_trace_descriptor() < 0, "the trace's descriptor survived exec");
        fixture.vk.vkDestroyBuffer(fixture.device, fixture.create_bound_buffer(1024), nullptr);
    }
    if (scenario == "_exit") {
        fixture.create_bound_buffer(512);
        _exit(0);
    }
    if (scenario == "binds") bind_in_every_way(fixture);
    if (scenario == "threads") churn_on_threads(fixture);
    if (scenario == "killed" || scenario == "stopped") {
        fixture.create_bound_buffer(512);
        if (scenario == "killed") std::raise(SIGKILL);
        kill(getppid(), SIGTERM);
        sleep(60);
    }
    for (const std::string& error : fixture.opened.validation_errors()) std::cerr << error << '\n';
    return fixture.opened.validation_errors().empty();
}

}  // namespace
}  // namespace ashlar::tools

int main(int argc, char** argv) try {
    for (const char* scenario : std::span(argv + 1, argv + argc)) {
        if (!ashlar::tools::run_scenario(scenario)) return 1;
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
