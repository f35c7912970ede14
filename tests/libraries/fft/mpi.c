/* Distributed transforms against FFTW. Run under mpirun: the test uses the first 1, 2, ... of its ranks in turn. */
#include "lanework/fft_mpi.h"
#include "reference.h"
#include "verify.h"

#include <math.h>
#include <stdlib.h>

enum { PLANES = 5 };

static const size_t shares[][4] = {{5}, {1, 4}, {3, 0, 2}, {1, 2, 1, 1}};

static void check_transform(MPI_Comm communicator, lw_fft_kind kind, const size_t *planes, int rank) {
    const lw_test_cl *cl = shared_cl();
    lw_fft_description description = describe(kind, 1, PLANES, 3, 4);
    description.precision = LW_FFT_DOUBLE;
    description.scaling = LW_FFT_NORMALIZED;
    lw_fft_request request;
    REQUIRE_CL(lw_fft_read_description(&description, &request));
    size_t in_plane = reference_reals(&request.arrays[LW_FFT_INPUT]) / PLANES, first = 0;
    size_t out_plane = reference_reals(&request.arrays[LW_FFT_OUTPUT]) / PLANES;
    for (int earlier = 0; earlier < rank; earlier++)
        first += planes[earlier];
    long double whole[PLANES * 24];
    double own[PLANES * 24] = {0};
    uint64_t seed = 1;
    for (size_t i = 0; i < LW_COUNT(whole); i++)
        whole[i] = next_random(&seed) % 100;
    for (size_t i = 0; i < planes[rank] * in_plane; i++)
        own[i] = (double)whole[first * in_plane + i];

    lw_fft_mpi_plan *plan;
    cl_mem buffer = lw_test_buffer(cl, sizeof own, own);
    REQUIRE_CL(lw_fft_mpi_create(communicator, cl->context, cl->device, &description, planes[rank], &plan));
    CHECK_STATUS(lw_fft_mpi_run(plan, cl->queue, buffer, rank == 0 ? NULL : buffer, 0, NULL), CL_INVALID_MEM_OBJECT);
    CHECK_CONTAINS(lw_fft_mpi_error(), "rank 0: the output is not a valid buffer");
    CHECK_CL(lw_fft_mpi_run(plan, cl->queue, buffer, buffer, 0, NULL));
    lw_test_read(cl, buffer, sizeof own, own);
    long double *expected = reference_result(&description, REFERENCE_EXTENDED, whole, NULL);
    for (size_t i = 0; i < planes[rank] * out_plane; i++)
        CHECK_NEAR(own[i], (double)expected[first * out_plane + i], 1e-13);
    free(expected);
    lw_fft_mpi_destroy(plan);
    clReleaseMemObject(buffer);

    CHECK_STATUS(lw_fft_mpi_create(communicator, cl->context, cl->device, &description, 6, &plan), CL_INVALID_VALUE);
    CHECK_CONTAINS(lw_fft_mpi_error(), "but lengths[0] is 5");
}

TEST(uneven_shares) {
    int rank, ranks;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int used = 1; used <= LW_MIN(ranks, 4); used++) {
        MPI_Comm communicator;
        MPI_Comm_split(MPI_COMM_WORLD, rank < used ? 0 : MPI_UNDEFINED, rank, &communicator);
        if (rank >= used)
            continue;
        check_transform(communicator, LW_FFT_FORWARD, shares[used - 1], rank);
        if (used > 2)
            check_transform(communicator, used == 3 ? LW_FFT_REAL_INVERSE : LW_FFT_REAL_FORWARD, shares[used - 1],
                            rank);
        MPI_Comm_free(&communicator);
    }
    MPI_Finalize();
}
