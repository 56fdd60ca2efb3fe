"""The manual's commands and code run, and the files, functions and pages that it names exist.

Its scenes are checked in tests/import, the Python of api.md in tests/python, its ways to install in
tests/install, and its sbatch scripts in tests/cluster and tests/bench.
"""

import os
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from pages import Page, split_commands
from stand_ins import fill_folder

sys.path += [str(Path(__file__).resolve().parents[1] / name) for name in ("cli", "cluster")]

from harness import ENVIRONMENT, PROGRAM, REPOSITORY, CommandTest
from test_mpi import MPI_ENVIRONMENT, MPI_PROGRAM

PAGES = [Page(path) for path in sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")])]
REPOSITORY_PATH = re.compile(
    r"(\.ci|apps|bench|cmake|docs|examples|include|packaging|python|recipes|scripts|src|tests)/[\w./-]+"
)

# Of an option that is given twice, the later counts.
SMALL = ["--resolution", "16x12", "--spp", "2", "--threads", "2"]
PLACEHOLDERS = {
    "COMMAND": "render",
    "SCENE": "examples/shapes.json",
    "INPUT...": "models",
    "DIR": "folder",
    "A": "models/glaze.png",
    "B": "models/glaze.png",
    "N": "3",
    "FILE": "file.txt",
}


def concrete(words):
    """Turns a synopsis into a call: drops what is in brackets, and fills in the placeholders."""
    arguments = []
    depth = 0
    for word in words:
        depth += word.count("[")
        if depth == 0:
            arguments.append(PLACEHOLDERS.get(word, word))
        depth -= word.count("]")
    return arguments


def calls_of(program):
    """Each call in the manual, with its page."""
    return [
        (page, concrete(words))
        for page in PAGES
        for words in page.commands()
        if Path(words[0]).name == program
    ]


def is_viewing(arguments):
    return arguments[:1] == ["view"] and len(arguments) > 1


class Examples(CommandTest):
    def setUp(self):
        super().setUp()
        fill_folder(self.folder, REPOSITORY / "examples")
        self.write("my-recipe.json", *Page(REPOSITORY / "docs/recipes.md").snippets("json"))

    def shrunk(self, arguments):
        if len(arguments) == 1 and arguments[0] not in ("devices", "--version"):
            return [*arguments, "--help"]  # The prose only names the command.
        if arguments[0] == "batch":  # Two pages may fill one folder with different options.
            few = ["--views", "2", "--resolution", "12x12"] if "--recipe" in arguments else []
            return [*arguments, *SMALL, *few, "--replace"]
        return arguments + SMALL if arguments[0] in ("render", "view") else arguments

    def assert_ran_cleanly(self, arguments, result):
        self.assertNotIn("heliograph: warning", result.stderr)
        if "-o" in arguments:
            output = self.folder / arguments[arguments.index("-o") + 1]
            is_sequence = "--frames" in arguments and arguments[0] == "render"
            pattern = f"{output.stem}.*{output.suffix}" if is_sequence else output.name
            self.assertTrue(list(output.parent.glob(pattern)), f"{output.name} was not written")

    def test_commands_run(self):
        calls = [call for call in calls_of("heliograph") if not is_viewing(call[1][1:])]
        self.assertGreater(len(calls), 20)
        for page, (_, *arguments) in calls:
            with self.subTest(" ".join(arguments), page=page.path.name):
                self.assert_ran_cleanly(arguments, self.call(*self.shrunk(arguments)))

    @unittest.skipUnless(PROGRAM.with_name("heliograph-view").exists(), "the viewer is not built")
    def test_viewers_start(self):
        calls = [call for call in calls_of("heliograph") if is_viewing(call[1][1:])]
        self.assertTrue(calls)
        for page, (_, *arguments) in calls:
            command = [PROGRAM, *self.shrunk(arguments), "--no-browser", "--port", "0", "--quiet"]
            with (
                self.subTest(" ".join(arguments), page=page.path.name),
                subprocess.Popen(
                    command, cwd=self.folder, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True
                ) as viewer,
            ):
                address = viewer.stdout.readline()
                viewer.terminate()
                self.assertRegex(address, r"^http://127\.0\.0\.1:")
                self.assertEqual(viewer.wait(), 0)

    @unittest.skipUnless(MPI_PROGRAM.exists() and shutil.which("mpirun"), "MPI is not installed")
    def test_mpi_commands_run(self):
        calls = calls_of("mpirun")
        self.assertTrue(calls)
        for page, words in calls:
            with self.subTest(" ".join(words), page=page.path.name):
                at = [Path(word).name for word in words].index(MPI_PROGRAM.name)
                arguments = words[at + 1 :]
                command = [*words[:at], MPI_PROGRAM, *self.shrunk(arguments)]
                self.assert_ran_cleanly(arguments, self.run_command(command, 0, MPI_ENVIRONMENT))

    def test_python_runs(self):
        if not list(PROGRAM.parent.glob("python/heliograph/_native.*so")):
            self.skipTest("the Python package is not built")
        scripts = {
            page.path.name: "".join(page.snippets("python"))
            for page in PAGES
            if page.snippets("python") and page.path.name != "api.md"
        }
        self.assertIn("README.md", scripts)
        # Importing support finds the package in the build folder, under a sanitizer too.
        environment = ENVIRONMENT | {"PYTHONPATH": str(REPOSITORY / "tests/python")}
        environment["HELIOGRAPH"] = str(PROGRAM)
        for name, script in scripts.items():
            with self.subTest(page=name):
                small = re.sub(r"resolution=\(\d+, \d+\)", "resolution=(16, 12)", script)
                command = [sys.executable, "-B", "-Werror", "-c", f"import support\n{small}"]
                self.run_command(command, 0, environment)

    def test_c_compiles_and_runs(self):
        (library,) = PROGRAM.parent.glob("stage/**/libheliograph.so")
        flags = ["-std=c17", "-Wall", "-Wextra", "-Werror", f"-I{REPOSITORY / 'include'}"]
        if "libasan" in subprocess.check_output(["ldd", library], text=True):
            flags.append("-fsanitize=address,undefined")
        sources = [(page, source) for page in PAGES for source in page.snippets("c")]
        self.assertTrue(sources)
        for page, source in sources:
            with self.subTest(page=page.path.name):
                self.write("example.c", source)
                linking = [library, f"-Wl,-rpath,{library.parent}"]
                self.run_command(["cc", *flags, "example.c", *linking, "-o", "example"], 0)
                self.run_command(["./example"], 0)
        views = {self.read(f"view{view}.png") for view in range(3)}
        self.assertEqual(len(views), 3)


class Names(unittest.TestCase):
    def test_files_exist(self):
        for page in PAGES:
            words = page.code_spans() + [word for words in page.commands() for word in words]
            for path in filter(REPOSITORY_PATH.fullmatch, words):
                if Path(path).name.isupper():
                    continue  # A placeholder, for a file that the reader is to make.
                with self.subTest(path, page=page.path.name):
                    self.assertTrue((REPOSITORY / path).exists())

    def test_scripts_can_be_run_and_know_their_options(self):
        for page in PAGES:
            for script, *arguments in page.commands():
                if not REPOSITORY_PATH.fullmatch(script):
                    continue
                with self.subTest(script, page=page.path.name):
                    self.assertTrue(os.access(REPOSITORY / script, os.X_OK))
                    source = (REPOSITORY / script).read_text()
                    if '"$@"' in source:
                        continue  # It may pass its options on.
                    for option in re.findall(r"(?<![\w-])--[a-z-]+", " ".join(arguments)):
                        self.assertIn(option, source)

    def test_the_library_has_the_functions_of_the_api_page(self):
        headers = "".join(path.read_text() for path in REPOSITORY.glob("include/**/*.h"))
        spans = Page(REPOSITORY / "docs/api.md").code_spans()
        functions = {span for span in spans if re.fullmatch(r"helio_\w+", span)}
        self.assertTrue(functions)
        self.assertEqual(functions - set(re.findall(r"(\w+)\(", headers)), set())

    def test_functions_are_where_the_architecture_page_says(self):
        prose = Page(REPOSITORY / "docs/architecture.md").prose
        places = re.findall(r"`(\w+)`\s+in\s+`(src/[\w/]+\.\w+)`", prose)
        self.assertGreater(len(places), 10)
        for name, path in places:
            with self.subTest(name):
                definition = re.compile(rf"^\w.*\b{name}\b", re.MULTILINE)
                self.assertTrue(definition.search((REPOSITORY / path).read_text()), path)

    def test_links_resolve(self):
        for page in PAGES:
            for link in page.links():
                if link.startswith("https://"):
                    continue
                with self.subTest(link, page=page.path.name):
                    name, _, anchor = link.partition("#")
                    target = page.path.parent / name if name else page.path
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, Page(target).anchors())

    def test_the_readme_leads_to_every_page(self):
        pages = {f"docs/{path.name}" for path in REPOSITORY.glob("docs/*.md")}
        self.assertEqual(pages - set(Page(REPOSITORY / "README.md").links()), set())


class Reading(unittest.TestCase):
    def test_a_line_is_split_into_its_commands(self):
        self.assertEqual(
            split_commands("A='1;2' make x=1 && sudo run 'b c'  # a comment && more"),
            [["make", "x=1"], ["run", "b c"]],
        )

    def test_a_synopsis_becomes_a_call(self):
        synopsis = "render SCENE [-o FILE]... --spp N [OPTION]..."
        self.assertEqual(
            concrete(synopsis.split()), ["render", PLACEHOLDERS["SCENE"], "--spp", "3"]
        )


if __name__ == "__main__":
    unittest.main()
