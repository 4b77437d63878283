#!/bin/sh
# For the thread sanitizer, which is slow: those of the API's tests in which threads meet.
exec "$DYNPG_SOURCE/tests/support/one_plan.sh" tests/api-test \
    -p /control -p /lifetime -p /team -p /users -p /operating -p /verdicts -p /edits
