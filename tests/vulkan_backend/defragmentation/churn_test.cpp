#include "vulkan_backend/defragmentation/churn.hpp"

#include <ashlar/buddy.hpp>

#include "device/vulkan_device.hpp"
#include "support/allocator_fixture.hpp"

namespace ashlar::test {
namespace {

void check_churn(const tools::Device& device, const Algorithm& algorithm, std::uint64_t frames) {
    CAPTURE(device.name, algorithm.name);
    const ChurnResult result = run_churn(device, algorithm, frames);
    CHECK(result.moved_buffers > frames / 20);
    CHECK(result.moved_images > frames / 20);
    CHECK(result.checked_part_count > frames);
    CHECK(result.wrong_part_count == 0);
    CHECK(device.validation_errors() == no_messages);
}

void check_churn_on_layouts(std::uint64_t frames) {
    for (const std::string& name : list_layout_names()) {
        const tools::SimulatedDevice device(load_layout(name));
        check_churn(device, tlsf_algorithm, frames);
        CHECK(device.live() == tools::LiveObjects{});
    }
}

}  // namespace

TEST_CASE("resource contents are preserved over 100 frames of churn on a real driver") {
    check_churn(tools::VulkanDevice({.validate = true}), GENERATE(tlsf_algorithm, buddy_algorithm), 100);
}

TEST_CASE("resource contents are preserved over 50 frames of churn on each layout") {
    check_churn_on_layouts(50);
}

TEST_CASE("resource contents are preserved over 2,000 frames of churn on a real driver", "[.long]") {
    check_churn(tools::VulkanDevice({.validate = true}), GENERATE(tlsf_algorithm, buddy_algorithm), 2000);
}

TEST_CASE("resource contents are preserved over 2,000 frames of churn on each layout", "[.long]") {
    check_churn_on_layouts(2000);
}

}  // namespace ashlar::test
