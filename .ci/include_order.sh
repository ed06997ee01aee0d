#!/usr/bin/env bash
# Fails if a source file includes a header from a later layer, or from a later directory of its own layer.
set -euo pipefail
cd "$(dirname "$0")/.."

# Lowest first. Directories joined by a comma have equal rank and must not include each other.
# A subdirectory that is not listed has the rank of its parent, so list it here before its siblings include it.
order=(
    base tlsf "buddy,linear"
    allocator/{include,aliasing,common,blocks,arena,core,defragmentation,statistics} allocator
    vulkan_backend/{include,device,memory,context,resources,defragmentation,residency,diagnostics,profiling,buffers,transfer,transient} vulkan_backend
    vulkan_backend/vma
    tools bench tests
)
include_directories=(. {base,tlsf,buddy,linear,allocator,vulkan_backend,vulkan_backend/vma}/include tools bench tests)

git ls-files --cached --others --exclude-standard -- '*.cpp' '*.hpp' '*.c' '*.h' |
    awk -v order="${order[*]}" -v include_directories="${include_directories[*]}" '
    function get_parent(path) { return sub(/\/[^\/]*$/, "", path) ? path : "" }

    # Returns the innermost directory of `order` that contains `path`, or "".
    function get_component(path) {
        while (path != "" && !(path in rank)) path = get_parent(path)
        return path
    }

    # Returns the repository file that `name` refers to in `file`, or "" for a system or generated header.
    function resolve_include(file, name,    layer, directories, count, i, path) {
        layer = substr(file, 1, index(file, "/") - 1)
        count = split(get_parent(file) " " layer " " include_directories, directories, " ")
        for (i = 1; i <= count; ++i) {
            path = directories[i] "/" name
            sub(/^\.\//, "", path)
            while (sub(/[^\/.]+\/\.\.\//, "", path)) {}
            if (path in files) return path
        }
        return ""
    }

    function check_file(file,    component, line, line_number, parts, header, dependency) {
        component = get_component(file)
        while (component != "" && (getline line <file) > 0) {
            ++line_number
            if (line !~ /^ *# *include *["<]/) continue
            split(line, parts, /["<>]/)
            header = resolve_include(file, parts[2])
            dependency = get_component(header)
            if (dependency == "" || dependency == component || rank[dependency] < rank[component]) continue
            printf "%s:%d: %s/ must not include %s\n", file, line_number, component, header
            has_failed = 1
        }
        close(file)
    }

    { files[$0]; file_list[NR] = $0 }
    END {
        for (i = split(order, groups, " "); i > 0; --i)
            for (j = split(groups[i], members, ","); j > 0; --j) rank[members[j]] = i
        for (i = 1; i <= NR; ++i) check_file(file_list[i])
        exit has_failed
    }'
