# shellcheck shell=bash
# Sourced by run.sh, test.sh and the scripts in .ci/.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)

# Debian's and Ubuntu's names for what the build and the tests need.
# shellcheck disable=SC2034 # Used by the scripts that source this one.
packages=(g++ cmake ninja-build libvulkan-dev libvulkan-volk-dev mesa-vulkan-drivers vulkan-validationlayers
    catch2 libbenchmark-dev libcli11-dev nlohmann-json3-dev libssl-dev python3 glslang-tools libstb-dev)

core_count=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$core_count}

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

has_command() { command -v "$1" >/dev/null; }

# Installs the named packages that are missing. Without apt it does nothing, and build_preset lists the dependencies.
install_missing() {
    has_command apt-get && has_command dpkg-query || return 0
    local package missing=() as_root=()
    for package; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        has_command sudo || die "run this as root, then try again: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}"
    # One broken third-party source fails the update, though the packages may still install.
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" ||
        die "could not install ${missing[*]}"
}

# An older CMake rejects CMakePresets.json with an error that does not name the required version.
require_cmake() {
    local required_version=4.4 version
    has_command cmake || die "CMake $required_version or later is required, but there is no cmake in PATH"
    version=$(cmake --version | sed -n '1s/.* version //p')
    printf '%s\n' "$required_version" "$version" | sort --check=quiet --version-sort ||
        die "CMake $required_version or later is required, but $(command -v cmake) is version $version"
}

# build_preset PRESET [TARGET]: configures and builds, without changing the caller's working directory.
build_preset() (
    local errors compiler_error
    cd "$root" || exit
    require_cmake
    if ! errors=$(cmake --preset "$1" 2>&1 >/dev/null); then
        compiler_error=$(grep --only-matching "Ashlar's tools require.*" <<<"$errors") && die "$compiler_error"
        echo "$errors" >&2
        die "configuration failed. Ashlar's tools need Ninja, the Vulkan headers, loader and validation layer,
a Vulkan driver such as Mesa's Lavapipe, volk with its volk.c, Catch2, Google Benchmark, CLI11, nlohmann/json,
OpenSSL, glslang and stb."
    fi
    [[ -z $errors ]] || echo "$errors" >&2
    cmake --build --preset "$1" --target "${2:-all}"
)
