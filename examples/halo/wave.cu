// A standing wave in a periodic square, by leapfrog steps on the program's own kernel and stream.
// The interior is updated while the ghosts travel, and the loop never waits for the stream.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <mpi.h>
#include <vector>

#include <halocline/halo.h>

constexpr int N = 256, STEPS = 200, NO_GPU = 77;
constexpr double courant2 = 0.25, angle = 2 * M_PI / N;

static hc_error err;

static void stop(const char *message)
{
    fprintf(stderr, "wave: %s\n", message);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static void check(hc_status status)
{
    if (status != HC_OK) stop(err.message);
}

static void check(cudaError_t status)
{
    if (status != cudaSuccess) stop(cudaGetErrorString(status));
}

// Turns the step before `u` into the step after it, in the cells next to a ghost or in the others.
__global__ void leap(const double *u, double *other, int nx, int ny, bool rim)
{
    const int i = 1 + blockIdx.x * blockDim.x + threadIdx.x, j = 1 + blockIdx.y;
    if (i > nx || rim != (i == 1 || i == nx || j == 1 || j == ny)) return;
    const int row = nx + 2, c = j * row + i;
    const double laplace = u[c - 1] + u[c + 1] + u[c - row] + u[c + row] - 4 * u[c];
    other[c] = 2 * u[c] - other[c] + courant2 * laplace;
}

// The exact solution of the difference equations, ghosts included.
static std::vector<double> exact(const hc_halo_box &box, int step)
{
    const double amplitude = cos(step * acos(1 - 2 * courant2 * (1 - cos(angle))));
    std::vector<double> u;
    for (int64_t y = box.lo[1] - 1; y <= box.hi[1]; y++)
        for (int64_t x = box.lo[0] - 1; x <= box.hi[0]; x++)
            u.push_back(amplitude * sin(angle * x + 1) * sin(angle * y + 1));
    return u;
}

int main(int argc, char **argv)
{
    int rank, local_rank, threading, gpus = 0;
    MPI_Comm node;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &local_rank);
    MPI_Comm_free(&node);
    if (cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) {
        fprintf(stderr, "wave: there is no GPU\n");
        MPI_Finalize();
        return NO_GPU;
    }
    cudaStream_t stream;
    check(cudaSetDevice(local_rank % gpus)); // the library takes the GPU that is current
    check(cudaStreamCreate(&stream));

    hc_halo_context *context;
    hc_halo *halo;
    hc_halo_box box;
    const hc_halo_options options = {nullptr, HC_HALO_CUDA, argc > 1 ? argv[1] : "auto"};
    const hc_halo_grid grid = {2, {N, N}, {true, true}, {{1, 1}, {1, 1}}};
    const hc_halo_field field = {HC_HALO_F64};
    check(hc_halo_context_create(&options, &context, &err));
    check(hc_halo_grid_box(context, &grid, rank, &box, &err));
    check(hc_halo_create_grid(context, &grid, &field, 1, &halo, &err));

    const int nx = box.hi[0] - box.lo[0], ny = box.hi[1] - box.lo[1];
    const size_t bytes = hc_halo_array_bytes(halo, 0);
    double *u[2]; // for even and odd steps
    for (int step = 0; step < 2; step++) {
        check(cudaMalloc(&u[step], bytes));
        check(cudaMemcpy(u[step], exact(box, step).data(), bytes, cudaMemcpyHostToDevice));
    }
    const dim3 blocks((nx + 127) / 128, ny);
    for (int step = 1; step < STEPS; step++) {
        double *now = u[step % 2], *other = u[1 - step % 2];
        const hc_halo_array array = {now, bytes};
        check(hc_halo_begin(halo, HC_HALO_FORWARD, &array, stream, &err));
        leap<<<blocks, 128, 0, stream>>>(now, other, nx, ny, false);
        check(hc_halo_end(halo, stream, &err));
        leap<<<blocks, 128, 0, stream>>>(now, other, nx, ny, true);
    }
    check(cudaGetLastError());

    std::vector<double> whole(rank == 0 ? N * N : 0);
    check(hc_halo_gather(halo, 0, {u[STEPS % 2], bytes}, {whole.data(), whole.size() * 8}, 0,
                         stream, &err));
    const std::vector<double> expected = exact({{0, 0, 0}, {N, N, 1}}, STEPS);
    int wrong = 0;
    for (size_t c = 0; c < whole.size(); c++)
        wrong += !(fabs(whole[c] - expected[(c / N + 1) * (N + 2) + c % N + 1]) < 1e-9);
    if (rank == 0)
        printf("transport %s, %d cells wrong\n", hc_halo_context_transport(context), wrong);

    hc_halo_destroy(halo);
    hc_halo_context_destroy(context);
    for (double *array : u) check(cudaFree(array));
    check(cudaStreamDestroy(stream));
    MPI_Finalize();
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
