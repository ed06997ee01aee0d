// Random writes, reads, frees and moves of buffers and slices, checked against byte arrays.
#include "support/frame_fixture.hpp"

#include <list>

namespace ashlar::test {
namespace {

class BufferModelTest {
public:
    BufferModelTest(const tools::Device& device, Allocator& allocator, bool always_stage)
        : allocator_(allocator),
          always_stage_(always_stage),
          slices_(unwrap_result(SlicePool::create(allocator, {.buffer_size = 64 * kib}))),
          defragmenter_(unwrap_result(Defragmenter::create(allocator, {.min_waste = 0}))),
          loop_(device, allocator,
                {.first_stage_size = 4 * kib, .max_staging_bytes = 64 * kib, .always_stage = always_stage}) {}

    void run(int frames) {
        for (int frame = 0; frame < frames; ++frame) {
            // The target count alternates between 100 and 30, which fragments memory.
            const std::size_t target_count = frame % 20 < 10 ? 100 : 30;
            while (targets_.size() < target_count) create_target();
            for (int count = 0; count < 20; ++count)
                (random_below(3) == 0 ? read(pick_target()) : write(pick_target()));
            while (targets_.size() >= target_count)
                targets_.erase(targets_.begin() + random_below<long>(targets_.size()));
            end_frame();
        }
        loop_.finish();
        check_ready_reads();
        CHECK(reads_.empty());
        CHECK(move_count_ > 0);
        if (always_stage_) CHECK(partial_upload_count_ > 0);
    }

private:
    struct Target {
        Buffer buffer;
        Slice slice;
        std::shared_ptr<Bytes> model;
        std::size_t initialized_size = 0;  // length of the initialized prefix of `model`
        std::uint64_t last_read = 0;

        BufferRef ref() const { return buffer ? BufferRef(buffer) : BufferRef(slice); }
    };
    struct Read {
        Ticket ticket;
        std::shared_ptr<Bytes> model;  // reset when the read is recorded
        std::size_t offset;
        Bytes expected;
    };

    template <class Number = std::size_t>
    Number random_below(std::size_t limit) {
        return static_cast<Number>(random_() % limit);
    }
    Target& pick_target() { return targets_[random_below(targets_.size())]; }

    void create_target() {
        const std::size_t size = sample_log_uniform(random_, 16, 32 * kib);
        Target& target = targets_.emplace_back();
        target.model = std::make_shared<Bytes>(size);
        const MemoryFlags cached{
            .required = host_visible, .preferred = host_cached, .avoided = host_coherent};
        const std::size_t kind = random_below(4);
        if (kind == 0) {
            target.slice = unwrap_result(slices_.allocate(size, 1 + random_below(20)));
        } else {
            target.buffer = unwrap_result(allocator_.create_buffer(
                make_buffer_info(size), {.movable = true, .flags = kind == 1 ? cached : MemoryFlags{}}));
        }
        const Bytes data = make_random_bytes(size, random_());
        update_model(target, data, 0, loop_.uploader.initialize(target.ref(), data));
    }

    void write(Target& target) {
        const std::size_t offset = random_below(std::min(target.initialized_size + 1, target.model->size()));
        const Bytes data = make_random_bytes(1 + random_below(target.model->size() - offset), random_());
        // is_idle must account only for pending reads: the uploader tracks its own writes, and moves.
        const bool is_idle = target.last_read <= loop_.queue.get_completed_frame() && random_below(2) == 0;
        update_model(target, data, offset,
                     loop_.uploader.write(target.ref(), data.data(), data.size(),
                                          {.offset = offset, .is_idle = is_idle}));
    }

    void update_model(Target& target, const Bytes& data, std::size_t offset, const Upload& upload) {
        if (upload.error() == Error::staging_full) {
            ++partial_upload_count_;
        } else {
            unwrap_result(upload);
        }
        std::memcpy(target.model->data() + offset, data.data(), upload.taken);
        target.initialized_size = std::max<std::size_t>(target.initialized_size, offset + upload.taken);
    }

    void read(Target& target) {
        if (target.initialized_size == 0) return;
        const std::size_t offset = random_below(target.initialized_size);
        const std::size_t size = 1 + random_below(target.initialized_size - offset);
        reads_.push_back(
            {unwrap_result(loop_.readback.read(target.ref(), offset, size)), target.model, offset});
        target.last_read = loop_.queue.get_recording_frame();
    }

    void end_frame() {
        const bool moves_first = random_below(2) == 0;
        if (!moves_first) loop_.record();
        move_count_ += unwrap_result(defragmenter_.step(loop_.commands, {}, [](const Moved&) {})).moves;
        for (Read& read : reads_) {
            if (!read.model) continue;
            const unsigned char* first = read.model->data() + read.offset;
            read.expected.assign(first, first + read.ticket.size());
            read.model = nullptr;
        }
        loop_.advance_frame();
        check_ready_reads();
    }

    void check_ready_reads() {
        reads_.remove_if([](const Read& read) {
            if (read.ticket.is_ready())
                REQUIRE(are_bytes_equal(get_ticket_bytes(read.ticket), read.expected));
            return read.ticket.is_ready();
        });
    }

    Allocator& allocator_;
    const bool always_stage_;
    std::mt19937_64 random_{6};
    SlicePool slices_;
    Defragmenter defragmenter_;
    std::vector<Target> targets_;
    std::list<Read> reads_;
    FrameLoop loop_;
    std::uint64_t move_count_ = 0;
    std::uint64_t partial_upload_count_ = 0;
};

}  // namespace

TEST_CASE("buffer uploads and readbacks match the model on every layout, during moves and frees") {
    const std::string name = GENERATE(from_range(list_layout_names()));
    const bool always_stage = GENERATE(false, true);
    CAPTURE(name, always_stage);
    // Destruction is immediate, so only transfer references keep a freed buffer alive.
    AllocatorFixture fixture(load_layout(name), [&](AllocatorOptions& options) {
        use_small_blocks(options);
        options.map_on_demand = always_stage;
    });
    BufferModelTest(fixture.device, fixture.allocator, always_stage).run(40);
}

TEST_CASE("buffer uploads and readbacks match the model on a real driver, with no validation error") {
    const bool always_stage = GENERATE(false, true);
    run_on_real_driver([&](const tools::Device& device, Allocator& allocator) {
        BufferModelTest(device, allocator, always_stage).run(40);
    });
}

}  // namespace ashlar::test
