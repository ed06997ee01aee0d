#pragma once

#include "replay/staging.hpp"

#include <map>

namespace ashlar::tools {

/// Fills resources with patterns and checks them later, through a mapping where possible.
class Verifier {
public:
    explicit Verifier(const Device& device);

    void fill(const Resource& resource);
    /// The result may be delayed until `get_staging().finish()`.
    void check(const Resource& resource);

    Staging& get_staging() { return staging_; }
    std::uint64_t get_verified_bytes() const { return verified_bytes_; }
    /// For each corrupt resource's line, the position of its first wrong byte.
    const std::map<std::uint64_t, std::uint64_t>& get_corruption() const { return corruption_; }

private:
    bool check_in_place(const Resource& resource);
    Staging::Chunk get_scratch_chunk(const Resource& resource, std::uint64_t position);
    void compare(const Staging::Chunk& chunk);

    std::uint64_t verified_bytes_ = 0;
    std::map<std::uint64_t, std::uint64_t> corruption_;
    std::vector<std::byte> scratch_;
    Staging staging_;
};

}  // namespace ashlar::tools
