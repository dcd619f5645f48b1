// The bundled models as they are usually written: a thread per cell, a kernel per stage, a pass
// over memory for each. Builds with nvcc for a GPU, and as C++ with OpenMP for a CPU.
//
//   baselines jacobi|jacobi_tol|maxwell|diffusion SIZE STEPS
//
// Prints the seconds spent stepping, and the model's monitor after the last step.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>

#include <sys/mman.h>

using Index = long long;

#ifdef __CUDACC__
#define CELL [=] __host__ __device__(Index i, Index j)

static void check(cudaError_t status)
{
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "baselines: %s\n", cudaGetErrorString(status));
    std::exit(1);
}

template <class T> static T *allocate(Index count)
{
    T *memory;
    check(cudaMalloc(&memory, count * sizeof(T)));
    check(cudaMemset(memory, 0, count * sizeof(T)));
    return memory;
}

enum { THREADS = 256, REDUCED_ROWS = 32 };

template <class F> __global__ void each_cell(int n, F body)
{
    const int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n) body(i, blockIdx.y);
}

template <class F> static void for_cells(int nx, int ny, F body)
{
    each_cell<<<dim3((nx + THREADS - 1) / THREADS, ny), THREADS>>>(nx, body);
}

template <bool MAX, class F> __global__ void reduce_cells(int n, F term, double *result)
{
    const int i = blockIdx.x * THREADS + threadIdx.x, first = blockIdx.y * REDUCED_ROWS;
    double part = 0;
    for (int j = first; i < n && j < min(first + REDUCED_ROWS, n); j++)
        part = MAX ? fmax(part, term(i, j)) : part + term(i, j);
    for (int lanes = 16; lanes; lanes /= 2) {
        const double other = __shfl_xor_sync(~0U, part, lanes);
        part = MAX ? fmax(part, other) : part + other;
    }
    if (threadIdx.x % 32) return;
    if (MAX)
        atomicMax((long long *)result, __double_as_longlong(part));
    else
        atomicAdd(result, part);
}

