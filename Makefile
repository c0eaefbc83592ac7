# A front for the CMake presets. Each target installs what it needs first.
PYTHON := $(CURDIR)/.env/test/bin/python
PRESETS := default $(if $(filter x86_64,$(shell uname -m)),aarch64)
PYTEST = $(PYTHON) -m pytest -q -n auto --maxprocesses 4
ON_THE_950 := $(patsubst %,tests/python/test_%.py,attention catalogue convolution family operators quantized)
PACKAGE_BUILD := build/python
# Objects have line tables, so ccache would otherwise not share them between build directories.
export CCACHE_NOHASHDIR := 1
# The compiler goes by the name that CMake gives it, so that ccache knows the default preset's objects.
INSTALL_PACKAGE = CXX=$${CXX:-c++} $(PYTHON) -m pip install --quiet --no-build-isolation --no-deps --force-reinstall \
  --root-user-action=ignore -C build-dir=$(PACKAGE_BUILD) -C cmake.define.KUKRI_WERROR=ON .

.PHONY: all configure npu demo test test-all test-mindspore lint sanitize fuzz benchmarks performance peers \
  bench-models bench-attention bench-convolution bench-operators bench-checker calibrate clean

all: configure
	cmake --build --preset default

configure:
	@scripts/setup.sh build
	@cmake --preset default >/dev/null

# make npu CHIP=910B3
npu:
	@cmake -DCHIP=$(or $(CHIP),910B1) -P cmake/Cann.cmake
	@scripts/setup.sh build
	cmake --preset default -DKUKRI_NPU_CHIP=$(or $(CHIP),910B1) >/dev/null
	cmake --build --preset default --target kukri_cli kukri_kernels_npu

demo: configure
	@cmake --build --preset default --target kukri_cli gemm_cpu
	@build/examples/gemm_cpu
	@echo "A kernel that lacks a flag, under kukri check:"
	@build/bin/kukri check examples/scale.asc -DFORGET_A_FLAG; test $$? = 66
	@echo "The library's GEMM, under kukri profile:"
	@build/bin/kukri profile examples/gemm.cpp --html build/demo.html 2>&1
	@echo "Open build/demo.html for its timeline."

test:
	@scripts/setup.sh test
	set -e; for preset in $(PRESETS); do \
	  cmake --preset $$preset >/dev/null; cmake --build --preset $$preset; ctest --preset $$preset -j 2; \
	done
	$(INSTALL_PACKAGE)
	$(PYTEST) --dist loadfile -m "not slow"
	KUKRI_CHIP=950 $(PYTEST) -k sim $(ON_THE_950)

# That, and what would take CI past its time: a build with clang, and the tests that are marked slow.
test-all: test
	cmake --preset clang >/dev/null && cmake --build --preset clang && ctest --preset clang -j 2
	$(PYTEST) --dist loadfile -m slow

# Apart, as MindSpore is a large install with its own Python.
test-mindspore: PYTHON := $(CURDIR)/.env/mindspore/bin/python
test-mindspore: PACKAGE_BUILD := build/mindspore
test-mindspore:
	@scripts/setup.sh mindspore
	$(INSTALL_PACKAGE)
	$(PYTHON) -m pytest -q -W ignore tests/mindspore/*.py

lint:
	@scripts/setup.sh test
	@scripts/setup.sh peers
	scripts/lint.sh

# The C++ tests under ASan with UBSan, and under TSan.
sanitize:
	@scripts/setup.sh test
	set -e; for preset in asan tsan; do \
	  cmake --preset $$preset >/dev/null; cmake --build --preset $$preset; ctest --preset $$preset -j 2; \
	done

# make fuzz ROUNDS=1000000 SEED=7
fuzz: all
	KUKRI_FUZZ_ROUNDS=$(or $(ROUNDS),20000) KUKRI_FUZZ_SEED=$(or $(SEED),$$(date +%s)) \
	  ctest --preset default -R '^(fuzz|driver)$$' --timeout 86400 -j 2

benchmarks:
	@scripts/setup.sh build
	@scripts/setup.sh peers
	@cmake --preset default -DKUKRI_PEERS="$(CURDIR)/.env/peers" >/dev/null
	@cmake --build --preset default --target kukri_cli kukri_peers kukri_convolution kukri_chain kukri_decoding >&2

# Rewrites the tables and plots of docs/performance.md, or some: make performance ARGS="gemm attention"
performance: benchmarks
	@scripts/setup.sh test
	@$(INSTALL_PACKAGE)
	@cd bench && $(PYTHON) -m performance $(ARGS)

# make peers ARGS="--dtype fp32 --only bert --prepacked"
peers: benchmarks
	@scripts/peers.sh $(ARGS)

# make bench-models ARGS="--only chat,accuracy"
bench-models:
	@scripts/setup.sh test
	@$(INSTALL_PACKAGE)
	@$(PYTHON) bench/models.py $(ARGS)

bench-attention:
	@scripts/setup.sh test
	@$(INSTALL_PACKAGE)
	@$(PYTHON) bench/attention.py $(ARGS)

# make bench-convolution ARGS="--nchw --dtype fp32,int8"
bench-convolution: benchmarks
	@build/bin/kukri_convolution --shapes bench/resnet50.csv $(ARGS)

bench-operators:
	@scripts/setup.sh test
	@$(INSTALL_PACKAGE)
	@$(PYTHON) bench/operators.py $(ARGS)

bench-checker: all
	@python3 bench/checker.py

calibrate: all
	@python3 calibration/report.py $(ARGS)

clean:
	rm -rf build
