#pragma once

#include "support/allocator_fixture.hpp"

#include <map>
#include <mutex>

namespace ashlar::test {

/// Reconstructs an allocator's state from its events alone, and records each event that is invalid in the
/// state that the earlier ones imply.
class EventModel {
public:
    struct Object {
        ObjectType type = ObjectType::none;
        std::uint64_t container_id = 0;  // its block, or the allocation of an alias or a slice
        MemoryLocation location;
        std::uint64_t size = 0;
        std::string name;
        Tag tag;
        std::uint64_t child_count = 0;
        std::map<std::uint64_t, std::uint64_t> exclusive_ranges;  // of its children, from offset to end
    };

    EventListener get_listener() {
        return {this,
                [](void* self, const Event& event) { static_cast<EventModel*>(self)->apply_event(event); }};
    }

    static std::string describe_object(ObjectType type, VkDeviceMemory memory, std::uint64_t offset,
                                       std::uint64_t size, const char* name, Tag tag) {
        return std::format("type {}, memory {}, offset {}, size {}, name {}, tag {}",
                           std::to_underlying(type), reinterpret_cast<std::uint64_t>(memory), offset, size,
                           name ? name : "", tag ? tag.get_name() : "");
    }

    /// Sorted.
    std::vector<std::string> describe_objects() const {
        std::vector<std::string> descriptions;
        descriptions.reserve(objects.size());
        for (const auto& [id, object] : objects)
            descriptions.push_back(describe_object(object.type, object.location.memory,
                                                   object.location.offset, object.size, object.name.c_str(),
                                                   object.tag));
        std::ranges::sort(descriptions);
        return descriptions;
    }

    std::map<std::uint64_t, Object> objects;
    std::map<EventType, std::uint64_t> event_counts;
    std::vector<std::string> errors;

private:
    void apply_event(const Event& event) {
        const std::scoped_lock lock(mutex_);
        ++event_counts[event.type];
        if (event.object_type == ObjectType::none) return;
        try {
            if (event.type == EventType::allocate) return add_object(event);
            update_object(event, objects.at(event.id));
        } catch (const std::exception& error) {
            errors.push_back(std::format("event type {}, object type {}: {}", std::to_underlying(event.type),
                                         std::to_underlying(event.object_type), error.what()));
        }
    }

    static void require_condition(bool condition, const char* message) {
        if (!condition) throw std::logic_error(message);
    }

    static void require_location(const Object& object, const MemoryLocation& location) {
        require_condition(object.location.memory == location.memory &&
                              object.location.offset == location.offset &&
                              object.location.heap == location.heap,
                          "the location was never announced");
    }

    void add_object(const Event& event) {
        require_condition(!objects.contains(event.id), "the id is in use");
        Object& object = objects[event.id] = {
            event.object_type, event.parent_id, event.location, event.size, event.name ? event.name : "",
            event.tag};
        if (object.type != ObjectType::block) return insert_range(object);
        require_condition(block_ids_.emplace(event.location.memory, event.id).second, "the memory is in use");
    }

    void update_object(const Event& event, Object& object) {
        require_condition(object.type == event.object_type && object.size == event.size,
                          "the type or size differs");
        if (event.type == EventType::rename) {
            object.name = event.name ? event.name : "";
        } else if (event.type == EventType::retag) {
            require_condition(std::exchange(object.tag, event.tag) == event.previous_tag,
                              "previous_tag differs");
        } else if (event.type == EventType::free) {
            require_location(object, event.location);
            require_condition(object.child_count == 0, "it contains live objects");
            require_condition(object.tag == event.tag && object.name == (event.name ? event.name : ""),
                              "the tag or name differs");
            if (object.type == ObjectType::block) {
                block_ids_.erase(object.location.memory);
            } else {
                erase_range(object);
            }
            objects.erase(event.id);
        } else {
            require_location(object, event.previous_location);
            require_condition((event.type == EventType::move) ==
                                  (event.location.memory_type == object.location.memory_type),
                              "the event type does not match the memory types");
            erase_range(object);
            object.location = event.location;
            insert_range(object);
        }
    }

    void insert_range(Object& object) {
        if (object.type == ObjectType::allocation)
            object.container_id = block_ids_.at(object.location.memory);
        Object& container = objects.at(object.container_id);
        const std::uint64_t begin = object.location.offset;
        const std::uint64_t end = begin + object.size;
        require_condition(container.location.memory == object.location.memory &&
                              begin >= container.location.offset &&
                              end <= container.location.offset + container.size,
                          "the range is outside its container");
        ++container.child_count;
        if (object.type == ObjectType::alias) return;
        const auto next = container.exclusive_ranges.lower_bound(end);
        require_condition(next == container.exclusive_ranges.begin() || std::prev(next)->second <= begin,
                          "the range overlaps a live one");
        container.exclusive_ranges[begin] = end;
    }

    void erase_range(const Object& object) {
        Object& container = objects.at(object.container_id);
        --container.child_count;
        if (object.type != ObjectType::alias) container.exclusive_ranges.erase(object.location.offset);
    }

    std::mutex mutex_;
    std::map<VkDeviceMemory, std::uint64_t> block_ids_;
};

}  // namespace ashlar::test
