# shellcheck shell=bash
# Sourced by the scripts in .ci/, after tools/common.sh.

# run_stage NAME COMMAND...: runs the command and prints its duration. The caller's `set -e` stops at a failure.
run_stage() {
    local start=$SECONDS
    echo "== $1"
    "${@:2}"
    echo "== $1: $((SECONDS - start)) s"
}

# install_conda_packages PREFIX PACKAGE...: installs from conda-forge, unless PREFIX already holds exactly these packages.
install_conda_packages() {
    local prefix=$1
    shift
    [[ -f $prefix/.packages && $(<"$prefix/.packages") == "$*" ]] && return
    has_command micromamba || die "micromamba is required to install $* from conda-forge"
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
    echo "$*" >"$prefix/.packages"
}

# Installs ESLint, Prettier and Puppeteer, in the versions of tests/report/package-lock.json.
install_node_packages() {
    has_command npm || die "Node.js 26 or later, with npm, is required to check the HTML pages"
    npm ci --prefix tests/report --engine-strict --ignore-scripts --prefer-offline --no-audit --no-fund --loglevel error
}
