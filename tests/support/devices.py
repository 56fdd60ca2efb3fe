"""The devices that the Python tests run on."""

import os
import subprocess


def find_devices(program):
    """The CPU, and the first GPU if there is one. With HELIO_REQUIRE_GPU=1, there must be."""
    listing = subprocess.run([program, "devices"], capture_output=True, text=True, check=True)
    if "cuda:0" in listing.stdout.split():
        return ["cpu", "cuda:0"]
    if os.environ.get("HELIO_REQUIRE_GPU", "") not in ("", "0"):
        raise AssertionError(f"HELIO_REQUIRE_GPU is set, but {listing.stderr.strip()}")
    return ["cpu"]
