// All of the example's use of Ashlar. Start at `draw_frame`.
#include "renderer.hpp"

#include "device/allocator_options.hpp"
#include "device/frame_queue.hpp"
#include "passes.hpp"

#include <ashlar/ashlar.hpp>

#include <cstring>
#include <stdexcept>

namespace example {
namespace {

using ashlar::Intent;
using ashlar::mib;

// Ashlar returns errors as values. This program converts each to an exception.
void unwrap_result(ashlar::Status status) {
    if (!status) throw std::runtime_error(status.message());
}
template <class T>
T unwrap_result(ashlar::Result<T> result) {
    unwrap_result(result.error());
    return *std::move(result);
}

template <class Item>
std::uint64_t get_byte_size(const std::vector<Item>& items) {
    return items.size() * sizeof(Item);
}

constexpr VkBufferCreateInfo make_buffer_info(std::uint64_t size, VkBufferUsageFlags usage) {
    return {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
            .size = size,
            .usage = usage | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
}

constexpr VkImageCreateInfo make_image_info(VkFormat format, VkExtent2D size, std::uint32_t levels,
                                            VkImageUsageFlags usage) {
    return {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
            .imageType = VK_IMAGE_TYPE_2D,
            .format = format,
            .extent = {size.width, size.height, 1},
            .mipLevels = levels,
            .arrayLayers = 1,
            .samples = VK_SAMPLE_COUNT_1_BIT,
            .usage = usage};
}

constexpr VkImageCreateInfo colour_info = make_image_info(
    colour_format, image_extent, 1, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
constexpr VkImageCreateInfo output_info = make_image_info(
    colour_format, image_extent, 1, VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
// A transient attachment can't be sampled, so the pyramid's level 0 is drawn as a second colour attachment.
constexpr VkImageCreateInfo depth_info =
    make_image_info(depth_format, image_extent, 1,
                    VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT);
constexpr VkImageCreateInfo pyramid_info =
    make_image_info(pyramid_format, image_extent, pyramid_levels,
                    VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_STORAGE_BIT |
                        VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
constexpr VkImageCreateInfo texture_info =
    make_image_info(texture_format, {texture_side, texture_side}, texture_levels,
                    VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);

constexpr VkBufferUsageFlags indirect_usage =
    VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
    VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;

ashlar::Allocator make_allocator(const Device& device) {
    ashlar::AllocatorOptions options = ashlar::tools::make_allocator_options(device);  // handles and features
    options.destruction =
        ashlar::Destruction::deferred;  // resources may be destroyed while frames are in flight
    return unwrap_result(ashlar::Allocator::create(options));
}

class Renderer {
public:
    Renderer(const Device& device, const Pipelines& pipelines, const World& world, const Settings& settings)
        : world_(world),
          settings_(settings),
          allocator_(make_allocator(device)),
          target_tag_(unwrap_result(allocator_.create_tag("targets"))),
          texture_tag_(unwrap_result(allocator_.create_tag("textures"))),
          model_tag_(unwrap_result(allocator_.create_tag("models"))),
          transients_(unwrap_result(ashlar::TransientResources::create(allocator_, {.tag = target_tag_}))),
          uploader_(
              unwrap_result(ashlar::Uploader::create(allocator_, {.always_stage = settings.always_stage}))),
          readback_(unwrap_result(ashlar::Readback::create(allocator_))),
          ring_(unwrap_result(ashlar::FrameRing::create(allocator_))),
          cache_(unwrap_result(ashlar::BufferCache::create(allocator_))),
          defragmenter_(
              unwrap_result(ashlar::Defragmenter::create(allocator_, {.queue_family = device.queue_family}))),
          // One buffer for all meshes, so that one indirect call draws them.
          meshes_(unwrap_result(ashlar::SlicePool::create(
              allocator_, {.buffer_size = 4 * mib, .max_buffers = 1, .flags = uploader_.in_place_flags()}))),
          output_(unwrap_result(allocator_.create_image(
              output_info,
              {.intent = Intent::target, .dedicated = ashlar::Dedicated::always, .tag = target_tag_}))),
          pyramid_(unwrap_result(
              allocator_.create_image(pyramid_info, {.intent = Intent::target, .tag = target_tag_}))),
          texture_(unwrap_result(allocator_.create_image(
              texture_info, {.movable = true, .name = "tiles", .tag = texture_tag_}))),
          scene_(unwrap_result(allocator_.create_buffer(
              make_buffer_info(world.models.size() * sizeof(GpuObject), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT),
              {.movable = true, .name = "scene", .tag = model_tag_}))),
          passes_(device, pipelines, {pyramid_.handle(), output_.handle()}),
          queue_(device, frames_in_flight) {
        unwrap_result(
            uploader_.initialize(texture_, texture_info, world.texture.data(), world.texture.size()));
        passes_.use_texture(texture_.handle());
    }

    void draw_frame() {
        VkCommandBuffer commands = queue_.begin();  // waits for frame N - 2
        const std::uint64_t frame = queue_.get_recording_frame();
        unwrap_result(allocator_.advance(frame, queue_.get_completed_frame()));

        stream_models(frame);
        if (settings_.defragment) defragment(commands);
        write_scene();
        unwrap_result(uploader_.record(commands));

        const auto count = static_cast<std::uint32_t>(gpu_models_.size());
        const FrameUniforms uniforms{{0, 6, -11}, 0.33F, {1.1F, 2.2F}, static_cast<float>(frame) / 10, count};
        const ashlar::FrameRange range = unwrap_result(ring_.push(&uniforms, sizeof uniforms));

        // It returns to the cache at the end of this function, and is reused after the frame completes.
        const ashlar::CachedBuffer draw_count = unwrap_result(cache_.acquire(sizeof count, indirect_usage));

        declare_transient_resources();
        const FrameInputs inputs{.uniforms = {range.buffer, range.offset, sizeof uniforms},
                                 .scene = scene_.handle(),
                                 .draws = transients_.get_resource(draws_index).buffer,
                                 .draw_count = draw_count->handle(),
                                 .meshes = gpu_models_.front().vertices.buffer(),
                                 .object_count = count};
        passes_.begin_frame(commands, frame, inputs);
        for (const Pass pass : {cull_pass, draw_pass, post_pass, present_pass}) {
            transients_.record_barriers(commands, pass);
            passes_.record_pass(commands, pass, inputs);
        }

        if (frame == last_frame) {
            pixels_ =
                unwrap_result(readback_.read(output_, output_info, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL));
            draw_count_ = unwrap_result(readback_.read(*draw_count, 0, sizeof count));
        }
        unwrap_result(readback_.record(commands));
        queue_.submit();
    }

    RenderResult finish() {
        queue_.wait_idle();
        unwrap_result(allocator_.advance(queue_.get_recording_frame(),
                                         queue_.get_completed_frame()));  // makes the tickets ready
        const std::byte* pixels = unwrap_result(pixels_.data());
        RenderResult result{
            .pixels = {pixels, pixels + pixels_.size()},
            .objects = gpu_models_.size(),
            .moves = moves_,
            .staging_bytes = uploader_.capacity(),
            .committed_bytes = allocator_.usage().committed_bytes(),
            .aliasing_saved_bytes = ashlar::saturating_sub(transients_.get_usage().resource_bytes,
                                                           transients_.get_usage().planned_bytes)};
        allocator_.for_each_tag(
            [&](ashlar::Tag tag) { result.tag_bytes[tag.get_name()] = tag.get_usage().live_bytes; });
        std::memcpy(&result.draw_count, unwrap_result(draw_count_.data()), sizeof result.draw_count);
        return result;
    }

private:
    /// A model's GPU resources.
    struct GpuModel {
        const Model* model;
        ashlar::Slice vertices;
        ashlar::Slice indices;
        ashlar::Buffer albedo;
    };

    enum TransientIndex : std::uint8_t { draws_index, colour_index, depth_index, post_index };

    /// A render graph would derive this list from its passes. `post` reuses the memory of `depth`, unless
    /// that is lazily allocated.
    void declare_transient_resources() {
        const VkBufferCreateInfo draws_info =
            make_buffer_info(world_.models.size() * sizeof(VkDrawIndexedIndirectCommand), indirect_usage);
        const ashlar::TransientResourceInfo resources[] = {
            {.buffer = &draws_info, .first_pass = cull_pass, .last_pass = draw_pass, .name = "draws"},
            {.image = &colour_info, .first_pass = draw_pass, .last_pass = post_pass, .name = "colour"},
            {.image = &depth_info, .first_pass = draw_pass, .last_pass = draw_pass, .name = "depth"},
            {.image = &output_info,
             .first_pass = post_pass,
             .last_pass = present_pass,
             .name = "post",
             .first_layout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL}};
        if (!unwrap_result(transients_.update_graph({resources, std::size(resources)}))) return;
        const auto get_image = [&](TransientIndex index) { return transients_.get_resource(index).image; };
        passes_.use_transient_targets(
            {get_image(colour_index), get_image(depth_index), get_image(post_index)});
    }

    void stream_models(std::uint64_t frame) {
        std::erase_if(gpu_models_,
                      [&](const GpuModel& gpu_model) { return gpu_model.model->unload_frame == frame; });
        for (const Model& model : world_.models) {
            if (model.load_frame == frame) gpu_models_.push_back(load_model(model));
        }
    }

    GpuModel load_model(const Model& model) {
        const ashlar::TagScope tag_scope(model_tag_);
        // `write_scene` queries the device address every frame, so the albedo buffer may move.
        const ashlar::AllocationOptions albedo_options{
            .movable = true, .move_despite = {.device_address = true}, .flags = uploader_.in_place_flags()};
        GpuModel gpu_model{
            &model, unwrap_result(meshes_.allocate(get_byte_size(model.vertices), sizeof(Vertex))),
            unwrap_result(meshes_.allocate(get_byte_size(model.indices), sizeof(std::uint32_t))),
            unwrap_result(allocator_.create_buffer(
                make_buffer_info(get_byte_size(model.albedo), VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT),
                albedo_options))};
        unwrap_result(uploader_.initialize(gpu_model.vertices, model.vertices));
        unwrap_result(uploader_.initialize(gpu_model.indices, model.indices));
        unwrap_result(uploader_.initialize(gpu_model.albedo, model.albedo));
        return gpu_model;
    }

    void defragment(VkCommandBuffer commands) {
        const auto on_moved = [&](const ashlar::Moved& moved) {
            if (moved.resource == texture_) passes_.use_texture(texture_.handle());
        };
        moves_ += unwrap_result(defragmenter_.step(commands, {.max_bytes = mib}, on_moved)).moves;
    }

    /// The previous frame may still be reading the scene buffer, so this write is always staged.
    void write_scene() {
        std::vector<GpuObject> objects;
        objects.reserve(gpu_models_.size());
        for (const auto& [model, vertices, indices, albedo] : gpu_models_) {
            objects.push_back(
                {.centre = model->centre,
                 .radius = model->radius,
                 .albedo = unwrap_result(albedo.device_address()),
                 .albedo_side = model->albedo_side,
                 .spin = model->spin,
                 .index_count = static_cast<std::uint32_t>(model->indices.size()),
                 .first_index = static_cast<std::uint32_t>(indices.offset() / sizeof(std::uint32_t)),
                 .first_vertex = static_cast<std::int32_t>(vertices.offset() / sizeof(Vertex))});
        }
        unwrap_result(uploader_.write(scene_, objects.data(), get_byte_size(objects)));
    }

    const World& world_;
    const Settings settings_;
    ashlar::Allocator allocator_;  // declared first, so destroyed last
    ashlar::Tag target_tag_, texture_tag_, model_tag_;
    ashlar::TransientResources transients_;
    ashlar::Uploader uploader_;
    ashlar::Readback readback_;
    ashlar::FrameRing ring_;
    ashlar::BufferCache cache_;
    ashlar::Defragmenter defragmenter_;
    ashlar::SlicePool meshes_;
    ashlar::Image output_, pyramid_, texture_;
    ashlar::Buffer scene_;
    std::vector<GpuModel> gpu_models_;
    ashlar::Ticket pixels_, draw_count_;
    std::uint64_t moves_ = 0;
    Passes passes_;
    ashlar::tools::FrameQueue queue_;  // destroyed first: its destructor waits for the GPU
};

}  // namespace

RenderResult render(const Device& device, const Pipelines& pipelines, const World& world,
                    const Settings& settings) {
    Renderer renderer(device, pipelines, world, settings);
    for (std::uint64_t frame = 1; frame <= last_frame; ++frame) renderer.draw_frame();
    return renderer.finish();
}

}  // namespace example
