# The pages are compiled into the program. Their scripts are ES modules, which are concatenated in dependency order
# without `import` and `export`, so top-level names must be unique within a page.
function(ashlar_read_page_files variable)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/page/ OUTPUT_VARIABLE files)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(joined "")
  foreach(file IN LISTS files)
    file(READ ${file} text)
    string(REGEX REPLACE "\nimport [^;]*;" "" text "${text}")
    string(REPLACE "\nexport " "\n" text "${text}")
    string(APPEND joined "${text}\n")
  endforeach()
  set(${variable} "${joined}" PARENT_SCOPE)
endfunction()

ashlar_read_page_files(PAGE_STYLE style.css)
ashlar_read_page_files(SHARED_SCRIPT
  numbers.js format.js dom.js tooltip.js widgets.js table.js
  blocks.js strip.js strip_view.js closeup.js map.js allocation_table.js explorer.js)
ashlar_read_page_files(COMPARISON_SCRIPT
  comparison/selection.js comparison/series.js comparison/axes.js comparison/line_chart.js comparison/pareto.js
  comparison/ranking.js comparison/metrics.js comparison/timeline.js comparison/trace.js comparison/main.js)
ashlar_read_page_files(DUMP_SCRIPT dump/treemap.js dump/totals.js dump/waste.js dump/main.js)
configure_file(page_text.hpp.in report/page_text.hpp @ONLY)

ashlar_add_tool_library(report
  SOURCES comparison_csv.cpp comparison_json.cpp comparison_page.cpp dump_json.cpp dump_page.cpp page.cpp
          comparison_latex.cpp comparison_svg.cpp publication.cpp
  LINKS ashlar_compare ashlar_import)
target_link_libraries(ashlar_report PRIVATE ashlar_json)
target_include_directories(ashlar_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(ashlar_report PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
