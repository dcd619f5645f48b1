// Bad input on the last rank alone gives all ranks one message, and the context goes on working.
// ranks: 1 2 4
// backends: cpu cuda
#include "painted.h"

#define ON_LAST_RANK(bad, good) (rank == ranks - 1 ? (bad) : (good))

static const hc_halo_field plain;

static void refuse_options(hc_halo_options bad, const char *message)
{
    hc_halo_context *made = context;
    assert_refused(hc_halo_context_create(ON_LAST_RANK(&bad, &options), &made, &why), message);
    assert_null(made);
}

static void bad_options(void **state)
{
    (void)state;
    refuse_options((hc_halo_options){.memory = (hc_halo_memory)2}, "`memory` must be");
    refuse_options((hc_halo_options){.threads = -1}, "`threads` must be");
    refuse_options((hc_halo_options){NULL, options.memory, "pigeon"}, "no transport 'pigeon'");
    if (!on_gpu) refuse_options((hc_halo_options){.transport = "nccl"}, "is for GPUs");
    MPI_Comm null = MPI_COMM_NULL;
    hc_halo_context *made;
    assert_refused(hc_halo_context_create(&(hc_halo_options){&null}, &made, &why), "MPI_COMM_NULL");
    if (ranks == 1) return;
    refuse_options((hc_halo_options){.memory = on_gpu ? HC_HALO_HOST : HC_HALO_CUDA},
                   "some ranks ask for host memory");
    refuse_options(
        (hc_halo_options){NULL, options.memory, strcmp(options.transport, "mpi") ? "mpi" : "ipc"},
        "different transports");
}

static void refuse_plan(const hc_halo_grid *grid, const hc_halo_field *fields, int count,
                        const char *message)
{
    const hc_halo_grid good = periodic_grid(2, 16, 16, 1, 1);
    hc_halo *halo = (hc_halo *)&why;
    assert_refused(hc_halo_create_grid(context, ON_LAST_RANK(grid, &good),
                                       ON_LAST_RANK(fields, &plain), ON_LAST_RANK(count, 1), &halo,
                                       &why),
                   message);
    assert_null(halo);
}

static void refuse_grid(hc_halo_grid grid, const char *message)
{
    refuse_plan(&grid, &plain, 1, message);
}

static void bad_grids(void **state)
{
    (void)state;
    refuse_plan(NULL, &plain, 1, "`dim` must be");
    refuse_grid((hc_halo_grid){4}, "`dim` must be");
    refuse_grid((hc_halo_grid){2, {8, 0}}, "no cells along y");
    refuse_grid((hc_halo_grid){2, {8, 8, 8}}, "has cells along z");
    refuse_grid((hc_halo_grid){2, {INT64_MAX, INT64_MAX}}, "at most 1e15 cells");
    refuse_grid((hc_halo_grid){1, {8}, .width = {{1, -1}}}, "ghost width");
    refuse_grid((hc_halo_grid){1, {80}, .split = {ranks + 1}}, "boxes, but there are");
    refuse_grid((hc_halo_grid){2, {8, 8}, .split = {ranks, 0}}, "no blocks along y");
    refuse_grid((hc_halo_grid){2, {8, 8}, .split = {-ranks, -1}}, "no blocks along x");
    refuse_grid((hc_halo_grid){1, {8}, .slices = {(int64_t[]){8}}}, "needs a `split`");
    const int64_t sums[] = {7, 0, INT64_MAX};
    for (int i = 0; i < 3; i++)
        refuse_grid((hc_halo_grid){2, {8, 80}, .split = {1, ranks}, .slices = {&sums[i]}},
                    "add up to 8");
    hc_halo_box box;
    assert_refused(hc_halo_grid_box(context, &(hc_halo_grid){1, {8}}, ranks, &box, &why),
                   "no rank");
    if (ranks == 1) return;
    refuse_grid(periodic_grid(2, 16, 17, 1, 1), "not the same on every rank");
    refuse_grid(periodic_grid(2, 16, 16, 1, 2), "not the same on every rank");
}

static void refuse_field(hc_halo_field field, const char *message)
{
    const hc_halo_grid grid = periodic_grid(2, 16, 16, 1, 1);
    refuse_plan(&grid, &field, 1, message);
}

