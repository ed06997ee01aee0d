#include <ashlar/buffer_cache.hpp>

#include "vulkan_backend/buffers/shared_buffer.hpp"
#include "vulkan_backend/context/deferred_release_queue.hpp"

namespace ashlar {
namespace detail {

struct CacheEntry : SharedBuffer {
    CacheEntry(SharedBuffer buffer, CacheState& owning_cache, VkBufferUsageFlags usage)
        : SharedBuffer(std::move(buffer)), cache(owning_cache), key(size, usage) {}

    CacheState& cache;
    const std::pair<std::uint64_t, VkBufferUsageFlags> key;
    Epoch last_use = 0;
    bool had_pending_transfer = false;  // at `last_use`, so it may be used in a later epoch
    CacheEntry* next = nullptr;
};

/// The implementation of `BufferCache`. The cache and each acquired buffer hold a reference. `lock_` is never
/// held across a driver call.
class CacheState {
public:
    CacheState(Context& context, const BufferCacheOptions& options)
        : context_(context),
          options_(options),
          lock_(context.core.settings.is_shared_by_threads),
          bins_(context.get_host()) {}
    CacheState(const CacheState&) = delete;
    CacheState& operator=(const CacheState&) = delete;
    ~CacheState() {
        trim();
        while (CacheEntry* entry = deferred_entries_.pop()) destroy(*entry);
    }

    Result<CachedBuffer> acquire(std::uint64_t size, VkBufferUsageFlags usage) {
        ASHLAR_TRY(check_extent(size));
        if (!context_.epochs.is_running()) return Error::clock_stopped;
        if (last_collection_epoch_.load(std::memory_order_relaxed) != context_.epochs.get_current_epoch())
            collect();
        const Key key(round_to_reusable_size(size), usage);
        const Result<CacheEntry*> idle = take_idle(key);
        ASHLAR_TRY(idle);
        CacheEntry* entry = *idle;
        if (!entry) {
            Result<SharedBuffer> buffer = SharedBuffer::create(
                context_, {usage, options_.intent, options_.flags, "buffer cache"}, key.first);
            ASHLAR_TRY(buffer);
            entry = context_.get_host().create<CacheEntry>(std::move(*buffer), *this, usage);
            if (!entry) return Error::out_of_host_memory;
        }
        reference_count_.add();
        return CachedBuffer(*entry);
    }

    void recycle(CacheEntry& entry) {
        {
            const Guard guard(lock_);
            defer_reuse(entry);
        }
        release_reference();
    }

    void release_reference() {
        if (reference_count_.release()) context_.get_host().destroy(this);
    }

    void collect() { destroy_idle_for(options_.idle_frames, &EpochTracker::is_reported_complete); }
    void trim() { destroy_idle_for(0, &EpochTracker::is_epoch_complete); }

private:
    using Key = std::remove_const_t<decltype(CacheEntry::key)>;

    /// The idle buffers of one size and usage, in LIFO order so that excess buffers expire.
    struct Bin {
        Key key;
        CacheEntry* newest = nullptr;
    };

    Bin* find_bin(const Key& key) {
        return std::partition_point(bins_.begin(), bins_.end(),
                                    [&](const Bin& bin) { return bin.key < key; });
    }

    /// Returns null if there is no idle buffer. Creates the bin, so that `recycle` cannot fail.
    Result<CacheEntry*> take_idle(const Key& key) {
        const Guard guard(lock_);
        ASHLAR_TRY(bins_.reserve(bins_.size() + 1));
        Bin* bin = find_bin(key);
        if (bin == bins_.end() || bin->key != key) {
            bins_.push_reserved({key});
            std::rotate(bin, bins_.end() - 1, bins_.end());
        }
        return bin->newest ? std::exchange(bin->newest, bin->newest->next) : nullptr;
    }

    void defer_reuse(CacheEntry& entry) {
        entry.had_pending_transfer = entry.owner.record()->reference_count.load() != 0;
        deferred_entries_.push(entry, context_.epochs);
    }

    void destroy_idle_for(std::uint32_t frame_count, bool (EpochTracker::*test_epoch)(Epoch) const) {
        const EpochTracker& epochs = context_.epochs;
        CacheEntry* expired = nullptr;
        std::unique_lock lock(lock_);
        last_collection_epoch_.store(epochs.get_current_epoch(), std::memory_order_relaxed);
        const auto is_complete = [&](Epoch epoch) { return (epochs.*test_epoch)(epoch); };
        while (CacheEntry* entry = deferred_entries_.pop_completed(is_complete)) {
            if (entry->had_pending_transfer) {
                defer_reuse(*entry);
            } else {
                entry->next = std::exchange(find_bin(entry->key)->newest, entry);
            }
        }
        for (Bin& bin : bins_) {
            CacheEntry** link = &bin.newest;
            while (*link && !is_complete((*link)->last_use + frame_count)) link = &(*link)->next;
            while (CacheEntry* entry = *link)
                *link = std::exchange(entry->next, std::exchange(expired, entry));
        }
        lock.unlock();
        while (expired) destroy(*std::exchange(expired, expired->next));
    }

    void destroy(CacheEntry& entry) {
        entry.release(entry.last_use);
        context_.get_host().destroy(&entry);
    }

    Context& context_;
    const BufferCacheOptions options_;
    Lock lock_;
    HostArray<Bin> bins_;  // sorted
    DeferredReleaseQueue<CacheEntry> deferred_entries_;
    std::atomic<Epoch> last_collection_epoch_{0};
    AtomicReferenceCount reference_count_;
};

}  // namespace detail

const Buffer& CachedBuffer::operator*() const {
    static const Buffer empty;
    return entry_ ? entry_->owner : empty;
}

void CachedBuffer::EntryDeleter::operator()(detail::CacheEntry* entry) const { entry->cache.recycle(*entry); }

Result<BufferCache> BufferCache::create(Allocator& allocator, const BufferCacheOptions& options) {
    detail::Context& context = allocator.context();
    BufferCache cache;
    cache.state_.reset(context.get_host().create<detail::CacheState>(context, options));
    if (!cache.state_) return Error::out_of_host_memory;
    return cache;
}

void BufferCache::StateDeleter::operator()(detail::CacheState* state) const { state->release_reference(); }

Result<CachedBuffer> BufferCache::acquire(std::uint64_t size, VkBufferUsageFlags usage) {
    return state_->acquire(size, usage);
}

void BufferCache::collect() { state_->collect(); }

void BufferCache::trim() { state_->trim(); }

}  // namespace ashlar
