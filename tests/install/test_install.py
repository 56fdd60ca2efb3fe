"""What `cmake --install` gives, used from outside the checkout after it has been moved."""

import os
import re

from installing import (
    BUILD,
    COLLADA_MODEL,
    ENVIRONMENT,
    EXAMPLE,
    HAS_MPI,
    REPOSITORY,
    InstallTest,
    unless_sanitized,
)


class Installed(InstallTest):
    def setUp(self):
        super().setUp()
        self.prefix = self.install()
        self.library = self.find(self.prefix, "libheliograph.so")

    def test_the_commands_render(self):
        self.assert_commands_work(self.prefix)
        self.assertEqual((self.prefix / "bin/heliograph-mpi").exists(), HAS_MPI)

    def test_a_missing_helper_program_is_named(self):
        helper = self.find(self.prefix, "heliograph-importer")
        helper.unlink()
        result = self.run_command([self.prefix / "bin/heliograph", "info", COLLADA_MODEL], 1)
        self.assertIn(f"{helper.resolve()}, which is missing", result.stderr)

    def test_an_installed_example_scene_finds_its_models(self):
        scene = self.prefix / "share/doc/heliograph/examples/models.json"
        result = self.run_command([self.prefix / "bin/heliograph", "info", scene], 0)
        self.assertEqual(
            result.stdout, self.call("info", REPOSITORY / "examples/models.json").stdout
        )

    @unless_sanitized
    def test_the_example_builds_with_find_package(self):
        self.assertLessEqual(len((EXAMPLE / "render.c").read_text().splitlines()), 30)
        self.assert_find_package_works(self.prefix)

    @unless_sanitized
    def test_the_example_builds_with_pkg_config(self):
        self.assert_pkg_config_works(self.prefix)

    def test_the_library_exports_the_public_functions_and_nothing_else(self):
        headers = "".join(path.read_text() for path in self.prefix.glob("include/**/*.h"))
        declared = set(re.findall(r"^HELIO_API [^(]*?(\w+)\(", headers, re.MULTILINE))
        self.assertIn("helio_scene_load", declared)
        self.assertEqual({name for name in declared if not name.startswith("helio_")}, set())
        listing = self.output_of("nm", "--dynamic", "--defined-only", "-j", self.library)
        self.assertEqual(set(listing.split()), declared)

    def test_the_soname_is_not_that_of_a_release_with_smaller_structs(self):
        self.assertIn("soname: [libheliograph.so.2]", self.output_of("readelf", "-d", self.library))

    def test_no_library_is_sought_in_the_working_folder(self):
        """To the loader, that is what an empty or a relative entry means."""
        built = [path for path in BUILD.glob("heliograph*") if os.access(path, os.X_OK)]
        helper = self.find(self.prefix, "heliograph-importer")
        for path in [self.library, helper, *self.prefix.glob("bin/*"), *built]:
            with self.subTest(path):
                listing = self.output_of("readelf", "-d", path)
                (search_path,) = re.findall(r"Library r(?:un)?path: \[(.*)\]", listing)
                for entry in search_path.split(":"):
                    self.assertRegex(entry, r"^(\$ORIGIN|/)")
                if path not in built:
                    self.assertNotIn(str(REPOSITORY), search_path)

    def test_open_image_denoise_is_found_beside_the_library(self):
        parts = list(REPOSITORY.glob("build/oidn/lib/libOpenImageDenoise*"))
        if not parts:
            self.skipTest("scripts/get-oidn has not installed Open Image Denoise")
        for part in parts:
            (self.library.parent / part.name).symlink_to(part)
        command = [self.prefix / "bin/heliograph", "render", self.write_scene(), "--denoise=oidn"]
        result = self.run_command(command, 0, ENVIRONMENT | {"HELIO_OIDN_LIBRARY": ""})
        self.assertIn("denoising with Open Image Denoise", result.stderr)
