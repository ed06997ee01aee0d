#include "import/minimalloc_csv.hpp"

#include "support/catch.hpp"

#include <sstream>

namespace ashlar::tools::minimalloc {
namespace {

Table read_text(const std::string& text) {
    return read_table(trace::LineReader(std::make_unique<std::istringstream>(text), "in.csv"));
}

TEST_CASE("CSV variants from spreadsheets and editors give the same buffers") {
    const std::string text = GENERATE(
        as<std::string>{}, "id,lower,upper,size\na,0,3,1048576\n",
        "\xEF\xBB\xBFid,lower,upper,size\r\na,0,3,1048576",
        "sep=;\nBuffers;;;\n\nID;Lower;Upper;Size\n;;;\na;0;3,00;1.048.576\n\n",
        "id,lower,upper,size\na,0E+00,3.000e+00,1.048576000000000000e+06\n",
        "size\tid\tupper\tlower\n1 048 576\ta\t3\t0\n",
        "# columns: id,lower,upper,size,alignment\nid,lower,upper,size\n# shadows, then fog\na,0,3,1048576\n",
        "# id,lower,upper,size\na,0,3,1048576\n", "#,id,lower,upper,size\n1,a,0,3,1048576\n",
        "id,start,end,size,alignment\n# comment\na,0,2,1048576,\n",
        "\"id\", \"lower\", upper , size,,\n \"a\" , 0.0, +3, \"1,048,576\",,\n");
    CAPTURE(text);
    const Table table = read_text(text);
    REQUIRE(table.buffers.size() == 1);
    const Buffer& buffer = table.buffers[0];
    CHECK(std::tuple(buffer.id, buffer.lower, buffer.upper, buffer.size, buffer.alignment) ==
          std::tuple("a", 0, 3, 1048576U, 1U));
}

TEST_CASE("CSV rows keep quoted text and unknown columns") {
    const std::string row = "\"a, \"\"b\"\"\nc\",-2,3,8,16,note\n";
    const Table table = read_text("id,lower,upper,size,alignment,Comment\n" + row);
    CHECK(table.buffers.at(0).id == "a, \"b\"\nc");
    CHECK(table.buffers.at(0).alignment == 16);
    CHECK(table.header.back() == "Comment");
    CHECK(csv::format_row(table.rows.at(0)) == row);
}

TEST_CASE("an invalid CSV row is rejected with its line number") {
    const auto [row, expected] = GENERATE(table<std::string, std::string>({
        {"b,0,1,-4", "size is '-4'"},
        {"b,0,1,1.024", "size is '1.024'"},
        {"b,0,1,1.05E+06", "size is '1.05E+06'"},
        {"b,0,1,99999999999999999999", "size is '9999"},
        {"b,0,1", "size is ''"},
        {"b,x,1,4", "lower is 'x'"},
        {"#7,x,1,4", "lower is 'x'"},
        {"b,2,2,4", "the lifetime is empty"},
        {"b,0,1,4,3", "alignment is 3"},
        {"b,0,1,4,4,4", "the row has 6 fields"},
        {"a,0,1,4", "id 'a' is already used at line 2"},
        {"\"b,0,1,4", "the row at line 3 has an unterminated quote"},
    }));
    CHECK_THROWS_WITH(read_text("id,lower,upper,size,alignment\na,0,1,4,1\n" + row),
                      Catch::Matchers::StartsWith("in.csv:3: " + expected));
}

TEST_CASE("a CSV header must have each required column once") {
    CHECK_THROWS_WITH(read_text(""), Catch::Matchers::StartsWith("in.csv:1: no header"));
    CHECK_THROWS_WITH(read_text("id,lower,upper\n"), "in.csv:1: the header has no column 'size'");
    CHECK_THROWS_WITH(read_text("id,lower,upper,end,size\n"),
                      "in.csv:1: the columns 'upper' and 'end' have the same meaning");
}

}  // namespace
}  // namespace ashlar::tools::minimalloc
