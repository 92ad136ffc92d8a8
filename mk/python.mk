# The Python package; and the linter and the type checker for it, the oracle and the benchmarks.
PYTHON_PACKAGE := bindings/python
PYTHON_VENV := $(BUILD)/python-venv
PYTHON_DIST := $(BUILD)/python-dist
PYTHON_TOOLS := narwhals numpy scikit-learn pandas polars pyarrow matplotlib pytest build hatchling \
    ruff==0.17.8 mypy==2.5.0

# Packs the library that `make lib` built, so that cargo does not run a second time.
PYTHON_PREBUILT := GEOMEXP_LIBRARY="$(CURDIR)/target/release/libgeomexp.$(if $(filter Darwin,$(shell uname)),dylib,so)"

PYTHON_RELAY := $(PYTHON_PACKAGE)/tests/languages/relay
PYTHON_EXCHANGE := $(PYTHON_VENV)/bin/pytest --quiet $(PYTHON_PACKAGE)/tests/languages/exchange.py

.PHONY: test-python test-python-exchange python-exchange-suite python-package
.PHONY: lint-python dist-python check-python

test: test-python test-python-exchange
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

test-python-exchange:
	BUILD="$(BUILD)" mk/find-tool.sh "Python exchange" R "$(R_CONDA)" $(MAKE) python-exchange-suite

# Each language's variables come from its own file in mk/.
python-exchange-suite: python-package $(BUILD)/$(PYTHON_RELAY) r-library
	GEOMEXP_RELAY='$(BUILD)/$(PYTHON_RELAY)' $(PYTHON_EXCHANGE)
	R_LIBS="$(R_LIBRARY)$${R_LIBS:+:$$R_LIBS}" GEOMEXP_RELAY='Rscript $(PYTHON_RELAY).R' \
	    $(PYTHON_EXCHANGE)
	GEOMEXP_RELAY='$(JULIA) $(PYTHON_RELAY).jl' $(WITH_JULIA) $(PYTHON_EXCHANGE)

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