static void bad_fields(void **state)
{
    (void)state;
    const hc_halo_grid grid = periodic_grid(2, 16, 16, 1, 1);
    refuse_plan(&grid, &plain, 0, "needs from 1 to");
    refuse_plan(&grid, NULL, 1, "needs from 1 to");
    refuse_field((hc_halo_field){(hc_halo_type)9}, "is no hc_halo_type");
    refuse_field((hc_halo_field){.components = -1}, "-1 components");
    refuse_field((hc_halo_field){.stride = {1, 18}}, "strides are in bytes");
    refuse_field((hc_halo_field){.stride = {8, 16}}, "overlap");
    refuse_field((hc_halo_field){.stride = {8, 0}}, "overlap");
    refuse_field((hc_halo_field){.stride = {8, INT64_MIN}}, "more than 1e18 bytes");
    if (ranks == 1) return;
    refuse_field((hc_halo_field){HC_HALO_I64}, "the ranks differ");
    refuse_plan(&grid, (hc_halo_field[2]){0}, 2, "the ranks differ");
}

// Each of the other ranks owns the cell whose id is its number.
static void refuse_lists(const hc_halo_lists *bad, const char *message)
{
    const hc_halo_lists good = {1, 0, (int64_t[]){rank}};
    hc_halo *halo = (hc_halo *)&why;
    assert_refused(hc_halo_create_lists(context, ON_LAST_RANK(bad, &good), &plain, 1, &halo, &why),
                   message);
    assert_null(halo);
}

static void bad_lists(void **state)
{
    (void)state;
    const int64_t same[] = {-5, -5}, different[] = {-5, -6};
    const double shifts[] = {0, 0};
    refuse_lists(NULL, "`lists` is NULL");
    refuse_lists(&(hc_halo_lists){-1, 0, same}, "cannot have -1 owned");
    refuse_lists(&(hc_halo_lists){INT64_MAX, INT64_MAX, same}, "cannot have");
    refuse_lists(&(hc_halo_lists){1, 1}, "no `ids`");
    refuse_lists(&(hc_halo_lists){2, 0, same}, "have the same id, -5");
    refuse_lists(&(hc_halo_lists){1, 1, different}, "id -6, which no rank owns");
    refuse_lists(&(hc_halo_lists){1, 1, different, (int[]){0}}, "which does not own it");
    refuse_lists(&(hc_halo_lists){1, 1, same, &ranks}, "no such rank");
    refuse_lists(&(hc_halo_lists){1, 1, same, (int[]){-1}}, "no such rank");
    refuse_lists(&(hc_halo_lists){1, 1, same, .shifts = shifts}, "given together");
    refuse_lists(&(hc_halo_lists){1, 1, same, .shifts = shifts, 2}, "must be the positions");
    if (ranks == 1) return;
    refuse_lists(&(hc_halo_lists){1, 1, (int64_t[]){0, 0}}, "the id 0 is owned twice");
    refuse_lists(&(hc_halo_lists){1, 1, same, .shifts = shifts, 1}, "`dim` is not the same");
}

static void refuse_exchange(const painted *p, hc_halo_motion motion, const hc_halo_array *arrays,
                            const char *message)
{
    assert_refused(hc_halo_exchange(p->halo, ON_LAST_RANK(motion, HC_HALO_FORWARD),
                                    ON_LAST_RANK(arrays, p->arrays), stream, &why),
                   message);
}

static void bad_first_exchanges(void **state)
{
    (void)state;
    painted p = new_painted(periodic_grid(2, 16, 16, 1, 1), 0);
    char *data = p.arrays->data;
    const size_t bytes = p.arrays->bytes;
    refuse_exchange(&p, (hc_halo_motion)3, p.arrays, "3 is no hc_halo_motion");
    refuse_exchange(&p, HC_HALO_REVERSE, p.arrays, "can only do HC_HALO_FORWARD");
    refuse_exchange(&p, HC_HALO_FORWARD, NULL, "`arrays` is NULL");
    refuse_exchange(&p, HC_HALO_FORWARD, &(hc_halo_array){data, bytes - 1}, "it needs");
    refuse_exchange(&p, HC_HALO_FORWARD, &(hc_halo_array){NULL, bytes}, "is NULL");
    refuse_exchange(&p, HC_HALO_FORWARD, &(hc_halo_array){data + 4, bytes}, "not aligned");
    if (on_gpu)
        refuse_exchange(&p, HC_HALO_FORWARD, &(hc_halo_array){p.buffers->host, bytes},
                        "not in a GPU's memory");
    assert_refused(hc_halo_end(p.halo, stream, &why), "no exchange to end");
    run_round(&p, 0);
    free_painted(&p);
}

