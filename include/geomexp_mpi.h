/* geomexp across MPI ranks. The library links no MPI: your compiler builds this against yours. */
#ifndef GEOMEXP_MPI_H
#define GEOMEXP_MPI_H

#include <limits.h>
#include <mpi.h>
#include <stdint.h>
#include <string.h>

#include "geomexp.h"

/* A handle is an int or a pointer, so the callback's user pointer can carry its bytes. */
typedef char geomexp_mpi_comm_fits_in_a_pointer[sizeof(MPI_Comm) <= sizeof(void *) ? 1 : -1];

/* Below MPI_THREAD_SERIALIZED only the main thread may communicate. Any thread may ask these two. */
static inline int geomexp_mpi_thread_may_call(void) {
    int level = MPI_THREAD_SINGLE, is_main = 0;
    MPI_Query_thread(&level);
    MPI_Is_thread_main(&is_main);
    return is_main || level >= MPI_THREAD_SERIALIZED;
}

static inline geomexp_status geomexp_mpi_sum_over(MPI_Comm comm, double *values, size_t count) {
    if (!geomexp_mpi_thread_may_call()) return GEOMEXP_ERROR_UNSUPPORTED;
    while (count > 0) {
        const int part = count < INT_MAX ? (int)count : INT_MAX;
        /* MPI may add in another order for each rank, so all take rank 0's bits. */
        if (MPI_Allreduce(MPI_IN_PLACE, values, part, MPI_DOUBLE, MPI_SUM, comm) != MPI_SUCCESS ||
            MPI_Bcast(values, part, MPI_DOUBLE, 0, comm) != MPI_SUCCESS)
            return GEOMEXP_ERROR_CALLBACK;
        values += part;
        count -= (size_t)part;
    }
    return GEOMEXP_OK;
}

/* A geomexp_sum_fn. `user` holds the bytes of the communicator's handle, and is never followed. */
static inline geomexp_status geomexp_mpi_sum_by_handle(void *user, double *values, size_t count) {
    MPI_Comm comm;
    memcpy(&comm, &user, sizeof comm);
    return geomexp_mpi_sum_over(comm, values, count);
}

#ifndef MPI_ABI_VERSION
/* A geomexp_sum_fn whose `user` holds a communicator's Fortran handle. The MPI 5 ABI has none. */
static inline geomexp_status geomexp_mpi_sum(void *user, double *values, size_t count) {
    return geomexp_mpi_sum_over(MPI_Comm_f2c((int)(intptr_t)user), values, count);
}
#endif

/*
 * Makes every fit with `clusterer` collective over `comm`: each rank passes its own rows, and gets
 * the same model with the labels of those rows. This call itself does not communicate.
 *
 * `comm` must stay valid until the last fit. MPI_COMM_NULL and intercommunicators are refused.
 *
 * A fit calls MPI on the calling thread only. On the main thread MPI_THREAD_FUNNELED is enough. Any
 * other needs MPI_THREAD_SERIALIZED, or the fit fails before it communicates: "the sum callback
 * returned 13". Fits at the same time need MPI_THREAD_MULTIPLE and a communicator each.
 */
static inline geomexp_status geomexp_clusterer_set_mpi(geomexp_clusterer *clusterer, MPI_Comm comm) {
    int is_inter = 0, rank = 0, size = 0;
    void *user = NULL;
    /* Where there is no one group to sum over, a size of 0 has the library record the error. */
    if (comm == MPI_COMM_NULL || MPI_Comm_test_inter(comm, &is_inter) != MPI_SUCCESS || is_inter ||
        MPI_Comm_rank(comm, &rank) != MPI_SUCCESS || MPI_Comm_size(comm, &size) != MPI_SUCCESS)
        return geomexp_clusterer_set_ranks(clusterer, 0, 0, geomexp_mpi_sum_by_handle, NULL);
    memcpy(&user, &comm, sizeof comm);
    return geomexp_clusterer_set_ranks(clusterer, rank, size, geomexp_mpi_sum_by_handle, user);
}

#endif