// The sum, or the largest, of the terms; the largest must not be negative.
template <bool MAX, class F> static double reduce(int n, F term)
{
    static double *result = allocate<double>(1);
    const dim3 blocks((n + THREADS - 1) / THREADS, (n + REDUCED_ROWS - 1) / REDUCED_ROWS);
    double value;
    check(cudaMemsetAsync(result, 0, sizeof value));
    reduce_cells<MAX><<<blocks, THREADS>>>(n, term, result);
    check(cudaMemcpy(&value, result, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

static void wait_for_work() { check(cudaDeviceSynchronize()); }
#else
#define CELL [=](Index i, Index j)

// In huge pages, as Halocline's arrays are, and touched before the clock starts.
template <class T> static T *allocate(Index count)
{
    T *memory = (T *)mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, count * sizeof(T), MADV_HUGEPAGE);
#pragma omp parallel for
    for (Index k = 0; k < count; k++) memory[k] = 0;
    return memory;
}

template <class F> static void for_cells(int nx, int ny, F body)
{
#pragma omp parallel for firstprivate(body)
    for (Index j = 0; j < ny; j++)
#pragma omp simd
        for (Index i = 0; i < nx; i++) body(i, j);
}

template <bool MAX, class F> static double reduce(int n, F term)
{
    double sum = 0, largest = 0;
#pragma omp parallel for firstprivate(term) reduction(+ : sum) reduction(max : largest)
    for (Index j = 0; j < n; j++)
#pragma omp simd reduction(+ : sum) reduction(max : largest)
        for (Index i = 0; i < n; i++) {
            const double value = term(i, j);
            if (MAX)
                largest = value > largest ? value : largest;
            else
                sum += value;
        }
    return MAX ? largest : sum;
}

static void wait_for_work() {}
#endif

// A square array with a ring of ghost cells, and rows that start on cache lines.
template <class T> static T *grid(int n, Index pitch)
{
    return allocate<T>((n + 4) * pitch) + 2 * pitch + 32;
}

template <class F> static void time_steps(int steps, F step)
{
    wait_for_work();
    const auto began = std::chrono::steady_clock::now();
    double monitor = 0;
    for (int n = 0; n < steps; n++) monitor = step(n, n == steps - 1);
    wait_for_work();
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - began;
    std::printf("%.6f %.17g\n", seconds.count(), monitor);
}

static double jacobi_step(int n, Index p, const float *a, float *next, bool with_residual)
{
    const auto relax = CELL
    {
        const Index c = j * p + i, up = (j == n - 1 ? 0 : j + 1) * p + i,
                    down = (j ? j - 1 : n - 1) * p + i;
        next[c] = 0.25F * (a[c + 1] + a[c - 1] + a[up] + a[down]);
        return (double)((next[c] - a[c]) * (next[c] - a[c]));
    };
    if (with_residual) return std::sqrt(reduce<false>(n, relax));
    for_cells(n, n, relax);
    return 0;
}

static void jacobi(int n, Index p, int steps, bool residual_of_each)
{
    float *const a = grid<float>(n, p), *const b = grid<float>(n, p);
    for_cells(
        n, n, CELL {
            const Index wall = j * p + (i ? n : -1);
            if (i < 2) a[wall] = b[wall] = (float)sin(2 * M_PI * j / (n - 1));
        });
    time_steps(steps, [=](int step, bool last) {
        return jacobi_step(n, p, step % 2 ? b : a, step % 2 ? a : b, last || residual_of_each);
    });
}

struct Fields {
    float *er, *mh, *ez, *dz, *hx, *hy;
};

static double maxwell_step(int n, Index p, Fields f, float k, double pulse, bool with_energy)
{
    const double dx = 160.0 / n;
    const float per_dx = (float)(1 / dx), kick = (float)pulse;
    for_cells(
        n, 1, CELL { f.ez[i * p + n] = f.ez[i * p]; });
    for_cells(
        n, n, CELL {
            const Index c = j * p + i, up = (j == n - 1 ? 0 : j + 1) * p + i;
            f.hx[c] -= f.mh[c] * (f.ez[up] - f.ez[c]) * per_dx;
            f.hy[c] += f.mh[c] * (f.ez[c + 1] - f.ez[c]) * per_dx;
        });
    // The periodic ghosts that stage 2 reads, and the source.
    for_cells(
        n, 1, CELL {
            f.hy[i * p - 1] = f.hy[i * p + n - 1];
            if (i == n / 2) f.dz[i * p + i] += kick;
        });
    const auto ampere = CELL
    {
        const Index c = j * p + i, down = (j ? j - 1 : n - 1) * p + i;
        const float ez_old = f.ez[c];
        const float curl = ((f.hy[c] - f.hy[c - 1]) - (f.hx[c] - f.hx[down])) * per_dx;
        f.dz[c] += k * curl;
        f.ez[c] = f.dz[c] / f.er[c];
        return (double)(ez_old * f.dz[c] + f.er[c] * (f.hx[c] * f.hx[c] + f.hy[c] * f.hy[c]));
    };
    if (with_energy) return dx * dx / 2 * reduce<false>(n, ampere);
    for_cells(n, n, ampere);
    return 0;
}

static void maxwell(int n, Index p, int steps)
{
    const double dx = 160.0 / n, k = 0.3 * dx, dt = k / 299792458, tau = 1e-8;
    const Fields f = {grid<float>(n, p), grid<float>(n, p), grid<float>(n, p),
                      grid<float>(n, p), grid<float>(n, p), grid<float>(n, p)};
    for_cells(
        n, n, CELL {
            const double x = i * dx - 80, y = j * dx - 558.0 / 11;
            f.er[j * p + i] = x * x + y * y <= 9 + 1e-9 ? 2e5F : 11 * j < 5 * n ? 1.3F : 1;
            f.mh[j * p + i] = (float)k / f.er[j * p + i];
        });
    time_steps(steps, [=](int step, bool last) {
        return maxwell_step(n, p, f, (float)k, std::exp(-std::pow(step * dt / tau - 6, 2)), last);
    });
}

static double diffusion_step(int n, Index p, double *C, const double *D, double *qx, double *qy,
                             bool with_max)
{
    const double per_dx = n + 2, dt = 1 / (4.1 * per_dx * per_dx);
    for_cells(
        n + 1, n + 1, CELL {
            const Index c = (j - 1) * p + i - 1;
            qx[c] = -0.5 * (D[c - p] + D[c]) * (C[c + 1] - C[c]) * per_dx;
            qy[c] = -0.5 * (D[c - 1] + D[c]) * (C[c + p] - C[c]) * per_dx;
        });
    const auto update = CELL
    {
        const Index c = j * p + i;
        const double Dc = 0.25 * (D[c - p - 1] + D[c - 1] + D[c - p] + D[c]);
        return C[c] -= ((qx[c] - qx[c - 1]) + (qy[c] - qy[c - p])) * per_dx * dt / Dc;
    };
    if (with_max) return reduce<true>(n, update);
    for_cells(n, n, update);
    return 0;
}

static void diffusion(int n, Index p, int steps)
{
    double *C = grid<double>(n, p), *D = grid<double>(n, p), *qx = grid<double>(n, p),
           *qy = grid<double>(n, p);
    const double dx = 1.0 / (n + 2), contrast = 0.5;
    for_cells(
        n + 2, n + 2, CELL {
            const double x = (i + 0.5) * dx - 0.5, y = (j + 0.5) * dx - 0.5;
            C[(j - 1) * p + i - 1] = exp(-(x * x + y * y) / 0.02);
            D[(j - 1) * p + i - 1] =
                1 + contrast * sin(2 * M_PI * (x + dx / 2)) * cos(2 * M_PI * (y + dx / 2));
        });
    time_steps(steps, [=](int, bool last) { return diffusion_step(n, p, C, D, qx, qy, last); });
}

int main(int argc, char **argv)
{
    const std::string model = argc == 4 ? argv[1] : "";
    const int n = argc == 4 ? std::atoi(argv[2]) : 0, steps = argc == 4 ? std::atoi(argv[3]) : 0;
    const Index pitch = (n + 95) / 32 * 32;
    if (model == "jacobi" || model == "jacobi_tol")
        jacobi(n, pitch, steps, model != "jacobi");
    else if (model == "maxwell")
        maxwell(n, pitch, steps);
    else if (model == "diffusion")
        diffusion(n, pitch, steps);
    else
        return std::fprintf(stderr, "usage: baselines MODEL SIZE STEPS\n"), 2;
}
