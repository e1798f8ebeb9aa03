# Each target sets up what it needs. `make demo SAMPLES=x.npy LABELS=y.npy` trains on your own data.

JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
SAMPLES ?= build/digits-samples.npy
LABELS ?= build/digits-labels.npy
VENV := $(CURDIR)/.venv/bin
WEB_TOOLS := $(CURDIR)/.web-tools
EMSCRIPTEN := PATH="$$PATH:$(WEB_TOOLS)/emscripten/bin" EM_BINARYEN_ROOT="$(WEB_TOOLS)/binaryen"
NATIVE_FILES = $(shell find include src python tools examples tests -name '*.[ch]pp')
WASM_FILES = $(shell find js/core -name '*.[ch]pp')
CXX_FILES = $(NATIVE_FILES) $(WASM_FILES)
DAWN := build/dawn/libwebgpu_dawn.so
# Dawn refuses Debian's software adapter, so it is offered a newer one.
DAWN_DRIVERS = $(wildcard $(WEB_TOOLS)/lavapipe/share/vulkan/icd.d)
COMPARE = PYTHONPATH=build/python VK_ADD_DRIVER_FILES="$(DAWN_DRIVERS)" \
  "$(VENV)/python" -B tools/bench/compare.py build/bench $(BENCH)
CTEST = ctest --parallel $(JOBS) --output-on-failure --no-tests=error --test-dir
LONG_TESTS := ^Huge|^AMillion
TIDY = xargs -n 1 -P $(JOBS) "$(VENV)/clang-tidy" --quiet

# Without this, Mesa prints errors as it looks for a display.
export XDG_RUNTIME_DIR ?= $(CURDIR)/build

.PHONY: all web bench bench-peers demo web-demo web-bench test test-web test-long test-package test-sanitizers lint format packages clean

all: build/build.ninja
	cmake --build build --parallel $(JOBS)

# The npm package, in js/dist.
web: build/wasm/build.ninja js/node_modules/installed
	$(EMSCRIPTEN) cmake --build build/wasm --parallel $(JOBS)
	npm --prefix js run --silent build

demo: build/build.ninja $(if $(filter file,$(origin SAMPLES)),$(SAMPLES))
	cmake --build build --parallel $(JOBS) --target digits
	build/examples/digits "$(SAMPLES)" "$(LABELS)"

web-demo: web build/digits-samples.npy
	npm --prefix js run --silent demo

web-bench: web
	node js/tools/bench.js

# Runs the peers that are installed. BENCH=--small suits a software adapter.
bench: all web $(DAWN)
	node js/tools/bundle_bench.js
	for suite in table sweep; do $(COMPARE) --suite $$suite || exit; done
	for suite in scaling huge features; do $(COMPARE) --suite $$suite --libraries C++ || exit; done
	"$(VENV)/python" -B tools/bench/publish.py build/bench docs/performance.md

# Needs Rust. The peers for JavaScript come with `make web`.
bench-peers: .venv/installed
	"$(VENV)/pip" install --quiet --requirement tools/bench/requirements.txt
	cargo build --release --manifest-path tools/bench/burn/Cargo.toml --target-dir build/burn

test: test-web $(DAWN)
	$(CTEST) build --exclude-regex '$(LONG_TESTS)'

test-long: all
	$(CTEST) build --tests-regex '$(LONG_TESTS)'

test-web: all web build/digits-samples.npy
	VK_ADD_DRIVER_FILES="$(DAWN_DRIVERS)" npm --prefix js test

# Emscripten's Clang, told to build for this system and not for conda's.
test-sanitizers: .venv/installed .web-tools/installed
	for preset in address thread; do \
	  CXX="$(WEB_TOOLS)/emscripten/bin/clang++" CXXFLAGS="--target=$$(c++ -dumpmachine) --sysroot=/ --gcc-toolchain=/usr" \
	    cmake --preset $$preset -DPython_EXECUTABLE="$(VENV)/python" && \
	  cmake --build build/$$preset --parallel $(JOBS) && \
	  $(CTEST) build/$$preset || exit; \
	done

test-package: .venv/installed
	scripts/test_package.sh

lint: all web
	@"$(VENV)/clang-format" --dry-run --Werror $(CXX_FILES)
	"$(VENV)/ruff" format --check
	"$(VENV)/ruff" check
	"$(VENV)/mypy"
	npm --prefix js run --silent lint
	@printf '%s\n' $(filter %.cpp,$(NATIVE_FILES)) | $(TIDY) -p build
	@printf '%s\n' $(filter %.cpp,$(WASM_FILES)) | $(TIDY) -p build/wasm \
	  $(addprefix --extra-arg=,$(shell $(EMSCRIPTEN) em++ -fwasm-exceptions --cflags))

format: .venv/installed js/node_modules/installed
	@"$(VENV)/clang-format" -i $(CXX_FILES)
	"$(VENV)/ruff" format
	npm --prefix js run --silent format

clean:
	rm -rf build .venv .web-tools js/dist js/node_modules

packages:
	@scripts/install_packages.sh

.venv/installed: requirements-dev.txt | packages
	python3 -m venv .venv
	"$(VENV)/pip" install --quiet --requirement $<
	touch $@

build/build.ninja: | .venv/installed
	cmake --preset dev -DPython_EXECUTABLE="$(VENV)/python"

.web-tools/installed: scripts/install_web_tools.sh
	$< "$(WEB_TOOLS)"
	touch $@

js/node_modules/installed: js/package-lock.json | packages
	npm --prefix js ci --silent --no-audit --no-fund
	touch $@

$(DAWN): scripts/link_dawn.sh js/node_modules/installed
	$< js/node_modules/webgpu/dist/linux-$$(node -p process.arch)/dawn.node $(@D)

build/wasm/build.ninja: | .web-tools/installed packages
	$(EMSCRIPTEN) emcmake cmake --preset wasm

build/digits-samples.npy: examples/export_digits.py | build/build.ninja
	"$(VENV)/python" $< $@ build/digits-labels.npy
