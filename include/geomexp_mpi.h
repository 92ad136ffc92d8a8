/* geomexp across MPI ranks. The library links no MPI: your compiler builds this against yours. */
#ifndef GEOMEXP_MPI_H
#define GEOMEXP_MPI_H

#include <limits.h>
#include <mpi.h>
#include <stdint.h>

#include "geomexp.h"

/* A geomexp_sum_fn. `user` holds the communicator's Fortran handle, so it points at nothing. */
static inline geomexp_status geomexp_mpi_sum(void *user, double *values, size_t count) {
    MPI_Comm comm = MPI_Comm_f2c((MPI_Fint)(intptr_t)user);
    while (count > 0) {
        const int part = count < INT_MAX ? (int)count : INT_MAX;
        if (MPI_Allreduce(MPI_IN_PLACE, values, part, MPI_DOUBLE, MPI_SUM, comm) != MPI_SUCCESS)
            return GEOMEXP_ERROR_CALLBACK;
        values += part;
        count -= (size_t)part;
    }
    return GEOMEXP_OK;
}

/*
 * Makes every fit with `clusterer` collective over `comm`: each rank passes its own rows, and gets
 * the same model with the labels of those rows. This call itself does not communicate.
 *
 * `comm` must stay valid until the last fit. A fit calls MPI on the calling thread only, so
 * MPI_THREAD_FUNNELED is enough. MPI_COMM_NULL and intercommunicators are refused.
 */
static inline geomexp_status geomexp_clusterer_set_mpi(geomexp_clusterer *clusterer, MPI_Comm comm) {
    int is_inter = 0, rank = 0, size = 0;
    /* Where there is no one group to sum over, a size of 0 has the library record the error. */
    if (comm == MPI_COMM_NULL || MPI_Comm_test_inter(comm, &is_inter) != MPI_SUCCESS || is_inter ||
        MPI_Comm_rank(comm, &rank) != MPI_SUCCESS || MPI_Comm_size(comm, &size) != MPI_SUCCESS)
        return geomexp_clusterer_set_ranks(clusterer, 0, 0, geomexp_mpi_sum, NULL);
    return geomexp_clusterer_set_ranks(clusterer, rank, size, geomexp_mpi_sum,
                                       (void *)(intptr_t)MPI_Comm_c2f(comm));
}

#endif
