#pragma once

#include <ashlar/detail/xlib_status.hpp>
#include <ashlar/image_region.hpp>
#include <ashlar/slices.hpp>

#include <iterator>

namespace ashlar {

namespace detail {
class UploadQueue;
}

struct UploaderOptions {
    /// The size of the first staging buffer. More are added as a frame needs them.
    std::uint64_t first_stage_size = mib;
    /// The limit on the total size of the staging buffers.
    std::uint64_t max_staging_bytes = 128 * mib;
    /// A staging buffer is released when it has not been used for this many frames.
    std::uint32_t idle_frames = 60;
    /// Never write in place: to try on unified memory what a discrete GPU will do.
    bool always_stage = false;

    /// If these differ, `record` runs on a transfer queue of the first family, and transfers ownership of the
    /// written ranges to the second. See `Uploader::record_acquire`.
    std::uint32_t queue_family = 0;
    std::uint32_t consumer_family = VK_QUEUE_FAMILY_IGNORED;
    /// Applies in addition to the minImageTransferGranularity of `queue_family`, which is queried. A region
    /// that is not aligned to both is `partial_block`.
    VkExtent3D image_granularity{1, 1, 1};
};

/// The result of a write. It is a success only if all of the data was taken.
///
/// With `staging_full`, the first `taken` bytes are staged, and the rest is not: repeat the call in a later
/// frame with `resume_at = taken`. With any other error, nothing has changed.
struct [[nodiscard]] Upload : Status {
    Upload(Error error = Error::none, std::uint64_t bytes = 0) : Status(error), taken(bytes) {}
    Upload(detail::Failure failure, std::uint64_t bytes = 0) : Status(failure), taken(bytes) {}

    /// From the start of the data, earlier calls included.
    std::uint64_t taken;
};

struct BufferWrite {
    /// In the buffer or slice.
    std::uint64_t offset = 0;
    /// No GPU work that is recorded or running uses the range, so it may be written in place.
    bool is_idle = false;
    std::uint64_t resume_at = 0;
};

struct ImageWrite {
    ImageRegion region;
    /// The layouts of the region's level and layers, before and after `record`. UNDEFINED discards what they
    /// held, outside the region too.
    VkImageLayout old_layout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
    VkImageLayout new_layout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
    std::uint64_t resume_at = 0;
};

struct ImageContents {
    /// Of the whole image, after `record`. SHADER_READ_ONLY_OPTIMAL is also passed on to `Image::set_layout`,
    /// so that a movable texture can move.
    VkImageLayout layout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
    std::uint64_t resume_at = 0;
};

/// Copies data into buffers and images, which need TRANSFER_DST usage. It copies the data during the call,
/// and never submits or waits. Writes take effect in the order of the calls. A pending write follows a
/// resource that is moved, and keeps alive one that is dropped.
///
/// One thread uses it at a time, but not while another is moving resources; each thread may have its own. It
/// must not outlive its allocator. Dropping it discards the writes that were not recorded.
class Uploader {
public:
    static Result<Uploader> create(Allocator& allocator, const UploaderOptions& options = {});
    Uploader();
    Uploader(Uploader&& other) noexcept;
    Uploader& operator=(Uploader&& other) noexcept;
    ~Uploader();

    /// The first contents of a buffer or slice that the GPU has not used yet. Host-visible memory is written
    /// in place.
    Upload initialize(const BufferRef& buffer, const void* data, std::uint64_t size,
                      std::uint64_t resume_at = 0);
    /// The same from an array, a vector or a span.
    template <class Items>
    Upload initialize(const BufferRef& buffer, const Items& items) {
        return initialize(buffer, std::data(items), std::size(items) * sizeof *std::data(items));
    }
    /// Work before the next `record` on its queue sees the old contents, and later work the new.
    Upload write(const BufferRef& buffer, const void* data, std::uint64_t size,
                 const BufferWrite& options = {});

    /// The first contents of an image that was created with `info`: mip levels from 0 on, as many as `size`
    /// holds, each with all its layers, and depth before stencil. `ImageRegion` says how they are packed.
    Upload initialize(const Image& image, const VkImageCreateInfo& info, const void* data, std::uint64_t size,
                      const ImageContents& options = {});
    /// `size` is exactly the region's.
    Upload write(const Image& image, const VkImageCreateInfo& info, const void* data, std::uint64_t size,
                 const ImageWrite& options = {});

    /// Flags that put an `Intent::gpu` buffer or slice pool where it can be written in place, if the device
    /// has resizable BAR. Unified memory needs none, and with a small BAR they are empty.
    MemoryFlags in_place_flags() const;

    /// Records the pending copies, with barriers against all earlier and later work, outside a render pass.
    /// Submit the commands as part of the work that the clock is recording. Call it each frame: it also
    /// releases idle staging buffers, and records nothing if nothing is pending. If it fails, all writes
    /// remain pending.
    Status record(VkCommandBuffer commands);
    /// With a transfer queue: records, for the consumer's queue, the acquire half of each ownership transfer
    /// since the last call. Submit it behind a semaphore that follows those `record`s. From a staged write
    /// until this call, the resource does not move.
    Status record_acquire(VkCommandBuffer commands);

    /// Whether `record` has something to record.
    bool has_pending() const;
    /// The size of all staging buffers.
    std::uint64_t capacity() const;
    /// Releases every staging buffer that is not in use.
    void trim();

private:
    Owned<detail::UploadQueue> queue_;
};

}  // namespace ashlar
