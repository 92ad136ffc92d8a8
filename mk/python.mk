# The Python package; and the linter and the type checker for it, the oracle and the benchmarks.
PYTHON_PACKAGE := bindings/python
PYTHON_VENV := $(BUILD)/python-venv
PYTHON_DIST := $(BUILD)/python-dist
PYTHON_TOOLS := numpy scikit-learn pandas pytest build hatchling ruff==0.17.8 mypy==2.5.0

# Packs the library that `make lib` built, so that cargo does not run a second time.
PYTHON_PREBUILT := GEOMEXP_LIBRARY="$(CURDIR)/target/release/libgeomexp.$(if $(filter Darwin,$(shell uname)),dylib,so)"

.PHONY: test-python python-package lint-python dist-python check-python

test: test-python
lint: lint-python

$(PYTHON_VENV)/installed: benches/requirements.txt mk/python.mk
	python3 -m venv $(PYTHON_VENV)
	$(PYTHON_VENV)/bin/pip install --quiet --constraint $< $(PYTHON_TOOLS)
	touch $@

python-package: lib $(PYTHON_VENV)/installed
	$(PYTHON_PREBUILT) $(PYTHON_VENV)/bin/pip install --quiet --no-build-isolation --no-deps \
	    --force-reinstall ./$(PYTHON_PACKAGE)

test-python: python-package
	$(PYTHON_VENV)/bin/pytest --quiet $(PYTHON_PACKAGE)

lint-python: $(PYTHON_VENV)/installed
	$(PYTHON_VENV)/bin/ruff check
	$(PYTHON_VENV)/bin/ruff format --check
	$(PYTHON_VENV)/bin/mypy

dist-python: lib $(PYTHON_VENV)/installed
	rm -rf $(PYTHON_DIST)
	$(PYTHON_PREBUILT) $(PYTHON_VENV)/bin/python -m build --no-isolation --sdist --wheel \
	    --outdir $(PYTHON_DIST) $(PYTHON_PACKAGE)

check-python: dist-python
	$(PYTHON_PACKAGE)/tests/check-install.sh python3 $(PYTHON_DIST)
