"""The installed manual page, as a reader sees it."""

import re
import shutil
import unittest

from installing import InstallTest


@unittest.skipUnless(shutil.which("mandoc"), "mandoc is not installed")
class ManPage(InstallTest):
    def setUp(self):
        super().setUp()
        self.page = self.install() / "share/man/man1/heliograph.1"

    def test_it_is_well_formed(self):
        self.assertEqual(self.output_of("mandoc", "-Tlint", "-Wwarning", self.page), "")

    def test_it_says_what_the_reference_says_of_every_option(self):
        overstruck = self.output_of("mandoc", "-Tascii", self.page)
        text = " ".join(re.sub(".\b", "", overstruck).split())
        reference = self.call("--help=markdown").stdout.replace("\\|", "|")
        rows = re.findall(r"^\| `(.*?)` \| (.*?) \| (.*) \|$", reference, re.MULTILINE)
        self.assertEqual(len(rows), reference.count("\n| `"))
        self.assertIn("--set roulette=on|off", [synopsis for synopsis, _, _ in rows])
        for synopsis, default, meaning in rows:
            entry = f"{synopsis} {meaning}" + (f" Default: {default}" if default else "")
            self.assertTrue(entry.replace("`", "") in text, entry)
        self.assertNotRegex(text, r"`|\]\(")

    def test_the_pages_that_it_names_are_installed(self):
        names = set(re.findall(r"\w+\.md\b", self.page.read_text()))
        pages = {path.name for path in self.page.parents[2].glob("doc/heliograph/docs/*.md")}
        self.assertTrue(names)
        self.assertEqual(names - pages, set())

    def test_its_date_can_be_fixed(self):
        program = self.page.parents[3] / "bin/heliograph"
        page = self.output_of(program, "--help=man", SOURCE_DATE_EPOCH="86400")
        self.assertIn(" 1970-01-02 ", page.splitlines()[0])
