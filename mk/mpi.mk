# Fits across MPI ranks. Only these programs link MPI; the library never does.

# conda-forge's wrappers would otherwise look for conda's own compilers.
WITH_MPI := OMPI_CC="$(CC)" OMPI_CXX="$(CXX)" MPICH_CC="$(CC)" mk/find-tool.sh
MPI_TESTS := $(addprefix $(BUILD)/mpi/,$(basename $(wildcard tests/mpi/*.c tests/mpi/*.cpp)))

.PHONY: test-mpi test-mpi-abi bench-mpi mpi-suite mpi-abi-suite mpi-benchmark

test: test-mpi test-mpi-abi

test-mpi: lib
	$(WITH_MPI) MPI mpicc openmpi=4.1 $(MAKE) -o lib mpi-suite

test-mpi-abi: lib
	$(WITH_MPI) "MPI 5 ABI" mpicc_abi mpich=5 $(MAKE) -o lib mpi-abi-suite

bench-mpi: lib
	$(WITH_MPI) --required bench-mpi mpicc openmpi=4.1 $(MAKE) -o lib mpi-benchmark

# Built afresh each time, since the MPI on PATH may not be the last run's.
$(BUILD)/mpi/%: %.c FORCE_MPI_BUILD
	@mkdir -p $(@D)
	mpicc $(C_OPTIONS) $< -o $@ $(C_LINK)

$(BUILD)/mpi/%: %.cpp FORCE_MPI_BUILD
	@mkdir -p $(@D)
	mpicxx $(CXX_OPTIONS) -DOMPI_SKIP_MPICXX $< -o $@ $(C_LINK)

FORCE_MPI_BUILD:

mpi-suite: $(MPI_TESTS) $(BUILD)/mpi/examples/mpi $(BUILD)/mpi/benches/mpi
	@for ranks in 1 2 4; do for program in $(MPI_TESTS); do \
	    echo "mpiexec -n $$ranks $$program"; tests/mpi/launch.sh $$ranks $$program || exit 1; \
	done; done
	tests/mpi/launch.sh 2 $(BUILD)/mpi/examples/mpi

mpi-abi-suite:
	@mkdir -p $(BUILD)/mpi
	mpicc_abi $(C_OPTIONS) tests/mpi/header.c -o $(BUILD)/mpi/abi $(C_LINK) \
	    -Wl,-rpath,"$$(dirname "$$(command -v mpicc_abi)")/../lib"
	tests/mpi/launch.sh 2 $(BUILD)/mpi/abi

mpi-benchmark: $(BUILD)/mpi/benches/mpi
	MPIEXEC_TIMEOUT=600 tests/mpi/launch.sh 2 $<
