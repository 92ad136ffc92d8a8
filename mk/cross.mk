# Other platforms, from x86-64 Linux. conda-forge supplies each one's standard library with its compiler.
ARM := aarch64-unknown-linux-gnu
MACOS := aarch64-apple-darwin
CROSS := $(abspath $(BUILD))/cross
CONDA_INSTALL := --yes --quiet --override-channels --channel conda-forge

# Emulation is slow, so these are the tests that vector instructions and rounding can change.
ARM_TESTS := golden:: edge_cases:: kernels:: landmarks:: single_precision:: rounding:: \
    mixture::density:: tables::holes::
# It starts its own executable again, which the system cannot run without the emulator.
NOT_EMULATED := --skip a_panic_on_a_worker

.PHONY: test-arm check-macos

# The oldest Rust that the crate allows, which this tests too.
$(CROSS)/$(ARM)/.installed: CROSS_RUST := 1.89.0
$(CROSS)/$(MACOS)/.installed: CROSS_RUST := 1.90.0

# The library's package asks for the other platform's system, which it does not need here.
$(CROSS)/%/.installed:
	rm -rf $(@D)
	micromamba create $(CONDA_INSTALL) --prefix $(@D) rust=$(CROSS_RUST)
	micromamba install $(CONDA_INSTALL) --prefix $(@D) --no-deps rust-std-$*=$(CROSS_RUST)
	touch $@

cross-cargo = RUSTC="$(CROSS)/$1/bin/rustc" CARGO_TARGET_DIR="$(CROSS)/$1/target" CARGO_BUILD_TARGET=$1 \
    CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER="$(CC)" \
    CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
    CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L /usr/aarch64-linux-gnu" \
    "$(CROSS)/$1/bin/cargo"

# Needs Debian's gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and qemu-user. Both test programs
# are built first, side by side.
test-arm: $(CROSS)/$(ARM)/.installed
	$(call cross-cargo,$(ARM)) test --locked --lib --test answers --no-run
	$(call cross-cargo,$(ARM)) test --locked --lib -- $(NOT_EMULATED)
	$(call cross-cargo,$(ARM)) test --locked --test answers -- $(ARM_TESTS)

# Nothing can be linked or run.
check-macos: $(CROSS)/$(MACOS)/.installed
	$(call cross-cargo,$(MACOS)) check --locked
