# Each target sets up what it needs. `make demo SAMPLES=x.npy LABELS=y.npy` trains on your own data.

JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
SAMPLES ?= build/digits-samples.npy
LABELS ?= build/digits-labels.npy
VENV := $(CURDIR)/.venv/bin
CXX_FILES = $(shell find include src python tools examples tests -name '*.[ch]pp')

# Without this, Mesa prints errors as it looks for a display.
export XDG_RUNTIME_DIR ?= $(CURDIR)/build

.PHONY: all demo test test-package lint format packages clean

all: build/build.ninja
	cmake --build build --parallel $(JOBS)

demo: build/build.ninja $(if $(filter file,$(origin SAMPLES)),$(SAMPLES))
	cmake --build build --parallel $(JOBS) --target digits
	build/examples/digits "$(SAMPLES)" "$(LABELS)"

test: all
	ctest --test-dir build --parallel $(JOBS) --output-on-failure --no-tests=error

test-package: .venv/installed
	scripts/test_package.sh

lint: all
	@"$(VENV)/clang-format" --dry-run --Werror $(CXX_FILES)
	"$(VENV)/ruff" format --check
	"$(VENV)/ruff" check
	"$(VENV)/mypy"
	@printf '%s\n' $(filter %.cpp,$(CXX_FILES)) | xargs -n 1 -P $(JOBS) "$(VENV)/clang-tidy" -p build --quiet

format: .venv/installed
	@"$(VENV)/clang-format" -i $(CXX_FILES)
	"$(VENV)/ruff" format

clean:
	rm -rf build .venv

packages:
	@scripts/install_packages.sh

.venv/installed: requirements-dev.txt | packages
	python3 -m venv .venv
	"$(VENV)/pip" install --quiet --requirement $<
	touch $@

build/build.ninja: | .venv/installed
	cmake --preset dev -DPython_EXECUTABLE="$(VENV)/python"

build/digits-samples.npy: examples/export_digits.py | build/build.ninja
	"$(VENV)/python" $< $@ build/digits-labels.npy
