#!/usr/bin/env python3
"""The `heliograph` command of a wheel: it becomes the program that lies inside the package."""

import importlib.util
import os
import signal
import sys

# To import the package would load NumPy, which takes as long as a thumbnail.
package = importlib.util.find_spec("heliograph")
folders = (package and package.submodule_search_locations) or []

# Python ignores these, and the program would inherit that.
for number in (signal.SIGPIPE, signal.SIGXFSZ):
    signal.signal(number, signal.SIG_DFL)

for folder in folders:
    program = f"{folder}/bin/heliograph"
    if os.access(program, os.X_OK):
        os.execv(program, sys.argv)
sys.exit("heliograph: error: the Python package has lost its program; install it again")
