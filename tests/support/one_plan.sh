#!/bin/sh
# Runs a GLib test program with several -p. It prints a plan for each, and TAP allows only one.
output=$("$@")
status=$?
printf '%s\n' "$output" | awk '/^(not )?ok / { tests++ } !/^1\.\./ { print } END { print "1.." tests }'
exit $status
