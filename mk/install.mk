# The library as C and C++ projects meet it: the example, installation, and their tests.

PREFIX ?= /usr/local
LIBDIR ?= lib

# Every target builds for this machine, and looks for the library in target/release.
unexport CARGO_BUILD_TARGET CARGO_BUILD_TARGET_DIR CARGO_TARGET_DIR

C_WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror
C_OPTIONS := -std=c99 -O2 -g $(C_WARNINGS) -Iinclude
CXX_OPTIONS := -std=c++17 -O1 -g $(C_WARNINGS) -Iinclude
C_LINK := -Ltarget/release -Wl,-rpath,"$(CURDIR)/target/release" -lgeomexp -lm -pthread
C_HEADERS := $(wildcard include/*.h include/*.hpp include/geomexp/* tests/c/*.h tests/c/*.hpp)
C_TESTS := $(addprefix $(BUILD)/,$(basename $(wildcard tests/c/*.c tests/c/*.cpp)))

CMAKE := mk/find-tool.sh --required Packaging cmake cmake cmake
CMAKE_BUILD := $(BUILD)/cmake

.PHONY: run package install dist test-install test-symbols test-memory test-eigen eigen-suite

$(BUILD)/%: %.c $(C_HEADERS) | lib
	@mkdir -p $(@D)
	$(CC) $(C_OPTIONS) $< -o $@ $(C_LINK)

$(BUILD)/%: %.cpp $(C_HEADERS) | lib
	@mkdir -p $(@D)
	$(CXX) $(CXX_OPTIONS) $< -o $@ $(C_LINK)

run: $(BUILD)/examples/skewed
	@$<

# An absolute LIBDIR ties the files to a prefix, which CMake must then know from the start.
ABSOLUTE_LIBDIR = $(filter /%,$(firstword $(LIBDIR)))

package: lib
	$(CMAKE) -S . -B $(CMAKE_BUILD) -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_LIBDIR:STRING="$(LIBDIR)" \
	    -DGEOMEXP_CARGO_TARGET_DIR="$(CURDIR)/target" $(if $(ABSOLUTE_LIBDIR),-DCMAKE_INSTALL_PREFIX="$(PREFIX)")
	$(CMAKE) --build $(CMAKE_BUILD)

install: package
	$(CMAKE) --install $(CMAKE_BUILD) --prefix "$(PREFIX)"

# An archive is unpacked anywhere, so it can have no absolute LIBDIR.
dist: package
	$(if $(ABSOLUTE_LIBDIR),$(MAKE) -o lib package LIBDIR=lib)
	rm -rf $(BUILD)/dist
	mk/find-tool.sh --required Packaging cmake cmake \
	    cpack --config $(CMAKE_BUILD)/CPackConfig.cmake -B "$$(cd $(BUILD) && pwd)/dist"
	rm -rf $(BUILD)/dist/_CPack_Packages

test: test-symbols test-memory test-install test-eigen

test-install:
	mk/find-tool.sh install cmake cmake mk/find-tool.sh install pkg-config pkg-config \
	    tests/consumer/run.sh $(BUILD)

test-eigen: lib
	mk/find-tool.sh --probe "pkg-config eigen3" Eigen eigen "eigen pkg-config" $(MAKE) -o lib eigen-suite

# Unoptimised, since Eigen's templates take far longer to optimise than to run.
eigen-suite:
	@mkdir -p $(BUILD)
	$(CXX) $(CXX_OPTIONS) -O0 -g0 $$(pkg-config --cflags eigen3 | sed 's/-I/-isystem /') \
	    tests/c/eigen/matrices.cpp -o $(BUILD)/eigen-matrices $(C_LINK)
	$(BUILD)/eigen-matrices
	$(CXX) $(CXX_OPTIONS) -O0 -g0 $$(pkg-config --cflags eigen3 | sed 's/-I/-isystem /') \
	    tests/c/eigen/sparse.cpp -o $(BUILD)/eigen-sparse $(C_LINK)
	$(BUILD)/eigen-sparse

test-symbols: lib
	tests/c/symbols.sh target/release

# Valgrind needs the debug symbols of the system's C library, which only the system's package brings.
# Debian 12's Valgrind cannot decode a form of `vmovq` that the compiler emits, so a newer one is fetched.
test-memory: $(C_TESTS)
	mk/find-tool.sh --probe 'valgrind --version | grep -E "valgrind-3\.(2[5-9]|[3-9][0-9])"' memory valgrind "valgrind>=3.25" \
	    tests/c/valgrind.sh $^
