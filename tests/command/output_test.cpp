#include "command/output_file.hpp"
#include "sandbox.hpp"
#include "support/catch.hpp"
#include "support/units.hpp"

namespace ashlar::tools::command {

TEST_CASE("An output file is replaced atomically") {
    const Sandbox sandbox;
    sandbox.write("out", "old");
    const bool stream_fails = GENERATE(false, true);
    CHECK_THROWS(write_output(sandbox.directory / "out", [&](std::ostream& out) {
        out << "half" << std::flush;
        if (!stream_fails) throw std::runtime_error("stop");
        out.setstate(std::ios::badbit);
    }));
    CHECK(sandbox.read("out") == "old");
    CHECK(std::distance(std::filesystem::directory_iterator(sandbox.directory), {}) == 1);
}

TEST_CASE("Replacing an output file keeps its permissions, and links to it") {
    const Sandbox sandbox;
    constexpr auto owner_only = std::filesystem::perms::owner_read | std::filesystem::perms::owner_write;
    sandbox.write("out", "old");
    permissions(sandbox.directory / "out", owner_only);
    create_symlink("out", sandbox.directory / "link");
    write_output(sandbox.directory / "link", [](std::ostream& out) { out << "new"; });
    CHECK(sandbox.read("out") == "new");
    CHECK(is_symlink(sandbox.directory / "link"));
    CHECK(status(sandbox.directory / "out").permissions() == owner_only);

    create_symlink("later", sandbox.directory / "early-link");
    write_output(sandbox.directory / "early-link", [](std::ostream& out) { out << "new"; });
    CHECK(sandbox.read("later") == "new");
}

TEST_CASE("Byte sizes and counts are formatted with units and separators") {
    CHECK(format_bytes(0.0) == "0 B");
    CHECK(format_bytes(1023.0) == "1023 B");
    CHECK(format_bytes(1536.0) == "1.50 KiB");
    CHECK(format_bytes(10239.0) == "10.0 KiB");
    CHECK(format_bytes(1048575.0) == "1.00 MiB");
    CHECK(format_bytes(std::uint64_t{UINT64_MAX}) == "16.0 EiB");
    CHECK(format_count(999) == "999");
    CHECK(format_count(1002003) == "1,002,003");
    CHECK(format_counted_noun(1, "frame") == "1 frame");
    CHECK(format_counted_noun(1001, "frame") == "1,001 frames");
}

}  // namespace ashlar::tools::command