static void motions_that_a_plan_lacks(void **state)
{
    (void)state;
    const hc_halo_lists lists = {1, 1, (int64_t[]){rank, (rank + 1) % ranks}};
    buffer b = new_buffer(16, 0);
    hc_halo *halo;
    const hc_halo_field bytes = {HC_HALO_BYTE};
    assert_ok(hc_halo_create_lists(context, &lists, &bytes, 1, &halo, &why), why);
    assert_refused(hc_halo_exchange(halo, HC_HALO_REVERSE, &b.array, stream, &why),
                   "cannot be added");
    assert_refused(hc_halo_exchange(halo, HC_HALO_POSITIONS, &b.array, stream, &why), "no shifts");
    assert_refused(hc_halo_gather(halo, 0, b.array, b.array, 0, stream, &why), "only a grid's");
    assert_refused(hc_halo_reduce(halo, 0, b.array, HC_HALO_SUM, &(double){0}, stream, &why),
                   "is not of HC_HALO_F64");
    hc_halo_destroy(halo);

    assert_ok(hc_halo_create_lists(context, &lists, &plain, 1, &halo, &why), why);
    const hc_halo_motion motion = ON_LAST_RANK(HC_HALO_REVERSE, HC_HALO_FORWARD);
    if (ranks > 1)
        assert_refused(hc_halo_exchange(halo, motion, &b.array, stream, &why), "different motions");
    hc_halo_destroy(halo);
    free_buffer(&b);
}

static void bad_gathers(void **state)
{
    (void)state;
    painted p = new_painted(periodic_grid(1, 64, 1, 1, 1), 0);
    double cells[64];
    const hc_halo_array array = *p.arrays, whole = {cells, sizeof cells}, short_one = {cells, 8};
    assert_refused(hc_halo_gather(p.halo, ON_LAST_RANK(1, 0), array, whole, 0, stream, &why),
                   "fields 0 to 0, not 1");
    assert_refused(hc_halo_gather(p.halo, 0, array, whole, ON_LAST_RANK(ranks, 0), stream, &why),
                   "to be the root");
    assert_refused(hc_halo_scatter(p.halo, 0, array, short_one, ranks - 1, stream, &why),
                   "has 8 bytes, but needs 512");
    if (ranks > 1)
        assert_refused(hc_halo_gather(p.halo, 0, array, whole, rank, stream, &why),
                       "different fields or roots");
    const hc_halo_array on_device = {array.data, sizeof cells};
    if (on_gpu)
        assert_refused(hc_halo_gather(p.halo, 0, array, on_device, 0, stream, &why),
                       "must be in host memory");
    run_round(&p, 0);
    free_painted(&p);
}

static void bad_reductions(void **state)
{
    (void)state;
    const hc_halo_grid grid = {1, {8}};
    const hc_halo_field fields[] = {{HC_HALO_F64}, {HC_HALO_F64, 2}};
    hc_halo *halo;
    assert_ok(hc_halo_create_grid(context, &grid, fields, 2, &halo, &why), why);
    buffer b = new_buffer(128, 0);
    double results[2];
    const double one = 1;
    const hc_halo_reduction sum = HC_HALO_SUM, unknown = ON_LAST_RANK((hc_halo_reduction)3, sum);
    assert_refused(hc_halo_reduce(halo, 0, b.array, unknown, results, stream, &why),
                   "3 is no hc_halo_reduction");
    assert_refused(hc_halo_reduce(halo, ON_LAST_RANK(-1, 0), b.array, sum, results, stream, &why),
                   "not -1");
    assert_refused(hc_halo_reduce(halo, 0, b.array, sum, ON_LAST_RANK(NULL, results), stream, &why),
                   "no place for the result");
    assert_refused(hc_halo_reduce_numbers(context, &one, ON_LAST_RANK(-1, 1), sum, results, &why),
                   "not -1 numbers");
    assert_refused(hc_halo_reduce_numbers(context, ON_LAST_RANK(NULL, &one), 1, sum, results, &why),
                   "not 1 numbers");
    if (ranks > 1) {
        const hc_halo_reduction mixed = ON_LAST_RANK(HC_HALO_MIN, HC_HALO_MAX);
        assert_refused(hc_halo_reduce_numbers(context, &one, 1, mixed, results, &why),
                       "different fields or reductions");
        assert_refused(
            hc_halo_reduce(halo, ON_LAST_RANK(1, 0), b.array, sum, results, stream, &why),
            "different fields or reductions");
    }
    assert_ok(hc_halo_reduce_numbers(context, &one, 1, sum, results, &why), why);
    assert_true(results[0] == ranks);
    hc_halo_destroy(halo);
    free_buffer(&b);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_options),         cmocka_unit_test(bad_grids),
        cmocka_unit_test(bad_fields),          cmocka_unit_test(bad_lists),
        cmocka_unit_test(bad_first_exchanges), cmocka_unit_test(motions_that_a_plan_lacks),
        cmocka_unit_test(bad_gathers),         cmocka_unit_test(bad_reductions),
    };
    return RUN_PROGRAM(tests, true);
}
