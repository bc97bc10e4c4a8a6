# Short commands over CMake. CMAKE_FLAGS passes options on, such as -DSKERRY_KERNELS=OFF.
BUILD ?= build
JOBS ?= $(shell nproc)
VENV := $(BUILD)/venv
PYTHON ?= $(VENV)/bin/python

export SKERRY_BUILD := $(abspath $(BUILD))
WITH_PACKAGE := PYTHONPATH=$(SKERRY_BUILD)/python
CONFIGURE := cmake -S . -B $(BUILD) -G Ninja $(CMAKE_FLAGS)
COMPILE := cmake --build $(BUILD) -j $(JOBS)

.PHONY: all demo everything test bench lint wheel clean

all:
	@scripts/install-packages build
	$(CONFIGURE)
	$(COMPILE) --target skerry skerry_static skerry_npp skerry_cli archipelago

demo: all
	$(BUILD)/archipelago > $(BUILD)/archipelago.pgm
	$(BUILD)/skerry label $(BUILD)/archipelago.pgm --preview $(BUILD)/archipelago.png
	@echo "Each island has its own colour in $(BUILD)/archipelago.png"

# With PYTHON set to an interpreter of your own, nothing is installed into it.
$(VENV)/installed: requirements-dev.txt
	@scripts/install-packages build test
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --requirement requirements-dev.txt
	@touch $@

everything: $(if $(filter $(VENV)/%,$(PYTHON)),$(VENV)/installed)
	@scripts/install-packages build test
	$(CONFIGURE) -DSKERRY_TESTS=ON -DSKERRY_PYTHON=ON \
	    -DPython_EXECUTABLE=$$($(PYTHON) -c 'import sys; print(sys.executable)')
	$(COMPILE)

# The last line runs the comparisons with scikit-image and SciPy again, on the simulated GPU.
test: everything
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure
	$(WITH_PACKAGE) $(PYTHON) -m pytest -q -n $(JOBS)
	$(WITH_PACKAGE) LD_LIBRARY_PATH=$(SKERRY_BUILD)/sim $(PYTHON) -m pytest -q -n $(JOBS) \
	    -k 'cuda and not real_masks' tests/label/test_oracles.py tests/label/test_python.py \
	    tests/outlines tests/pairs tests/shapes

# BENCH passes arguments on, such as BENCH="cpu files --against ../other/build".
bench: everything
	$(PYTHON) bench/run.py $(BENCH)

# Files that are compiled again for wide indices are linted once.
lint: everything
	@scripts/install-packages lint
	git ls-files -z '*.c' '*.h' '*.cu' '*.cuh' | xargs -0 clang-format --dry-run --Werror
	$(PYTHON) -m ruff check .
	$(PYTHON) -m ruff format --check .
	$(PYTHON) -m mypy
	run-clang-tidy -quiet -j $(JOBS) -p $(BUILD) '(?<!_wide)\.cu?$$' > $(BUILD)/clang-tidy.log 2>&1 || \
	    { grep -A 3 'error:' $(BUILD)/clang-tidy.log; false; }

wheel:
	@scripts/install-packages build test
	scripts/build-wheel

clean:
	rm -rf $(BUILD)
