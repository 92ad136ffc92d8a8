# The Julia package: its tests, its agreement with C and R, and its installation.
JULIA_TESTS := bindings/julia/test
JULIA_LIBRARY := $(CURDIR)/target/release/libgeomexp.$(if $(filter Darwin,$(shell uname)),dylib,so)
WITH_JULIA := BUILD="$(BUILD)" mk/find-tool.sh Julia julia julia=1.10
# Calls that let the collector run, and the packages that the extensions are tested with, need 1.12.
WITH_NEW_JULIA := BUILD="$(BUILD)/julia-1.12" mk/find-tool.sh \
    --probe 'julia --version | grep -E " 1\.(1[2-9]|[2-9][0-9])\."' "Julia 1.12" julia julia=1.12

# The tests spend their time in Julia's compiler, so it optimises little.
JULIA := env GEOMEXP_LIBRARY="$(JULIA_LIBRARY)" JULIA_DEPOT_PATH="$(abspath $(BUILD))/julia-depot:" \
    julia --startup-file=no --project=bindings/julia --optimize=0 --depwarn=error

.PHONY: test-julia test-julia-oldest test-julia-new test-languages languages-suite
.PHONY: check-julia check-julia-oldest check-julia-new

test: test-julia test-languages

# A target for each Julia, so that `make -j2` runs the two side by side.
test-julia: test-julia-oldest test-julia-new
check-julia: check-julia-oldest check-julia-new

test-julia-oldest: lib
	$(WITH_JULIA) $(JULIA) --threads=2 $(JULIA_TESTS)/runtests.jl

test-julia-new: lib
	$(WITH_NEW_JULIA) $(JULIA) --threads=2 $(JULIA_TESTS)/runtests.jl models concurrency extensions

test-languages:
	BUILD="$(BUILD)" mk/find-tool.sh languages R "$(R_CONDA)" $(MAKE) languages-suite

languages-suite: $(BUILD)/$(JULIA_TESTS)/languages/fit r-library
	$(WITH_JULIA) env R_LIBS="$(R_LIBRARY)$${R_LIBS:+:$$R_LIBS}" \
	    $(JULIA) $(JULIA_TESTS)/languages/compare.jl $<

check-julia-oldest: dist
	$(WITH_JULIA) julia --startup-file=no --optimize=0 \
	    $(JULIA_TESTS)/install/check.jl $(BUILD)/dist/geomexp-*.tar.gz

check-julia-new: dist
	$(WITH_NEW_JULIA) julia --startup-file=no --optimize=0 \
	    $(JULIA_TESTS)/install/check.jl $(BUILD)/dist/geomexp-*.tar.gz --quick
