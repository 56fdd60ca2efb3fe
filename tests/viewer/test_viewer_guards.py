"""Who the viewer answers, what it refuses, and how it starts and ends."""

import http.client
import shutil
import socket
import subprocess
import time
from pathlib import Path
from urllib.parse import urlsplit

from running import ENVIRONMENT, PATIENCE_SECONDS, PROGRAM, ViewerTest


class GuardTest(ViewerTest):
    def start(self, *arguments, **more):
        super().start(self.write_scene(), *arguments, **more)
        self.port = urlsplit(self.address).port
        self.page = urlsplit(self.address).path

    def ask(self, path, method="GET", body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        self.addCleanup(connection.close)
        connection.request(method, path, body, headers)
        return connection.getresponse()

    def assert_start_fails(self, program, arguments, code, message):
        result = subprocess.run(
            [program, "view", "--no-browser", *arguments],
            cwd=self.folder,
            env=ENVIRONMENT,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
            check=False,
        )
        self.assertEqual((result.returncode, result.stdout), (code, ""), result.stderr)
        self.assertIn(message, result.stderr)

    def test_every_request_needs_the_token(self):
        self.start()
        token = self.page.strip("/")
        near_miss = token[:-1] + ("1" if token[-1] == "0" else "0")
        for folder in ("/", f"/{near_miss}/", f"/{token[:-1]}/", f"/{token}0/"):
            for name in ("", "main.js", "frame", "command", "picture.png"):
                self.assertEqual(self.ask(folder + name).status, 403, folder + name)
            self.assertEqual(self.ask(folder + "quit", "POST", "{}").status, 403)
        self.assertEqual(self.ask(self.page).status, 200)
        self.assertEqual(self.ask(self.page[:-1]).getheader("Location"), self.page)
        self.start()
        self.assertNotIn(token, self.page)

    def test_slow_connections_without_the_token_cannot_lock_the_owner_out(self):
        self.start()
        self.client.frame(0)
        own_socket = self.client.connection.sock
        for count in (130, 770):
            for index in range(count):
                slow = self.enterContext(socket.create_connection(("127.0.0.1", self.port)))
                slow.sendall(b"GET / HTTP/1.1\r\nHost: " if index % 2 else b"")
            self.assertEqual(self.ask(self.page).status, 200)
            self.client.frame(0)
            self.assertIs(self.client.connection.sock, own_socket)

    def test_host_and_origin_must_be_the_pages_own(self):
        self.start()
        own = f"127.0.0.1:{self.port}"
        for host in (own, "localhost:9000", "LOCALHOST", "[::1]:9000"):
            self.assertEqual(self.ask(self.page, Host=host, Origin=f"http://{host}").status, 200)
        for host in ("example.test", "127.0.0.1.example.test", "localhost:80@example.test", ""):
            self.assertEqual(self.ask(self.page, Host=host).status, 403, host)
        for origin in ("http://example.test", "null", "http://127.0.0.1:1", f"https://{own}"):
            self.assertEqual(self.ask(self.page + "quit", "POST", "{}", Origin=origin).status, 403)
        self.assertFalse(self.client.frame(0)[0]["isStopping"])

    def test_it_listens_on_loopback_alone(self):
        self.start()
        tables = [Path(f"/proc/net/{name}") for name in ("tcp", "tcp6")]
        lines = [
            line for table in tables if table.exists() for line in table.read_text().splitlines()
        ]
        sockets = [line.split() for line in lines]
        listening = [s[1] for s in sockets if s[3] == "0A" and s[1].endswith(f":{self.port:04X}")]
        self.assertEqual(listening, [f"0100007F:{self.port:04X}"])

    def test_it_serves_no_files_and_the_page_may_load_nothing_else(self):
        self.start()
        for name in (
            "scene.json",
            "./scene.json",
            "%2e%2e/scene.json",
            f"{self.folder}/scene.json",
        ):
            self.assertEqual(self.ask(self.page + name).status, 404, name)
        response = self.ask(self.page)
        self.assertIn("default-src 'none'", response.getheader("Content-Security-Policy"))
        self.assertEqual(response.getheader("Referrer-Policy"), "no-referrer")

    def test_the_page_cannot_name_a_file(self):
        self.start()
        before = self.client.request("command")
        image = self.write("sky.ppm", "P3 2 1 255 255 0 0 255 0 0")
        for name in ("--env", "--asset-root", "--output", "--stats", "--scene", "--port", "-o"):
            with self.assertRaisesRegex(ValueError, "cannot open files|not a setting"):
                self.client.edit({"--spp": "1", name: image})
        self.assertEqual(self.client.request("command"), before)

    def test_malformed_requests_are_refused(self):
        self.start()
        bodies = ("", "[]", "{", '{"--spp": 3}', '{"--spp": "0"}', '{"--ground": "no"}', b"\xff")
        for name in ("settings", "focus", "pause"):
            for body in bodies:
                self.assertEqual(self.ask(self.page + name, "POST", body).status, 400, body)
        self.assertEqual(self.ask(self.page + "focus", "POST", '{"x": 2, "y": 0}').status, 400)
        too_long = {"Content-Length": "1000000"}
        self.assertEqual(self.ask(self.page + "settings", "POST", **too_long).status, 413)
        self.assertEqual(self.ask(self.page + "quit").status, 404)
        self.assertEqual(self.ask(self.page + "frame?after=nan&pixelSeconds=-1e999").status, 200)
        self.assertEqual(self.settled().shape, (64, 96, 3))

    def test_the_browser_gets_a_ticket_that_serves_once_in_place_of_the_token(self):
        opened = self.folder / "opened"
        self.write("xdg-open", f"#!/bin/sh\necho \"$@\" > '{opened}'\n")
        (self.folder / "xdg-open").chmod(0o755)
        self.start(browser="", environment=ENVIRONMENT | {"PATH": str(self.folder)})
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (opened.exists() and opened.read_text()) and time.monotonic() < deadline:
            time.sleep(0.01)
        ticket = urlsplit(opened.read_text().strip())
        self.assertEqual(ticket.port, self.port)
        self.assertNotIn(self.page.strip("/"), ticket.path)
        self.assertEqual(self.ask(ticket.path).getheader("Location"), self.page)
        self.assertEqual(self.ask(ticket.path).status, 403)

    def test_a_port_can_be_chosen_unless_it_is_taken(self):
        self.start()
        port = self.port
        self.assert_start_fails(PROGRAM, ["scene.json", f"--port={port}"], 1, "another --port")
        self.client.request("quit", {})
        self.assertEqual(self.process.wait(PATIENCE_SECONDS), 0)
        self.start(f"--port={port}")
        self.assertEqual(self.port, port)

    def test_a_bad_start_says_why(self):
        scene = self.write_scene()
        self.assert_start_fails(PROGRAM, ["absent.json"], 1, "absent.json")
        self.assert_start_fails(PROGRAM, [scene, "--camera", "rear"], 2, '"rear"')
        self.assert_start_fails(PROGRAM, [scene, "--port", "65536"], 2, "--port")
        alone = shutil.copy(PROGRAM, self.folder)
        self.assert_start_fails(alone, [scene], 1, "heliograph-view: No such file")
