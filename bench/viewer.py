#!/usr/bin/env python3
"""Measures how soon, and how often, the viewer's frames follow its camera.

It makes the requests that the page does, and stops the clock when a frame's last byte is in.
"""

import argparse
import http.client
import json
import math
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

MOVES_A_SECOND = 120  # A quick mouse's.
RADIANS_A_SECOND = 0.5
PATIENCE_SECONDS = 120


class Client:
    """One connection to the viewer."""

    def __init__(self, address: str) -> None:
        parts = urlsplit(address)
        self.folder = parts.path
        self.connection = http.client.HTTPConnection(parts.netloc, timeout=PATIENCE_SECONDS)

    def request(self, name: str, body: object = None) -> bytes:
        method, data = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        self.connection.request(method, self.folder + name, data)
        response = self.connection.getresponse()
        content = response.read()
        if response.status != 200:
            raise ValueError(content.decode())
        return content

    def edit(self, edits: dict[str, Any]) -> int:
        """Returns the version of the view that the edits make."""
        return int(json.loads(self.request("settings", edits))["version"])

    def frame(self, after: int) -> tuple[Any, bytes]:
        """The status, and the picture if there is a new one."""
        line, _, image = self.request(f"frame?after={after}").partition(b"\n")
        return json.loads(line), image


@dataclass
class Arrival:
    time: float
    frame: Any
    size: int


class Screen(threading.Thread):
    """Receives frames until the viewer quits."""

    def __init__(self, address: str) -> None:
        super().__init__(daemon=True)
        self.client = Client(address)
        self.arrivals: list[Arrival] = []
        self.changed = threading.Condition()
        self.status: Any = {"serial": 0, "isStopping": False}

    def run(self) -> None:
        while not self.status["isStopping"]:
            try:
                status, image = self.client.frame(self.status["serial"])
            except ConnectionError:
                return  # It may quit between two requests. Too early, and `first` says so.
            with self.changed:
                self.status = status
                if image:
                    self.arrivals.append(Arrival(time.perf_counter(), status["frame"], len(image)))
                self.changed.notify_all()

    def first(self, wanted: Callable[[Any], bool]) -> Arrival:
        """Waits for a frame of which that holds."""
        with self.changed:
            found = self.changed.wait_for(
                lambda: next((each for each in self.arrivals if wanted(each.frame)), None),
                PATIENCE_SECONDS,
            )
        if not found:
            sys.exit(f"no frame came; the last status was {self.status}")
        return found


@dataclass
class Move:
    time: float
    version: int


class Bench:
    def __init__(self, address: str) -> None:
        self.client = Client(address)
        self.screen = Screen(address)
        self.screen.start()
        self.screen.first(lambda frame: not frame["isPreview"])
        self.camera = self.screen.status["camera"]
        self.angle = 0.0

    def move(self, radians: float, sway: float) -> Move:
        """Orbits about +Y. With a `sway` the camera swings to and fro, to stay inside a hall."""
        self.angle += radians
        angle = sway * math.sin(self.angle / sway) if sway else self.angle
        eye, pivot = self.camera["eye"], self.camera["lookAt"]
        x, z = eye[0] - pivot[0], eye[2] - pivot[2]
        cos, sin = math.cos(angle), math.sin(angle)
        moved = [pivot[0] + x * cos + z * sin, eye[1], pivot[2] + z * cos - x * sin]
        points = {"--eye": moved, "--look-at": pivot}
        start = time.perf_counter()
        edits = {name: ",".join(map(repr, point)) for name, point in points.items()}
        return Move(start, self.client.edit(edits))

    def delay(self, move: Move) -> float:
        return self.screen.first(lambda frame: frame["version"] >= move.version).time - move.time

    def await_full_picture(self, version: int, fact: str) -> None:
        self.screen.first(
            lambda frame: frame["version"] == version and not frame["isPreview"] and frame[fact]
        )

    def single_moves(self, samples: int, fact: str, count: int, sway: float) -> list[float]:
        """Moves each time that a full-size frame has `fact`, at varied moments after."""
        self.client.edit({"--spp": str(samples)})
        move = self.move(0.01, sway)
        delays = []
        for index in range(count):
            self.await_full_picture(move.version, fact)
            time.sleep(0.1 * index / count)
            move = self.move(0.01, sway)
            delays.append(self.delay(move))
        return delays

    def drag(self, seconds: float, sway: float) -> list[Move]:
        moves = []
        start = last = time.perf_counter()
        while (now := time.perf_counter()) < start + seconds:
            moves.append(self.move(RADIANS_A_SECOND * (now - last) + 1e-6, sway))
            last = now
            time.sleep(max(now + 1 / MOVES_A_SECOND - time.perf_counter(), 0))
        return moves


def report_delays(label: str, delays: list[float]) -> None:
    milliseconds = sorted(1000 * delay for delay in delays)
    print(
        f"Move to frame, {label}: median {statistics.median(milliseconds):.0f} ms,"
        f" 95% within {milliseconds[math.ceil(0.95 * len(delays)) - 1]:.0f} ms,"
        f" longest {milliseconds[-1]:.0f} ms, of {len(delays)} moves"
    )


def report_orbit(arrivals: list[Arrival], seconds: float) -> None:
    frames = sorted((each.frame for each in arrivals), key=lambda frame: frame["width"])
    least, middle = frames[0], frames[len(frames) // 2]
    views = len({frame["version"] for frame in frames})
    rendering = 1000 * statistics.median(frame["seconds"] for frame in frames)
    print(
        f"Orbit: {views / seconds:.1f} frames a second;"
        f" median {middle['width']}x{middle['height']} at {middle['samples']} spp,"
        f" least {least['width']}x{least['height']};"
        f" {rendering:.1f} ms to render and {statistics.fmean(a.size for a in arrivals) / 1e3:.0f}"
        " kB a frame"
    )


def measure(address: str, arguments: argparse.Namespace) -> None:
    bench = Bench(address)
    status = bench.screen.status
    print(
        status["scene"]["name"], status["values"]["--resolution"], status["device"]["description"]
    )
    sway = math.radians(arguments.sway)
    bench.drag(1, sway)  # The viewer learns what size it has time for.
    moves = bench.drag(arguments.seconds, sway)
    report_delays("in a drag", [bench.delay(move) for move in moves])
    start, end = moves[0].time, moves[-1].time
    report_orbit([each for each in bench.screen.arrivals if start <= each.time < end], end - start)
    report_delays("from rest", bench.single_moves(1, "isLossless", arguments.moves, sway))
    report_delays("while refining", bench.single_moves(10**6, "samples", arguments.moves, sway))
    bench.client.request("quit", {})
    bench.screen.join()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=5, help="the length of the orbit")
    parser.add_argument("--moves", type=int, default=10, help="single moves of each kind")
    parser.add_argument("--sway", type=float, default=0, help="orbit only so many degrees each way")
    parser.add_argument("program", help="the path of heliograph")
    parser.add_argument("scene")
    parser.add_argument("options", nargs=argparse.REMAINDER, help="for heliograph view")
    arguments = parser.parse_args()
    command = [arguments.program, "view", arguments.scene, "--no-browser", "--quiet"]
    command += ["--resolution", "1280x720", *arguments.options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as viewer:
        try:
            address = viewer.stdout.readline().strip() if viewer.stdout else ""
            if not address:
                sys.exit("the viewer did not start")
            measure(address, arguments)
        finally:
            viewer.terminate()


if __name__ == "__main__":
    main()
