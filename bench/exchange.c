// Time a ghost update on the CPU: Halocline, plain MPI with subarray types, and PETSc's DMDA.
//
//     mpirun -n 4 build/bench/bench_exchange [CELLS]
//
// 8 fields of doubles on a periodic cube of CELLS^3 (default 128), 3 deep, with corners. All use
// the same split and the same memory, with the fields apart and then interleaved. Each one's ghosts
// are checked. They take turns, so that a drifting machine treats them alike.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include <halocline/halo.h>
#ifdef HC_HAVE_PETSC
#include <petscdmda.h>
#endif

enum { FIELDS = 8, WIDTH = 3, TURNS = 21, ROUNDS = 4 };

static struct {
    int rank, ranks, size;
    hc_halo_grid grid;
    int lo[3], owned[3], padded[3];
    size_t cells; // with ghosts
    bool interleaved;
    double *values;
} job;

typedef struct {
    const char *name;
    void (*update)(void *state);
    void *state;
    double seconds[TURNS];
} rival;

static void require(bool holds, const char *complaint)
{
    if (holds) return;
    fprintf(stderr, "%s\n", complaint);
    MPI_Abort(MPI_COMM_WORLD, 1);
    abort();
}

static void *allocate(size_t bytes)
{
    void *memory = calloc(1, bytes);
    require(memory, "out of memory");
    return memory;
}

// Labels the owned cells and clears the ghosts, or checks that all cells hold their labels.
static bool label(bool checking)
{
    bool right = true;
    for (size_t cell = 0; cell < job.cells; cell++) {
        double id = 0;
        bool is_ghost = false;
        for (size_t axis = 0, rest = cell; axis < 3; rest /= job.padded[axis++]) {
            const int local = (int)(rest % job.padded[axis]) - WIDTH;
            is_ghost |= local < 0 || local >= job.owned[axis];
            id = id * job.size + (job.lo[axis] + local + job.size) % job.size;
        }
        for (int f = 0; f < FIELDS; f++) {
            double *value = &job.values[job.interleaved ? cell * FIELDS + f : f * job.cells + cell];
            right &= *value == id * FIELDS + f;
            if (!checking) *value = is_ghost ? -1 : id * FIELDS + f;
        }
    }
    return right;
}

// ---- Halocline

typedef struct {
    hc_halo *halo;
    hc_halo_array arrays[FIELDS];
} ours;

static void update_ours(void *state)
{
    const ours *o = state;
    hc_error err;
    require(!hc_halo_exchange(o->halo, HC_HALO_FORWARD, o->arrays, NULL, &err), err.message);
}

static ours *plan_ours(hc_halo_context *context)
{
    ours *o = allocate(sizeof *o);
    const hc_halo_field fields[FIELDS] = {{.components = job.interleaved ? FIELDS : 1}};
    const int count = job.interleaved ? 1 : FIELDS;
    hc_error err;
    require(!hc_halo_create_grid(context, &job.grid, fields, count, &o->halo, &err), err.message);
    for (int f = 0; f < count; f++)
        o->arrays[f] = (hc_halo_array){job.values + f * job.cells, hc_halo_array_bytes(o->halo, f)};
    return o;
}

// ---- Plain MPI: persistent requests, each with all fields in one subarray type

typedef struct {
    MPI_Request requests[2 * 26];
    int count, phases;
} plain;

static void update_plain(void *state)
{
    plain *p = state;
    for (int first = 0, each = p->count / p->phases; first < p->count; first += each) {
        MPI_Startall(each, p->requests + first);
        MPI_Waitall(each, p->requests + first, MPI_STATUSES_IGNORE);
    }
}

