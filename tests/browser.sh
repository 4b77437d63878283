#!/bin/sh
# The dashboard in Chromium.
if ! command -v node >/dev/null || ! command -v chromium >/dev/null || [ ! -d "$DYNPG_SOURCE/node_modules" ]; then
    echo '1..0 # SKIP needs node, chromium and "npm ci"'
    exit
fi
exec node --test-reporter=tap "$DYNPG_SOURCE/tests/browser/dashboard.js"
