# make bench                    every suite, then the quality tables
# make bench SUITES="kmeans"    only these suites; add --ours to leave out the peers
BENCH_VENV = $(BUILD)/bench-venv

$(BENCH_VENV)/installed: benches/requirements.txt
	python3 -m venv $(BENCH_VENV)
	$(BENCH_VENV)/bin/pip install --quiet -r $<
	touch $@

.PHONY: bench
bench: lib $(BENCH_VENV)/installed
	$(PYTHON_PREBUILT) $(BENCH_VENV)/bin/pip install --quiet --no-deps --force-reinstall \
	    ./$(PYTHON_PACKAGE)
	@$(BENCH_VENV)/bin/python benches/run.py $(SUITES)
	@$(if $(SUITES),,$(BENCH_VENV)/bin/python benches/quality.py)