// The slab on that side: ghosts, or the cells that are sent there. Axes below `whole` have ghosts.
static MPI_Datatype slab(const int side[3], int whole, bool ghosts)
{
    int sizes[4], parts[4], starts[4];
    const int fields = job.interleaved ? 0 : 3;
    sizes[fields] = parts[fields] = FIELDS;
    starts[fields] = 0;
    for (int axis = 0, at = job.interleaved; axis < 3; axis++, at++) {
        sizes[at] = job.padded[axis];
        parts[at] = side[axis] ? WIDTH : axis < whole ? job.padded[axis] : job.owned[axis];
        starts[at] = side[axis] > 0   ? job.owned[axis] + ghosts * WIDTH
                     : side[axis] < 0 ? !ghosts * WIDTH
                                      : (axis >= whole) * WIDTH;
    }
    MPI_Datatype type;
    MPI_Type_create_subarray(4, sizes, parts, starts, MPI_ORDER_FORTRAN, MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
    return type;
}

static void add_side(plain *p, const int side[3], int whole)
{
    int peer = 0, tag = 0;
    for (int axis = 0, stride = 1; axis < 3; stride *= job.grid.split[axis++]) {
        const int split = job.grid.split[axis];
        peer += (job.rank / stride % split + side[axis] + split) % split * stride;
        tag = 3 * tag + side[axis] + 1;
    }
    MPI_Recv_init(job.values, 1, slab(side, whole, true), peer, 26 - tag, MPI_COMM_WORLD,
                  &p->requests[p->count++]);
    MPI_Send_init(job.values, 1, slab(side, whole, false), peer, tag, MPI_COMM_WORLD,
                  &p->requests[p->count++]);
}

static plain *plan_plain(bool axis_by_axis)
{
    plain *p = allocate(sizeof *p);
    p->phases = axis_by_axis ? 3 : 1;
    for (int n = 0; n < 6 && axis_by_axis; n++) {
        int side[3] = {0};
        side[n / 2] = n % 2 ? 1 : -1;
        add_side(p, side, n / 2);
    }
    for (int n = 0; n < 27 && !axis_by_axis; n++)
        if (n != 13) add_side(p, (int[]){n % 3 - 1, n / 3 % 3 - 1, n / 9 - 1}, 0);
    return p;
}

// ---- PETSc: from a global vector, as most codes do, or in place, which moves less

#ifdef HC_HAVE_PETSC
typedef struct {
    DM da;
    Vec from[FIELDS], to[FIELDS];
    int count;
    bool in_place;
} petsc;

static void update_petsc(void *state)
{
    const petsc *p = state;
    for (int f = 0; f < p->count; f++) { // a DM takes one at a time
        (p->in_place ? DMLocalToLocalBegin : DMGlobalToLocalBegin)(p->da, p->from[f], INSERT_VALUES,
                                                                   p->to[f]);
        (p->in_place ? DMLocalToLocalEnd : DMGlobalToLocalEnd)(p->da, p->from[f], INSERT_VALUES,
                                                               p->to[f]);
    }
}

static petsc *plan_petsc(bool in_place)
{
    petsc *p = allocate(sizeof *p);
    const int *split = job.grid.split, dof = job.interleaved ? FIELDS : 1;
    *p = (petsc){.count = FIELDS / dof, .in_place = in_place};
    DMDACreate3d(PETSC_COMM_WORLD, DM_BOUNDARY_PERIODIC, DM_BOUNDARY_PERIODIC, DM_BOUNDARY_PERIODIC,
                 DMDA_STENCIL_BOX, job.size, job.size, job.size, split[0], split[1], split[2], dof,
                 WIDTH, NULL, NULL, NULL, &p->da);
    DMSetUp(p->da);
    label(false);
    for (int f = 0; f < p->count; f++) {
        VecCreateSeqWithArray(PETSC_COMM_SELF, dof, (PetscInt)job.cells * dof,
                              job.values + f * job.cells, &p->to[f]);
        p->from[f] = p->to[f];
        if (in_place) continue;
        DMCreateGlobalVector(p->da, &p->from[f]);
        double *owned;
        VecGetArray(p->from[f], &owned);
        for (size_t n = 0, taken = 0; n < job.cells * dof; n++)
            if (job.values[f * job.cells + n] >= 0) owned[taken++] = job.values[f * job.cells + n];
        VecRestoreArray(p->from[f], &owned);
    }
    return p;
}
#endif

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void race(rival *rivals, int count)
{
    for (rival *r = rivals; r < rivals + count; r++) {
        label(false);
        r->update(r->state);
        require(label(true), r->name);
    }
    for (int turn = 0; turn < TURNS; turn++)
        for (rival *r = rivals; r < rivals + count; r++) {
            r->update(r->state);
            MPI_Barrier(MPI_COMM_WORLD);
            const double began = MPI_Wtime();
            for (int round = 0; round < ROUNDS; round++) r->update(r->state);
            const double mine = (MPI_Wtime() - began) / ROUNDS;
            MPI_Allreduce(&mine, &r->seconds[turn], 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        }
    for (rival *r = rivals; r < rivals + count && job.rank == 0; r++) {
        qsort(r->seconds, TURNS, sizeof(double), compare);
        printf("| %s | %s | %.0f | %.2f |\n", job.interleaved ? "interleaved" : "apart", r->name,
               1e6 * r->seconds[TURNS / 2], r->seconds[TURNS / 2] / rivals->seconds[TURNS / 2]);
    }
}

static void split_grid(const hc_halo_context *context)
{
    int slowest_first[3] = {0};
    MPI_Dims_create(job.ranks, 3, slowest_first);
    job.grid = (hc_halo_grid){.dim = 3, .corners = true};
    for (int axis = 0; axis < 3; axis++) {
        job.grid.size[axis] = job.size;
        job.grid.periodic[axis] = true;
        job.grid.width[axis][0] = job.grid.width[axis][1] = WIDTH;
        job.grid.split[axis] = slowest_first[2 - axis];
    }
    hc_halo_box box;
    hc_error err;
    require(!hc_halo_grid_box(context, &job.grid, job.rank, &box, &err), err.message);
    job.cells = 1;
    for (int axis = 0; axis < 3; axis++) {
        job.lo[axis] = (int)box.lo[axis];
        job.owned[axis] = (int)(box.hi[axis] - box.lo[axis]);
        job.cells *= job.padded[axis] = job.owned[axis] + 2 * WIDTH;
        require(job.owned[axis] >= WIDTH, "the rivals need blocks as thick as the ghosts");
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &job.ranks);
    job.size = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 128;
#ifdef HC_HAVE_PETSC
    PetscInitializeNoArguments();
#endif
    hc_halo_context *contexts[2];
    hc_error err;
    for (int n = 0; n < 2; n++)
        require(!hc_halo_context_create(&(hc_halo_options){.transport = n ? "mpi" : "auto"},
                                        &contexts[n], &err),
                err.message);
    split_grid(contexts[0]);
    job.values = allocate(job.cells * FIELDS * sizeof(double));
    if (job.rank == 0)
        printf("%d^3 cells on %d x %d x %d ranks; auto is %s\n\n"
               "| Fields | Method | Microseconds | Over Halocline |\n|---|---|---|---|\n",
               job.size, job.grid.split[0], job.grid.split[1], job.grid.split[2],
               hc_halo_context_transport(contexts[0]));

    for (int layout = 0; layout < 2; layout++) {
        job.interleaved = layout;
        rival rivals[] = {
            {"Halocline", update_ours, plan_ours(contexts[0])},
            {"Halocline, transport mpi", update_ours, plan_ours(contexts[1])},
            {"MPI subarrays, 26 neighbours", update_plain, plan_plain(false)},
            {"MPI subarrays, axis by axis", update_plain, plan_plain(true)},
#ifdef HC_HAVE_PETSC
            {"PETSc DMGlobalToLocal", update_petsc, plan_petsc(false)},
            {"PETSc DMLocalToLocal, in place", update_petsc, plan_petsc(true)},
#endif
        };
        race(rivals, sizeof rivals / sizeof *rivals);
        for (int n = 0; n < 2; n++) hc_halo_destroy(((ours *)rivals[n].state)->halo);
        for (size_t n = 0; n < sizeof rivals / sizeof *rivals; n++) free(rivals[n].state);
    }
    for (int n = 0; n < 2; n++) hc_halo_context_destroy(contexts[n]);
    free(job.values);
#ifdef HC_HAVE_PETSC
    PetscFinalize();
#endif
    MPI_Finalize();
    return 0;
}
