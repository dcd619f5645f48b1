# The short way in; CMake does the building.
#
#   make               build build/halocline
#   make run           install what is missing, build, and run a model
#   make install       build, and install under PREFIX
#   make package       build an archive, and a .deb where there is dpkg
#   make test          install what is missing, build, and run the tests
#   make test-package  test the packages, and Halocline as part of another project
#   make sanitize      run the tests under the sanitizers of CC, in a build folder of their own
#   make lint          check the format and run the analysers; needs ruff and mypy from PyPI
#   make format        reformat the sources
#   make clean         remove the build folders
#
# MPICC=mpicc.mpich MPIEXEC=mpiexec.mpich picks an MPI for a new build folder, and PYTHON the
# interpreter for the tests.

BUILD ?= build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
MODEL ?= maxwell
PREFIX ?= /usr/local
CMAKE_FLAGS ?=
CTEST_FLAGS ?=
PYTEST_FLAGS ?=

MAKEFLAGS += --no-print-directory

# $(call configure,ON) includes the tests, which alone need cmocka.
configure = cmake -S . -B $(BUILD) --log-level=WARNING $(if $(1),-DHALOCLINE_TESTS=$(1)) \
    $(if $(MPICC),-DMPI_C_COMPILER=$(call path,$(MPICC))) \
    $(if $(MPIEXEC),-DMPIEXEC_EXECUTABLE=$(call path,$(MPIEXEC))) $(CMAKE_FLAGS)
path = $(or $(shell command -v $(firstword $(1))),$(error $(1) was not found))
tests_if_new = $(if $(wildcard $(BUILD)/CMakeCache.txt),,OFF)
compile = cmake --build $(BUILD) --parallel $(JOBS)

folders = bench cli examples include python src tests
sources = $(sort $(shell find $(folders) -name '*.[ch]' -o -name '*.cpp' -o -name '*.cu'))
units = $(shell find $(folders) -name '*.c' -not -path '*/templates/*')

.PHONY: all run install package test test-package sanitize lint format clean
.NOTPARALLEL:

all:
	@$(call configure,$(tests_if_new))
	@$(compile) --target halocline

run:
	@scripts/setup
	@$(MAKE) all
	$(BUILD)/halocline run $(MODEL)

install:
	@scripts/setup
	@$(call configure,$(tests_if_new))
	@$(compile)
	cmake --install $(BUILD) --prefix "$(patsubst ~/%,$(HOME)/%,$(PREFIX))"

package:
	@scripts/setup package
	@$(call configure,$(tests_if_new))
	@$(compile) --target package

test:
	@scripts/setup test
	@$(call configure,ON)
	@$(compile)
	cd $(BUILD) && ctest --output-on-failure --parallel $(JOBS) $(CTEST_FLAGS)
	HALOCLINE=$(BUILD)/halocline scripts/python -m pytest $(PYTEST_FLAGS)

test-package:
	@scripts/setup test package test-package
	@$(call configure,$(tests_if_new))
	@$(compile)
	HALOCLINE_BUILD=$(BUILD) scripts/python -m pytest tests/package $(PYTEST_FLAGS)

# clang links its runtime to shared libraries only when asked. The tests preload a library ahead of
# that runtime, ask for more memory than there is, and expect exit status 1 from a failed run.
# The leak check may crash if it follows the thread-local storage of plug-ins.
sanitize: export CC := $(CC)
sanitize: export CFLAGS = -O1 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined \
    -fno-sanitize-recover=all
sanitize: export LDFLAGS = $(if $(findstring clang,$(shell $(CC) --version)), \
    -shared-libsan -Xlinker -rpath=$(shell $(CC) -print-runtime-dir))
sanitize: export ASAN_OPTIONS = verify_asan_link_order=0:allocator_may_return_null=1:intercept_tls_get_addr=0:exitcode=99
sanitize: export UBSAN_OPTIONS = print_stacktrace=1:exitcode=99
sanitize: export LSAN_OPTIONS = suppressions="$(CURDIR)/tests/leaks.supp":print_suppressions=0
sanitize:
	@scripts/setup sanitize
	@$(MAKE) test BUILD=$(BUILD)-sanitize-$(notdir $(lastword $(CC))) \
	    CMAKE_FLAGS="-DCMAKE_BUILD_TYPE=None -DHALOCLINE_WERROR=ON -DHALOCLINE_INSTALL=OFF \
	    -DCMAKE_CUDA_COMPILER=NOTFOUND $(CMAKE_FLAGS)"

lint:
	@scripts/setup test lint
	@$(call configure,ON)
	@echo clang-format && clang-format --dry-run --Werror $(sources)
	ruff check
	ruff format --check
	mypy
	@echo clang-tidy && echo $(units) | xargs -n 4 -P $(JOBS) clang-tidy --quiet -p $(BUILD)

format:
	@clang-format -i $(sources)
	ruff check --select I --fix
	ruff format

clean:
	@test ! -e $(BUILD) || test -e $(BUILD)/CMakeCache.txt || \
	    { echo "$(BUILD) is not a build folder" >&2; exit 1; }
	rm -rf $(BUILD) $(BUILD)-sanitize-*
