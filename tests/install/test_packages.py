"""The Debian packages and the tarball, made from the build that is there."""

import re

from installing import BUILD, HAS_MPI, REPOSITORY, InstallTest, unless_sanitized

GLIBC = re.compile(r"lib(c|m|mvec|dl|pthread|rt)\.so")


@unless_sanitized
class Packages(InstallTest):
    def test_the_debian_packages(self):
        quickly = "CPACK_DEBIAN_COMPRESSION_TYPE=gzip"
        self.output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-D", quickly)
        (package,) = self.folder.glob("heliograph_*.deb")
        self.output_of("dpkg-deb", "--extract", package, "root")
        prefix = self.folder / "root/usr"
        self.assertEqual(list(prefix.parent.iterdir()), [prefix])
        self.assert_commands_work(prefix)
        for name in (
            "include/heliograph.h",
            "share/doc/heliograph/copyright",
            "share/man/man1/heliograph.1.gz",
            "share/bash-completion/completions/heliograph",
            "share/zsh/vendor-completions/_heliograph",
            "share/fish/vendor_completions.d/heliograph.fish",
        ):
            self.assertTrue((prefix / name).is_file(), name)

        needs = self.output_of("dpkg-deb", "--field", package, "Depends")
        for name in ("libc6", "libopenexr", "libdraco", "libjansson", "libassimp"):
            self.assertIn(name, needs)
        self.assertNotRegex(needs, "mpi|-dev|heliograph")
        if HAS_MPI:
            (package,) = self.folder.glob("heliograph-mpi_*.deb")
            needs = self.output_of("dpkg-deb", "--field", package, "Depends")
            self.assertRegex(needs, r"heliograph \(= .*mpi")
            self.assertIn("./usr/bin/heliograph-mpi\n", self.output_of("dpkg-deb", "-c", package))

    def test_the_tarball(self):
        self.output_of(REPOSITORY / "packaging/tarball.sh", BUILD, ".")
        (tarball,) = self.folder.glob("heliograph-*.tar.gz")
        self.output_of("tar", "--extract", "--file", tarball)
        unpacked = self.folder / tarball.name.removesuffix(".tar.gz")
        prefix = unpacked.rename(self.folder / "moved").resolve()
        self.assert_commands_work(prefix)
        self.assert_find_package_works(prefix)
        self.assert_pkg_config_works(prefix)

        # This machine has every library, so working here does not show that none is missing.
        programs = [*prefix.glob("bin/*"), self.find(prefix, "heliograph-importer")]
        for user in [*programs, self.folder / "render", *prefix.rglob("lib*.so.*")]:
            for name, path in self.libraries_of(user).items():
                self.assertEqual(path.is_relative_to(prefix), not GLIBC.match(name), (user, path))
        notices = prefix / "share/doc/heliograph/libraries"
        for library in ("openexr", "draco", "jansson", "assimp"):
            self.assertIn("Copyright", self.find(notices, f"{library}_*").read_text())
