# A short front for CMake. Plain `make` only builds; the others but `clean` first install the packages they lack.
BUILD ?= build
MAKEFLAGS += --no-print-directory

.PHONY: all demo test test-fft sanitize stress lint bench package sycl fuzz clients first-runs own-code math-sweep clean
.PHONY: bench-python wheel test-wheel
.NOTPARALLEL:

all: $(BUILD)/build.ninja
	cmake --build $(BUILD)

$(BUILD)/build.ninja:
	cmake -G Ninja -S . -B $(BUILD)

needs-%:
	@packaging/install-packages build $(filter-out build,$*)

demo: needs-build $(BUILD)/build.ninja
	cmake --build $(BUILD) --target product example_fft1024 example_whistle
	$(BUILD)/bin/lanework run -- $(BUILD)/examples/fft1024
	$(BUILD)/examples/whistle >$(BUILD)/whistle.au
	$(BUILD)/bin/lanework spectrogram $(BUILD)/whistle.au -o $(BUILD)/whistle.png
	@echo "The spectrogram of a whistle is in $(BUILD)/whistle.png"
	$(BUILD)/bin/lanework bench

# It configures again, since some suites look for tools that may have only just been installed.
test: needs-test
	cmake -G Ninja -S . -B $(BUILD) --log-level=WARNING
	cmake --build $(BUILD)
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error --parallel $$(nproc)

# Every length to 4,096 and a sample of long ones and of shapes, against FFTW. It takes about 40 minutes of CPU time.
# Nearly all is spent compiling, on one core for each process, so the parts run side by side.
test-fft: needs-test all
	{ printf '%s\n' "double 1 4096 7" "long 1 60" "shapes 1 300" "poses 1 300"; \
	  for last in $$(seq 4096 -256 256); do echo lengths $$((last - 255)) $$last; done; } | \
	    xargs -L 1 -P $$(nproc) $(BUILD)/bin/lanework run -- $(BUILD)/tests/bin/fft_sweep
	PYTHONPATH=$(BUILD)/python /usr/bin/python3 -B tests/python/cases.py 1 1000

sanitize: needs-test all
	.ci/sanitize $(BUILD)

# The tests of tests/stress at full length. Three parts take STRESS_SECONDS each.
STRESS_SECONDS ?= 600
stress: export LW_STRESS_SECONDS = $(STRESS_SECONDS)
stress: export LW_STRESS_LAUNCHES = 10000000
stress: export LW_STRESS_PROCESSES = 20
stress: needs-test all
	.ci/sanitize $(BUILD) stress_threads
	ctest --test-dir $(BUILD) --tests-regex '^stress_' --exclude-regex threads --output-on-failure --no-tests=error
	LANEWORK_CACHE=off $(BUILD)/bin/lanework run -- $(BUILD)/tests/bin/test_stress_allocations one_allocation

# `make lint FILES="a.c b.py"` checks only those.
lint: needs-lint $(BUILD)/build.ninja
	@.ci/lint --build $(BUILD) $(FILES)

bench: needs-bench $(BUILD)/build.ninja
	cmake --build $(BUILD) --target product yardstick ceilings
	bench/compare --build $(BUILD) $$(bench/peers) lanework=$(BUILD)/vendors $(ARGS)

# The peers come from PyPI.
bench-python: needs-wheel $(BUILD)/build.ninja
	cmake --build $(BUILD) --target python
	/usr/bin/python3 -m venv $(BUILD)/bench/environment
	$(BUILD)/bench/environment/bin/pip install --quiet scipy pyfftw mkl_fft mkl-service
	PYTHONPATH=$(BUILD)/python $(BUILD)/bench/environment/bin/python -B bench/fft/python $(ARGS)

# `make first-runs ARGS="-k 'john|xtrack' --john FOLDER"`
first-runs: needs-first-runs $(BUILD)/build.ninja
	cmake --build $(BUILD) --target product
	bench/first-runs $$(bench/peers) lanework=$(BUILD)/vendors $(ARGS)

# `make own-code ARGS="-k 'darktable|john' --threads 1 --john FOLDER"`
own-code: needs-own-code $(BUILD)/build.ninja
	cmake --build $(BUILD) --target product
	bench/own-code lanework=$(BUILD)/vendors $(ARGS)

package: needs-build $(BUILD)/build.ninja
	cmake --build $(BUILD) --target product
	packaging/make-packages $(BUILD)

wheel: needs-wheel
	packaging/wheel/make-wheel $(BUILD)

# Installs the wheel, and then builds and installs HEAD from a git URL, each in a fresh environment.
test-wheel: needs-test wheel $(BUILD)/build.ninja
	cmake --build $(BUILD) --target product
	LW_BUILD_DIR=$(abspath $(BUILD)) /usr/bin/python3 -B -m pytest -q -p no:cacheprovider tests/packaging/wheel $(ARGS)

sycl: needs-build $(BUILD)/build.ninja
	cmake --build $(BUILD) --target product
	examples/sycl/run $(BUILD)

# Ten minutes on each parser; `make fuzz ARGS="60 binary"` is one minute on one.
fuzz: needs-fuzz all
	tests/fuzz/run $(BUILD) $(ARGS)

# ARGS go to pytest: `make clients ARGS="-k hashcat --driver pocl=FOLDER"`.
clients: needs-test needs-clients needs-own-code all
	LW_BUILD_DIR=$(abspath $(BUILD)) OCL_ICD_VENDORS=$(abspath $(BUILD))/vendors /usr/bin/python3 -B -m pytest \
	    -p no:cacheprovider --tb=short tests/clients $(ARGS)

math-sweep: needs-build all
	cmake --build $(BUILD) --target math_sweep

# lanework-doctor.exe for 64-bit and 32-bit Windows, in $(BUILD)/windows/x86_64 and i686.
.PHONY: windows lint-windows test-windows
windows: needs-windows windows-x86_64 windows-i686

windows-%:
	cmake -G Ninja -S src/tools/doctor/windows -B $(BUILD)/windows/$* -DCMAKE_SYSTEM_NAME=Windows \
	    -DCMAKE_C_COMPILER=$*-w64-mingw32-gcc -DCMAKE_RC_COMPILER=$*-w64-mingw32-windres
	cmake --build $(BUILD)/windows/$*

lint-windows: windows needs-lint
	@.ci/lint --build $(BUILD)/windows/x86_64 src/base/os/windows src/tools/doctor/windows \
	    tests/tools/doctor/windows/*.c

test-windows: windows needs-wine
	for target in x86_64 i686; do cmake --build $(BUILD)/windows/$$target --target mocks || exit; done
	LW_BUILD_DIR=$(abspath $(BUILD)) /usr/bin/python3 -B -m pytest -q -rs -p no:cacheprovider tests/tools/doctor/windows

clean:
	cmake --build $(BUILD) --target clean
