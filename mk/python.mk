# The linter and the type checker for the oracle and the benchmarks.
LINT_VENV := $(BUILD)/lint-venv

.PHONY: lint-python

lint: lint-python

$(LINT_VENV)/installed: benches/requirements.txt mk/python.mk
	python3 -m venv $(LINT_VENV)
	$(LINT_VENV)/bin/pip install --quiet --constraint $< numpy ruff==0.17.8 mypy==2.5.0
	touch $@

lint-python: $(LINT_VENV)/installed
	$(LINT_VENV)/bin/ruff check
	$(LINT_VENV)/bin/ruff format --check
	$(LINT_VENV)/bin/mypy
