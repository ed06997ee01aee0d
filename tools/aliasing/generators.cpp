#include "aliasing/generators.hpp"

#include <ashlar/bits.hpp>

#include "trace/random.hpp"

#include <array>
#include <set>

namespace ashlar::tools::aliasing {
namespace {

constexpr std::uint64_t image_alignment = 64 * kib;
constexpr std::uint64_t buffer_alignment = 256;

class RenderGraphGenerator {
public:
    explicit RenderGraphGenerator(std::uint64_t seed)
        : random_(seed),
          pixel_count_(std::array{1920U * 1080, 2560U * 1440, 3840U * 2160}[random_.below(3)]) {}

    std::vector<AliasingItem> generate_items(std::size_t item_count) {
        while (items_.size() < item_count) {
            add_view();
            for (std::uint64_t count = random_.between(6, 24); count != 0; --count) add_effect();
        }
        items_.resize(item_count);
        return std::move(items_);
    }

private:
    /// Each returns the index of an item that the current pass writes.
    std::size_t add_item(std::uint64_t size, std::uint64_t alignment) {
        items_.push_back({align_up(size, alignment), alignment, pass_, pass_ + 1});
        return items_.size() - 1;
    }
    std::size_t add_buffer() { return add_item(random_.log_uniform(4 * kib, 16 * mib), buffer_alignment); }
    std::size_t add_target(std::uint64_t texel_bytes, std::uint64_t mip_level) {
        return add_item((pixel_count_ >> (2 * mip_level)) * texel_bytes, image_alignment);
    }
    void read_item(std::size_t index) { items_[index].end = pass_ + 1; }

    /// Culling, shadow maps, the G-buffer and lighting.
    void add_view() {
        outputs_.clear();
        const std::size_t first_index = items_.size();
        for (std::uint64_t count = random_.between(2, 5); count != 0; --count, ++pass_) add_buffer();
        for (std::uint64_t count = random_.between(1, 4); count != 0; --count, ++pass_)
            add_item(4 * mib << (2 * random_.below(2)), image_alignment);
        for (std::uint64_t count = random_.between(4, 6); count != 0; --count)
            outputs_.push_back(add_target(random_.below(4) == 0 ? 8 : 4, 0));
        const std::size_t last_index = items_.size();
        ++pass_;
        for (std::uint64_t count = random_.between(1, 4); count != 0; --count) add_effect();
        for (std::size_t index = first_index; index < last_index; ++index) read_item(index);
        outputs_.push_back(add_target(8, 0));
        ++pass_;
    }

    /// Reads earlier outputs, recent ones more often, and runs a chain of passes or a pyramid.
    void add_effect() {
        for (std::uint64_t count = random_.between(1, 3); count != 0; --count)
            read_item(outputs_[outputs_.size() - random_.log_uniform(1, outputs_.size())]);
        const std::uint64_t texel_bytes = std::array{1U, 2U, 4U, 4U, 8U, 8U, 16U}[random_.below(7)];
        const bool is_pyramid = random_.below(5) == 0;
        const std::uint64_t base_level = random_.below(3);
        std::vector<std::size_t> chain;
        for (std::uint64_t step = 0, count = random_.between(1, 4) + (is_pyramid ? 2 : 0); step < count;
             ++step) {
            if (!chain.empty()) read_item(chain.back());
            chain.push_back(add_target(texel_bytes, base_level + (is_pyramid ? step : 0)));
            const bool has_buffer = random_.below(4) == 0;
            if (has_buffer) add_buffer();
            ++pass_;
            if (has_buffer) read_item(items_.size() - 1);
        }
        for (; is_pyramid && chain.size() > 1; chain.pop_back(), ++pass_) {
            read_item(chain.back());
            read_item(chain[chain.size() - 2]);
        }
        read_item(chain.back());
        outputs_.push_back(chain.back());
    }

    trace::Random random_;
    std::uint64_t pixel_count_;
    std::int64_t pass_ = 0;
    std::vector<AliasingItem> items_;
    std::vector<std::size_t> outputs_;
};

}  // namespace

std::vector<AliasingItem> generate_render_graph(std::size_t item_count, std::uint64_t seed) {
    return RenderGraphGenerator(seed).generate_items(item_count);
}

std::vector<AliasingItem> generate_planted_problem(std::size_t item_count, std::size_t live_count,
                                                   std::uint64_t height, std::uint64_t seed) {
    constexpr std::uint64_t unit_count = 1024;
    const std::uint64_t unit_bytes = height / unit_count;
    trace::Random random(seed);
    std::vector<AliasingItem> items;
    std::vector<std::size_t> live_indices;  // by offset

    // Each step ends a run of adjacent items, and divides their range among new ones.
    std::int64_t time = 0;
    for (; items.size() < item_count; ++time) {
        const std::size_t ended_count = std::min<std::size_t>(live_indices.size(), random.between(1, 3));
        const auto first = live_indices.begin() +
                           static_cast<std::ptrdiff_t>(random.below(live_indices.size() - ended_count + 1));
        const auto last = first + static_cast<std::ptrdiff_t>(ended_count);
        std::uint64_t free_unit_count = time == 0 ? unit_count : 0;
        for (auto index = first; index != last; ++index) {
            items[*index].end = time;
            free_unit_count += items[*index].size / unit_bytes;
        }
        const std::size_t new_count =
            time == 0 ? live_count : random.between(1, live_indices.size() > live_count ? 2 : 4);
        std::set<std::uint64_t> ends{free_unit_count};
        for (std::size_t count = 1; count < std::min(new_count, item_count - items.size()); ++count)
            ends.insert(random.between(1, free_unit_count));
        auto position = live_indices.erase(first, last);
        for (std::uint64_t begin = 0; const std::uint64_t end : ends) {
            position = live_indices.insert(position, items.size()) + 1;
            items.push_back({(end - std::exchange(begin, end)) * unit_bytes, 1, time, time});
        }
    }
    for (const std::size_t index : live_indices) items[index].end = time;
    for (std::size_t count = items.size(); count > 1; --count)
        std::swap(items[count - 1], items[random.below(count)]);
    return items;
}

}  // namespace ashlar::tools::aliasing
