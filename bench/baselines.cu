// The bundled models as they are usually written: a thread per cell, a kernel per stage, a pass
// over memory for each. Builds with nvcc for a GPU, and as C++ with OpenMP for a CPU.
//
//   baselines jacobi|jacobi_tol|maxwell|diffusion|copy f32|f64 NXxNY STEPS
//
// Prints the seconds spent stepping, and the model's monitor after the last step. `maxwell` is
// square and in f32, and `diffusion` square and in f64. A step of `copy` copies an array.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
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

template <bool MAX, class F> __global__ void reduce_cells(int nx, int ny, F term, double *result)
{
    const int i = blockIdx.x * THREADS + threadIdx.x, first = blockIdx.y * REDUCED_ROWS;
    double part = 0;
    for (int j = first; i < nx && j < min(first + REDUCED_ROWS, ny); j++)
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
template <bool MAX, class F> static double reduce(int nx, int ny, F term)
{
    static double *result = allocate<double>(1);
    const dim3 blocks((nx + THREADS - 1) / THREADS, (ny + REDUCED_ROWS - 1) / REDUCED_ROWS);
    double value;
    check(cudaMemsetAsync(result, 0, sizeof value));
    reduce_cells<MAX><<<blocks, THREADS>>>(nx, ny, term, result);
    check(cudaMemcpy(&value, result, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

static void copy_bytes(char *to, const char *from, Index bytes)
{
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice));
}

static void wait_for_work() { check(cudaDeviceSynchronize()); }
#else
#include <omp.h>

#define CELL [=](Index i, Index j)

// In huge pages, as Halocline's arrays are, and touched before the clock starts.
template <class T> static T *allocate(Index count)
{
    T *memory = (T *)mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, count * sizeof(T), MADV_HUGEPAGE);
#pragma omp parallel for
    for (Index k = 0; k < count; k++) memory[k] = T();
    return memory;
}

template <class F> static void for_cells(int nx, int ny, F body)
{
#pragma omp parallel for firstprivate(body)
    for (Index j = 0; j < ny; j++)
#pragma omp simd
        for (Index i = 0; i < nx; i++) body(i, j);
}

template <bool MAX, class F> static double reduce(int nx, int ny, F term)
{
    double sum = 0, largest = 0;
#pragma omp parallel for firstprivate(term) reduction(+ : sum) reduction(max : largest)
    for (Index j = 0; j < ny; j++)
#pragma omp simd reduction(+ : sum) reduction(max : largest)
        for (Index i = 0; i < nx; i++) {
            const double value = term(i, j);
            if (MAX)
                largest = value > largest ? value : largest;
            else
                sum += value;
        }
    return MAX ? largest : sum;
}

// One piece for each thread, since memcpy() stores past the cache only if it is long.
static void copy_bytes(char *to, const char *from, Index bytes)
{
#pragma omp parallel
    {
        const Index thread = omp_get_thread_num(), threads = omp_get_num_threads();
        const Index first = bytes * thread / threads, end = bytes * (thread + 1) / threads;
        std::memcpy(to + first, from + first, end - first);
    }
}

static void wait_for_work() {}
#endif

// An array with a ring of ghost cells, and rows that start on cache lines.
template <class T> static T *grid(int ny, Index pitch)
{
    return allocate<T>((ny + 4) * pitch) + 2 * pitch + 32;
}

struct Timing {
    double seconds, monitor;
};

template <class F> static Timing time_steps(int steps, F step)
{
    wait_for_work();
    const auto began = std::chrono::steady_clock::now();
    double monitor = 0;
    for (int n = 0; n < steps; n++) monitor = step(n, n == steps - 1);
    wait_for_work();
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - began;
    return {seconds.count(), monitor};
}

struct alignas(16) Pair {
    double first, second;
};

// The faster of a kernel's copy and the library's. Rows are whole pairs.
static Timing copy(Index row_bytes, int ny, int steps)
{
    const int nx = (int)(row_bytes / sizeof(Pair));
    const Index count = (Index)nx * ny;
    Pair *const from = allocate<Pair>(count), *const to = allocate<Pair>(count);
    for_cells(
        nx, ny, CELL { from[j * nx + i].first = (double)(j * nx + i); });
    const auto copy_cell = CELL { to[j * nx + i] = from[j * nx + i]; };
    const Timing by_kernel = time_steps(steps, [=](int, bool) {
        for_cells(nx, ny, copy_cell);
        return 0;
    });
    const Timing by_library = time_steps(steps, [=](int, bool) {
        copy_bytes((char *)to, (const char *)from, count * sizeof(Pair));
        return 0;
    });
    return {std::min(by_kernel.seconds, by_library.seconds), 0};
}

template <class T>
static double jacobi_step(int nx, int ny, Index p, const T *a, T *next, bool with_residual)
{
    const auto relax = CELL
    {
        const Index c = j * p + i, up = (j == ny - 1 ? 0 : j + 1) * p + i,
                    down = (j ? j - 1 : ny - 1) * p + i;
        next[c] = (T)0.25 * (a[c + 1] + a[c - 1] + a[up] + a[down]);
        return (double)((next[c] - a[c]) * (next[c] - a[c]));
    };
    if (with_residual) return std::sqrt(reduce<false>(nx, ny, relax));
    for_cells(nx, ny, relax);
    return 0;
}

template <class T> static Timing jacobi(int nx, int ny, Index p, int steps, bool residual_of_each)
{
    T *const a = grid<T>(ny, p), *const b = grid<T>(ny, p);
    for_cells(
        2, ny, CELL {
            const Index wall = j * p + (i ? nx : -1);
            a[wall] = b[wall] = (T)sin(2 * M_PI * j / (ny - 1));
        });
    return time_steps(steps, [=](int step, bool last) {
        return jacobi_step(nx, ny, p, step % 2 ? b : a, step % 2 ? a : b, last || residual_of_each);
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
    if (with_energy) return dx * dx / 2 * reduce<false>(n, n, ampere);
    for_cells(n, n, ampere);
    return 0;
}

static Timing maxwell(int n, Index p, int steps)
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
    return time_steps(steps, [=](int step, bool last) {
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
    if (with_max) return reduce<true>(n, n, update);
    for_cells(n, n, update);
    return 0;
}

static Timing diffusion(int n, Index p, int steps)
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
    return time_steps(steps,
                      [=](int, bool last) { return diffusion_step(n, p, C, D, qx, qy, last); });
}

static int usage()
{
    std::fprintf(stderr, "usage: baselines MODEL PRECISION NXxNY STEPS\n");
    return 2;
}

int main(int argc, char **argv)
{
    int nx, ny;
    if (argc != 5 || std::sscanf(argv[3], "%dx%d", &nx, &ny) != 2) return usage();
    const std::string model = argv[1];
    const bool f64 = std::string(argv[2]) == "f64";
    const int steps = std::atoi(argv[4]);
    const Index pitch = (nx + 95) / 32 * 32;

    Timing timing;
    if (model == "jacobi" || model == "jacobi_tol")
        timing = (f64 ? jacobi<double> : jacobi<float>)(nx, ny, pitch, steps, model != "jacobi");
    else if (model == "maxwell" && nx == ny && !f64)
        timing = maxwell(nx, pitch, steps);
    else if (model == "diffusion" && nx == ny && f64)
        timing = diffusion(nx, pitch, steps);
    else if (model == "copy")
        timing = copy(nx * (f64 ? 8 : 4), ny, steps);
    else
        return usage();
    std::printf("%.9f %.17g\n", timing.seconds, timing.monitor);
}
