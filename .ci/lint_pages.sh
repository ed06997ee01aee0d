#!/usr/bin/env bash
# Runs ESLint on the scripts of the HTML pages, and on their tests, and checks their format with Prettier.
# With --write as its argument, it reformats them.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/common.sh
source .ci/stage.sh

install_node_packages
tests/report/node_modules/.bin/eslint --config tests/report/eslint.config.js --max-warnings 0 tools tests
tests/report/node_modules/.bin/prettier --config tests/report/package.json --log-level warn "${1:---check}" \
    'tools/report/page/**/*.js' 'tests/report/*.js'
