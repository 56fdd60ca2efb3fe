#!/bin/sh
# Runs the test after which this file is named.
exec "$(dirname "$0")/heliograph-tests" "$(basename "$0")"
