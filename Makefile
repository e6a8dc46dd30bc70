# Everything is set up in .venv on first use. The install is editable and rebuilds itself on import.
PYTHON ?= python3
VENV := $(abspath .venv)
export PATH := $(VENV)/bin:$(PATH)
INSTALL := python -m pip install --quiet --disable-pip-version-check
EDITABLE := $(INSTALL) --no-build-isolation -Cbuild-dir=build/editable --editable

.PHONY: demo test lint bench sanitize clean

demo: .venv/has-plot
	python examples/demo.py

test: .venv/has-test
	python -m pytest $(ARGS)

lint: .venv/has-lint
	ruff check .
	ruff format --check .
	cython-lint $$(find src -name '*.pyx' -o -name '*.pxd' -o -name '*.pxi')
	mypy

# DATA names the folder of public data; see docs/benchmarks.md. Without it, data is generated.
bench: .venv/has-bench
	python bench/speed.py $(if $(DATA),--data "$(DATA)") $(ARGS)

# The core's tests, with bounds checks and the address and undefined-behaviour sanitizers (GCC).
# python -S keeps the editable build out of the way. Python itself leaks at exit by design.
sanitize: .venv/has-test
	CC=gcc $(INSTALL) --no-build-isolation --no-deps --upgrade --target build/sanitize/site . \
	    -Cbuild-dir=build/sanitize/meson -Csetup-args=-Dchecked=true \
	    -Csetup-args=-Db_sanitize=address,undefined -Csetup-args=-Db_lundef=false \
	    -Csetup-args=-Doptimization=1 -Csetup-args=-Dc_args=-fno-sanitize-recover=all
	LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
	ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
	PYTHONPATH="$(abspath build/sanitize/site):$$(python -c 'import site; print(site.getsitepackages()[0])')" \
	    python -S -m pytest --capture=sys $(or $(ARGS),tests/core tests/kernels tests/regular)

clean:
	rm -rf .venv build out

.venv/has-tools: pyproject.toml
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	$(INSTALL) 'meson-python>=0.19' 'meson>=1.4' 'Cython>=3.1.2' ninja
	touch $@

.venv/has-lint: .venv/has-test
	$(INSTALL) 'ruff~=0.17.8' 'mypy~=2.5' 'cython-lint~=0.22'
	touch $@

.venv/has-%: .venv/has-tools
	$(EDITABLE) '.[$*]'
	touch $@
