#!/usr/bin/env bash
# Tests the HTML pages in headless Chromium and Firefox. It needs build/ashlar.
# Arguments go to `node --test`, such as --test-name-pattern=firefox.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/common.sh
source .ci/stage.sh

install_missing chromium firefox-esr
install_node_packages
node --test "$@" tests/report/pages.test.js
