// The Tracy listener against Tracy's real client, whose network stream this program receives from itself.
// .ci/profiling.sh runs it.
#include "vulkan_backend/profiling/demoted_buffer.hpp"

#include <ashlar/profilers/tracy.hpp>

#include <common/TracyProtocol.hpp>
#include <common/TracyQueue.hpp>
#include <common/TracySocket.hpp>
#include <common/tracy_lz4.hpp>

#include <cstring>
#include <thread>

namespace ashlar::test {
namespace {

/// The name of a pool and of a plot. They are in separate queues of the client, so each needs an end marker.
constexpr const char* end_marker = "end";

/// Decodes the memory events and plots of a capture, and applies the rules by which Tracy's server ends one.
class TracyReceiver {
public:
    void receive_capture() {
        connect_to_client();
        // A frame refers to the previous ones, so they stay in a ring buffer.
        std::vector<char> ring(std::size_t{3} * tracy::TargetFrameSize);
        std::vector<char> compressed(tracy::LZ4Size);
        tracy::LZ4_streamDecode_t stream{};
        for (std::size_t offset = 0; !pools.contains(end_marker) || !plots.contains(end_marker);) {
            const auto compressed_size = static_cast<int>(read_value<tracy::lz4sz_t>());
            read_bytes(compressed.data(), compressed_size);
            const int size = tracy::LZ4_decompress_safe_continue(&stream, compressed.data(), &ring[offset],
                                                                 compressed_size, tracy::TargetFrameSize);
            REQUIRE(size >= 0);
            for (const std::size_t end = offset + static_cast<std::size_t>(size); offset < end;)
                offset += decode_item(&ring[offset]);
            if (offset > std::size_t{2} * tracy::TargetFrameSize) offset = 0;
        }
    }

    std::uint64_t get_pool_bytes(const std::string& name) {
        std::uint64_t total_bytes = 0;
        for (const auto& [pointer, size] : pools[name]) total_bytes += size;
        return total_bytes;
    }

    std::map<std::string, std::map<std::uint64_t, std::uint64_t>> pools;  // the size of each live pointer
    std::map<std::string, std::vector<std::int64_t>> plots;

private:
    void connect_to_client() {
        constexpr std::uint16_t port = 8086;
        for (int attempt = 0; !socket_.ConnectBlocking("127.0.0.1", port); ++attempt) {
            REQUIRE(attempt < 300);
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
        }
        const std::uint32_t version = tracy::ProtocolVersion;
        socket_.Send(tracy::HandshakeShibboleth, tracy::HandshakeShibbolethSize);
        socket_.Send(&version, sizeof version);
        REQUIRE(read_value<tracy::HandshakeStatus>() == tracy::HandshakeWelcome);
        const std::uint8_t flags = read_value<tracy::WelcomeMessage>().flags;
        REQUIRE((flags & tracy::WelcomeFlag::OnDemand) == 0);
    }

    void read_bytes(void* destination, int size) {
        constexpr int timeout_milliseconds = 100;
        int attempt = 0;
        REQUIRE(socket_.Read(destination, size, timeout_milliseconds, [&] { return ++attempt > 300; }));
    }

    template <class T>
    T read_value() {
        T value{};
        read_bytes(&value, sizeof value);
        return value;
    }

    /// The client is in this process, so the address can be read. Tracy identifies a name by its address.
    std::string resolve_name(std::uint64_t address) {
        std::string name = reinterpret_cast<const char*>(address);
        REQUIRE(name_addresses_.try_emplace(name, address).first->second == address);
        return name;
    }

    /// Returns the item's size.
    std::size_t decode_item(const char* bytes) {
        using Type = tracy::QueueType;
        const auto type = static_cast<Type>(*bytes);
        const std::size_t size = tracy::QueueDataSize[std::to_underlying(type)];
        if (type >= Type::StringData || type == Type::SingleStringData || type == Type::SecondStringData) {
            std::uint16_t text_size = 0;
            std::memcpy(&text_size, bytes + size, sizeof text_size);
            return size + sizeof text_size + text_size;
        }
        tracy::QueueItem item{};
        std::memcpy(&item, bytes, size);
        if (type == Type::MemNamePayload) pool_name_ = resolve_name(item.memName.name);
        if (type == Type::MemFreeNamed)
            REQUIRE(pools[pool_name_].erase(std::uint64_t{item.memFree.ptr}) == 1);
        if (type == Type::MemAllocNamed) {
            std::uint64_t allocation_size = 0;
            std::memcpy(&allocation_size, item.memAlloc.size, sizeof item.memAlloc.size);
            REQUIRE(pools[pool_name_].emplace(std::uint64_t{item.memAlloc.ptr}, allocation_size).second);
        }
        if (type == Type::PlotDataInt)
            plots[resolve_name(item.plotDataInt.name)].push_back(std::int64_t{item.plotDataInt.val});
        return size;
    }

    tracy::Socket socket_;
    std::string pool_name_;  // of the next memory event
    std::map<std::string, std::uint64_t> name_addresses_;
};

TEST_CASE("Tracy's client sends a valid memory pool per heap and a plot per tag") {
    AllocatorFixture fixture([](AllocatorOptions& options) { options.listeners = {get_tracy_listener()}; });
    Allocator& allocator = fixture.allocator;
    const Tag meshes = unwrap_result(allocator.create_tag("meshes"));
    const Tag staging = unwrap_result(allocator.create_tag("staging"));
    std::vector<Allocation> allocations =
        allocate_fragmented(allocator, 2000, sample_mixed_size, {.tag = meshes});
    REQUIRE(run_compaction(allocator).moves > 0);
    allocations.resize(allocations.size() / 2);
    unwrap_result(allocations[0].set_tag(staging));
    const Buffer upload = fixture.create_buffer(mib, {.intent = Intent::upload, .tag = staging});
    const auto alias = unwrap_result(allocator.create_buffer_alias(upload, make_buffer_info(kib)));
    SlicePool pool = unwrap_result(SlicePool::create(allocator));
    unwrap_result(pool.allocate(100));
    const Slice slice = unwrap_result(pool.allocate(1234, 1, meshes));
    const Buffer demoted = create_demoted_buffer(fixture, mib);
    TracyAllocN(end_marker, 1, end_marker);
    TracyPlot(end_marker, std::int64_t{0});

    TracyReceiver receiver;
    receiver.receive_capture();
    for (const std::uint32_t heap : {SmallBar::device_heap, SmallBar::host_heap}) {
        const Usage usage = allocator.usage(allocator.memory_types().types_in_heap(heap));
        CHECK(receiver.get_pool_bytes(std::format("Vulkan heap {}", heap)) == usage.live_bytes);
        CHECK(receiver.get_pool_bytes(std::format("Vulkan heap {} blocks", heap)) == usage.committed_bytes());
    }
    CHECK(receiver.get_pool_bytes("Vulkan heap 0 slices") == 1234);
    CHECK(receiver.get_pool_bytes("Vulkan heap 1 aliases") == kib);
    allocator.for_each_tag([&](Tag tag) {
        const std::vector<std::int64_t>& plot =
            receiver.plots.at(std::format("Vulkan tag {}", tag.get_name()));
        CHECK(std::cmp_equal(plot.back(), tag.get_usage().live_bytes));
        CHECK(std::cmp_equal(std::ranges::max(plot), tag.get_usage().peak_bytes));
    });
}

}  // namespace
}  // namespace ashlar::test
