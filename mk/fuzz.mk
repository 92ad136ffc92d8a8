# Long runs of the fuzzers whose short runs are part of `make test`. A failure names its round:
# FUZZ_FIRST_ROUND starts there again, or somewhere new.
FUZZ_SECONDS ?= 600
FUZZ_FIRST_ROUND ?= 0

.PHONY: fuzz fuzz-loader fuzz-calls fuzz-sparse

fuzz: fuzz-loader fuzz-calls fuzz-sparse

fuzz-loader fuzz-calls fuzz-sparse: fuzz-%:
	GEOMEXP_FUZZ_SECONDS=$(FUZZ_SECONDS) GEOMEXP_FUZZ_FIRST_ROUND=$(FUZZ_FIRST_ROUND) \
		cargo test --locked --test trust fuzz::$*:: -- --nocapture
