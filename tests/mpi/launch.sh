#!/bin/sh
# launch.sh RANKS PROGRAM [ARGUMENT...]: runs it on this machine alone, under a time limit.
# Open MPI 4 reads the OMPI_ names, and Open MPI 5 the PRTE_ ones too.
set -eu

export MPIEXEC_TIMEOUT="${MPIEXEC_TIMEOUT:-120}"

# Shared memory between ranks, and loopback to the launcher.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
case $(mpiexec --version) in
    # The launcher of Open MPI 5 refuses to start under this setting.
    *") 4."*) export OMPI_MCA_oob_tcp_if_include=127.0.0.0/8 ;;
esac
# No rank starts elsewhere, so ssh need not be installed.
export OMPI_MCA_plm_rsh_agent=false

# There may be more ranks than cores, and containers often run as root.
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# The same for MPICH.
export HYDRA_LAUNCHER=fork UCX_TLS=self,sm FI_PROVIDER=shm

exec mpiexec -n "$@" </dev/null
