// Ashlar selects the same memory type as VMA.
#include "memory_type_query.hpp"
#include "support/allocator_fixture.hpp"

namespace ashlar::test {
namespace {

/// Returns a random sample of one in `period` of all parameter combinations.
std::vector<MemoryTypeQuery> sample_queries(std::uint64_t period, std::uint64_t seed) {
    static const VkBufferCreateInfo buffers[] = {make_buffer_info(256),
                                                 make_buffer_info(256, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT)};
    static const auto images = [] {
        std::array infos{make_image_info(8, 8), make_image_info(8, 8, VK_IMAGE_USAGE_TRANSFER_DST_BIT),
                         make_image_info(8, 8, make_transient_attachment_info().usage),
                         make_image_info(8, 8)};
        infos.back().tiling = VK_IMAGE_TILING_LINEAR;
        return infos;
    }();
    std::vector<MemoryTypeQuery> resources(1);
    for (const VkBufferCreateInfo& info : buffers) resources.push_back({.buffer = &info});
    for (const VkImageCreateInfo& info : images) resources.push_back({.image = &info});

    // Every subset of the four common flags, and each rare flag.
    std::vector<VkMemoryPropertyFlags> flag_sets{0x10, 0x11, 0x20, 0x40, 0x80, 0xC6};
    for (VkMemoryPropertyFlags flags = 0; flags < 16; ++flags) flag_sets.push_back(flags);

    std::mt19937_64 random(seed);
    std::vector<MemoryTypeQuery> queries;
    const std::uint64_t count =
        std::uint64_t{10} * 8 * flag_sets.size() * flag_sets.size() * resources.size();
    for (std::uint64_t first = 0; first + period <= count; first += period) {
        std::uint64_t digits = first + random() % period;
        const auto next = [&](std::uint64_t base) { return std::exchange(digits, digits / base) % base; };
        MemoryTypeQuery& query = queries.emplace_back(resources[next(resources.size())]);
        query.flags =
            static_cast<std::uint32_t>(next(8) * VMA_ALLOCATION_CREATE_HOST_ACCESS_SEQUENTIAL_WRITE_BIT);
        query.usage = static_cast<int>(next(10));
        query.required = flag_sets[next(flag_sets.size())];
        query.preferred = flag_sets[next(flag_sets.size())];
    }
    return queries;
}

void compare_memory_type_selection(std::uint64_t period) {
    std::uint64_t seed = 0;
    for (const std::string& name : list_layout_names()) {
        const tools::DeviceLayout layout = load_layout(name);
        const bool has_amd_types =
            layout.get_types_with_flags(VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD) != 0;
        for (int amd_feature = 0; amd_feature <= int{has_amd_types}; ++amd_feature) {
            tools::SimulatedOptions options;
            options.features.device_coherent_memory = amd_feature != 0;
            options.features.protected_memory = true;
            const tools::SimulatedDevice device(layout, options);
            const std::vector<MemoryTypeQuery> queries = sample_queries(period, ++seed);
            const std::vector<MemoryTypeResult> actual = run_queries(device, queries);
            const std::vector<MemoryTypeResult> expected = run_queries_on_real_vma(device, queries);
            const auto [actual_result, expected_result] = std::ranges::mismatch(actual, expected);
            if (actual_result != actual.end()) {
                const MemoryTypeQuery& query =
                    queries[static_cast<std::size_t>(actual_result - actual.begin())];
                CAPTURE(name, amd_feature, query.usage, query.flags, query.required, query.preferred);
                CAPTURE(query.buffer ? query.buffer->usage : 0, query.image ? query.image->usage : 0);
                CHECK(actual_result->found == expected_result->found);
                CHECK(actual_result->allocated == expected_result->allocated);
            }
            CHECK(std::ranges::count_if(actual,
                                        [](MemoryTypeResult result) { return result.allocated >= 0; }) > 100);
        }
    }
}

}  // namespace

TEST_CASE("memory type selection equals VMA's for 1 in 150 requests on each layout") {
    compare_memory_type_selection(150);
}

TEST_CASE("memory type selection equals VMA's for all requests on each layout", "[.long]") {
    compare_memory_type_selection(1);
}

}  // namespace ashlar::test
