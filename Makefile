# The entry points. Each part of the project keeps its own targets in mk/.
BUILD := build

.DEFAULT_GOAL := lib
.PHONY: lib header test test-rust lint lint-rust

lib:
	cargo build --release --locked

header:
	GEOMEXP_WRITE_HEADER=1 cargo test --locked --test header

test: test-rust

test-rust:
	cargo test --locked

lint: lint-rust

lint-rust:
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings

include $(wildcard mk/*.mk)
