#!/usr/bin/env bash
# Installs missing packages, builds the ashlar command and runs it with the given arguments.
# Without arguments, it replays a recorded trace with verification and defragmentation.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$(readlink -f "$0")")/common.sh"

# Standard input and output are reserved for the command.
{
    install_missing "${packages[@]}"
    build_preset release ashlar_command
} >&2 </dev/null

(($#)) || set -- replay "$root/data/traces/supertuxkart-vulkan.trace" --verify --defragment
exec "$root/build/ashlar" "$@"
