"""The archive and the .deb, unpacked outside the checkout and then moved."""

import os
import re
import shlex

import pytest
from installing import (
    BUILD,
    EXAMPLES,
    HERE,
    ROOT,
    build,
    call,
    check_examples,
    check_maxwell,
    on_two_ranks,
    setting,
)

VERSION = setting("CMAKE_PROJECT_VERSION")
MINOR_VERSION = VERSION.rpartition(".")[0]
LIB = setting("CMAKE_INSTALL_LIBDIR")


def pack(generator, pattern, folder):
    call("cpack", "-G", generator, "-B", folder, cwd=BUILD)
    (package,) = folder.glob(pattern)
    return package


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    package = pack("TGZ", "*.tar.gz", folder)
    call("tar", "-xf", package, cwd=folder)
    return (folder / package.name.removesuffix(".tar.gz")).rename(folder / "moved here")


@pytest.fixture(scope="module")
def deb_file(tmp_path_factory):
    if setting("HALOCLINE_DPKG_SHLIBDEPS").endswith("NOTFOUND"):
        pytest.skip("a .deb needs dpkg-dev")
    return pack("DEB", "*.deb", tmp_path_factory.mktemp("deb"))


@pytest.fixture(scope="module")
def deb(deb_file):
    call("dpkg-deb", "--extract", deb_file, deb_file.parent)
    return (deb_file.parent / "usr").rename(deb_file.parent / "moved here")


@pytest.fixture(params=["archive", "deb"])
def prefix(request):
    return request.getfixturevalue(request.param)


def test_runs_maxwell_with_its_own_library(prefix, tmp_path):
    command = prefix / "bin/halocline"
    assert f"libhalocline.so.{MINOR_VERSION} => {prefix}/" in call("ldd", command)
    check_maxwell(*on_two_ranks(command), folder=tmp_path)


def test_examples_build_with_cmake(prefix, tmp_path):
    build(prefix / "share/halocline/examples", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    check_examples(tmp_path)


def test_examples_build_with_pkg_config(prefix, tmp_path):
    def ask(*args):
        return shlex.split(call("pkg-config", *args, PKG_CONFIG_PATH=prefix / LIB / "pkgconfig"))

    (tmp_path / "halo").mkdir()
    for example in EXAMPLES:
        name = "halocline-halo" if example.parent.name == "halo" else "halocline"
        compiler = ask("--variable=mpicc", name) if name == "halocline-halo" else ["cc"]
        source = prefix / f"share/halocline/examples/{example}.c"
        call(*compiler, source, "-o", tmp_path / example, *ask("--cflags", "--libs", name))
    check_examples(tmp_path, LD_LIBRARY_PATH=prefix / LIB)


def test_a_cpp_program_uses_both_libraries(archive, tmp_path):
    build(HERE / "finding", tmp_path, f"-DCMAKE_PREFIX_PATH={archive}", f"-DVERSION={VERSION}")
    assert call(*on_two_ranks(tmp_path / "both")) == f"{VERSION} {2 * 8 * 3}\n"

    # Neither the loader nor CMake takes another minor version.
    needed = set(re.findall(r"NEEDED +(libhalocline.*)", call("objdump", "-p", tmp_path / "both")))
    assert needed == {f"lib{name}.so.{MINOR_VERSION}" for name in ("halocline", "halocline-halo")}
    refusal = call("cmake", "-DVERSION=0.0", tmp_path, status=1)
    assert f"version: {VERSION}" in refusal


def test_libraries_export_the_functions_of_the_headers_and_no_more(archive):
    def exported(name):
        lines = call("nm", "--dynamic", "--defined-only", archive / LIB / f"lib{name}.so")
        return {line.split()[-1] for line in lines.splitlines()}

    headers = "".join(path.read_text() for path in archive.glob("include/halocline/*.h"))
    declared = set(re.findall(r"^(?!typedef)(?:\w[\w *]*)?\b(hc_\w+)\(", headers, re.M))
    assert exported("halocline") == {name for name in declared if not name.startswith("hc_halo_")}
    assert exported("halocline-halo") == declared - exported("halocline")


def test_no_library_is_sought_in_the_build_or_the_working_folder(archive):
    for binary in (archive / "bin/halocline", *(archive / LIB).glob("*.so"), BUILD / "halocline"):
        for path in re.findall(r"R(?:UN)?PATH +(.*)", call("objdump", "-p", binary)):
            for folder in path.split(":"):
                assert folder.startswith(("/", "$ORIGIN")), path
                assert os.fspath(BUILD) not in folder


def test_the_manuals_links_lead_somewhere(prefix):
    pages = list(prefix.glob("share/halocline/*/*.md"))
    assert pages
    for page in pages:
        for target in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_no_text_names_the_checkout(archive):
    call("grep", "-rIlF", "-e", f"{ROOT}/", "-e", f"{BUILD}/", archive, status=1)


def test_the_deb_brings_a_compiler_mpi_and_hdf5(deb_file, deb):
    depends = call("dpkg-deb", "--field", deb_file, "Depends")
    for package in ("gcc", "libc6-dev", "openmpi-bin|mpich", "libhdf5", "libgomp|libomp"):
        assert re.search(rf"\b({package})", depends)
    for path in ("doc/halocline/copyright", "man/man1/halocline.1.gz", "zsh/vendor-completions"):
        assert (deb / "share" / path).exists()
