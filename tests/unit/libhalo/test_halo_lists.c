// Index lists against a sequential reference. Every rank can work out the whole mesh from its seed.
// ranks: 1 2 3 4
// backends: cpu cuda
#include <math.h>
#include <stdlib.h>

#include "painted.h"

typedef enum { DENSE_IDS, SPARSE_IDS, NEGATIVE_IDS, EXTREME_IDS, RANDOM_IDS } id_kind;
typedef enum { ALL_KNOW_OWNERS, NONE_KNOW_OWNERS, SOME_KNOW_OWNERS } knowledge;

typedef struct {
    uint64_t seed;
    int most_cells;
    id_kind ids;
    knowledge owners;
    bool in_runs; // as in a mesh whose ghosts are sorted by owner
    int count, dim;
    hc_halo_field fields[MOST_FIELDS];
    hc_halo *halo;
    buffer buffers[MOST_FIELDS];
    hc_halo_array arrays[MOST_FIELDS];
} mesh;

typedef struct {
    int rank, index;
} cell;

// Rank 0 always has cells. Others may have none, and any may have no ghosts.
static int owned_by(const mesh *m, int r)
{
    uint64_t seed = mix(m->seed, (uint64_t)r);
    return r && !pick(&seed, 0, 4) ? 0 : pick(&seed, 1, m->most_cells);
}

static int ghosts_of(const mesh *m, int r)
{
    uint64_t seed = mix(~m->seed, (uint64_t)r);
    return pick(&seed, 0, 4) ? pick(&seed, 1, m->most_cells) : 0;
}

static int cells_here(const mesh *m) { return owned_by(m, rank) + ghosts_of(m, rank); }

static cell original_of(const mesh *m, cell c)
{
    const int ghost = c.index - owned_by(m, c.rank);
    if (ghost < 0) return c;
    uint64_t seed = mix(m->seed + (uint64_t)c.rank, (uint64_t)ghost);
    int owner = m->in_runs ? ghost * ranks / ghosts_of(m, c.rank) : pick(&seed, 0, ranks - 1);
    while (!owned_by(m, owner)) owner--;
    const int owned = owned_by(m, owner);
    return (cell){owner, m->in_runs ? ghost % owned : pick(&seed, 0, owned - 1)};
}

static int64_t id_of(const mesh *m, cell c)
{
    c = original_of(m, c);
    const int64_t n = (int64_t)c.index * ranks + c.rank;
    switch (m->ids) {
    case DENSE_IDS: return n;
    case SPARSE_IDS: return n << 32;
    case NEGATIVE_IDS: return 5 - 3 * n;
    case EXTREME_IDS: return n % 2 ? INT64_MAX - n / 2 : INT64_MIN + n / 2;
    default: return (int64_t)mix(0, (uint64_t)n); // one to one
    }
}

static double shift_of(int ghost, int axis) { return 0.1 * ((ghost + axis) % 3 - 1); }

static void *place(const mesh *m, int f, void *array, int index)
{
    const int64_t given = m->fields[f].stride[0],
                  stride = given ? given : cell_bytes(&m->fields[f]);
    return (char *)array + (stride < 0 ? index + 1 - cells_here(m) : index) * stride;
}

static void create(mesh *m)
{
    const int owned = owned_by(m, rank), ghosts = ghosts_of(m, rank);
    int64_t *ids = calloc((size_t)cells_here(m) + 1, sizeof *ids);
    int *owners = calloc((size_t)ghosts + 1, sizeof *owners);
    double *shifts = calloc((size_t)ghosts * m->dim + 1, sizeof *shifts);
    if (!ids || !owners || !shifts) abort();
    for (int i = 0; i < owned + ghosts; i++) ids[i] = id_of(m, (cell){rank, i});
    for (int i = 0; i < ghosts; i++) owners[i] = original_of(m, (cell){rank, owned + i}).rank;
    for (int i = 0; i < ghosts * m->dim; i++) shifts[i] = shift_of(i / m->dim, i % m->dim);
    const bool knows = m->owners == ALL_KNOW_OWNERS || (m->owners == SOME_KNOW_OWNERS && rank % 2);
    const hc_halo_lists lists = {owned,
                                 ghosts,
                                 owned + ghosts ? ids : NULL,
                                 knows ? owners : NULL,
                                 m->dim && ghosts ? shifts : NULL,
                                 m->dim};
    assert_ok(hc_halo_create_lists(context, &lists, m->fields, m->count, &m->halo, &why), why);
    free(ids);
    free(owners);
    free(shifts);
    for (int f = 0; f < m->count; f++) {
        m->buffers[f] = new_buffer(hc_halo_array_bytes(m->halo, f), 0);
        m->arrays[f] = m->buffers[f].array;
    }
}

static void destroy(mesh *m)
{
    hc_halo_destroy(m->halo);
    for (int f = 0; f < m->count; f++) free_buffer(&m->buffers[f]);
}

static void exchange(const mesh *m, hc_halo_motion motion)
{
    for (int f = 0; f < m->count; f++) upload(&m->buffers[f]);
    assert_ok(hc_halo_exchange(m->halo, motion, m->arrays, stream, &why), why);
    for (int f = 0; f < m->count; f++) download(&m->buffers[f]);
}

// Stores a cell's values, or adds them. Their sizes vary, so that the order of a sum shows, and
// every other component of F32 is subnormal.
static void put(const mesh *m, int f, cell c, void *to, bool adding)
{
    for (int k = 0; k < m->fields[f].components; k++) {
        const uint64_t bits = mix((uint64_t)c.index * ranks + c.rank, (uint64_t)f * 64 + k);
        const double real = ldexp((double)(int64_t)bits, (int)(bits % 20) - 80);
        const float single = (float)(k % 2 ? real : ldexp(real, -132));
        switch (m->fields[f].type) {
        case HC_HALO_F64: ((double *)to)[k] = adding ? ((double *)to)[k] + real : real; break;
        case HC_HALO_F32: ((float *)to)[k] = adding ? ((float *)to)[k] + single : single; break;
        case HC_HALO_I64: ((uint64_t *)to)[k] = adding * ((uint64_t *)to)[k] + bits; break;
        default: ((uint32_t *)to)[k] = adding * ((uint32_t *)to)[k] + (uint32_t)bits;
        }
    }
}

static void move_sequentially(const mesh *m, int f, hc_halo_motion motion, void *array)
{
    for (int r = 0; r < ranks; r++)
        for (int ghost = 0; ghost < ghosts_of(m, r); ghost++) {
            const cell copy = {r, owned_by(m, r) + ghost}, original = original_of(m, copy);
            if (motion == HC_HALO_REVERSE && original.rank == rank)
                put(m, f, copy, place(m, f, array, original.index), true);
            if (motion == HC_HALO_REVERSE || r != rank) continue;
            void *values = place(m, f, array, copy.index);
            put(m, f, original, values, false);
            for (int axis = 0; motion == HC_HALO_POSITIONS && !f && axis < m->dim; axis++)
                ((double *)values)[axis] += shift_of(ghost, axis);
        }
}

static void check_motion(const mesh *m, hc_halo_motion motion)
{
    void *expected[MOST_FIELDS] = {0};
    for (int f = 0; f < m->count; f++) {
        void *array = m->buffers[f].host;
        for (int i = 0; i < cells_here(m); i++)
            put(m, f, (cell){rank, i}, place(m, f, array, i), false);
        expected[f] = malloc(m->arrays[f].bytes + 1);
        if (!expected[f]) abort();
        move_sequentially(m, f, motion, memcpy(expected[f], array, m->arrays[f].bytes));
    }
    exchange(m, motion);
    for (int f = 0; f < m->count; f++) {
        assert_memory_equal(m->buffers[f].host, expected[f], m->arrays[f].bytes);
        free(expected[f]);
    }
}

static void random_meshes(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < (on_gpu || ranks > 2 ? 15 : 150); trial++) {
        mesh m = {seed,
                  trial == 1  ? 20000
                  : trial % 2 ? 200
                              : 6,
                  (id_kind)(trial % 5), (knowledge)(trial % 3), .in_runs = trial % 4 == 3};
        m.count = pick(&seed, 1, MOST_FIELDS);
        m.dim = trial % 2 ? 0 : pick(&seed, 1, 3);
        for (int f = 0; f < m.count; f++) {
            hc_halo_field *field = &m.fields[f];
            field->type = (hc_halo_type)pick(&seed, HC_HALO_F64, HC_HALO_I32);
            field->components = (int[]){1, 3, 9}[pick(&seed, 0, 2)];
            if (!f && m.dim) *field = (hc_halo_field){HC_HALO_F64, m.dim};
            const int layout = (pick(&seed, 0, 3) + rank) % 4;
            field->stride[0] = (int[]){0, 0, 1, -1}[layout] * (cell_bytes(field) + 8);
        }
        create(&m);
        check_motion(&m, HC_HALO_FORWARD);
        check_motion(&m, HC_HALO_REVERSE);
        if (m.dim) check_motion(&m, HC_HALO_POSITIONS);
        check_motion(&m, HC_HALO_FORWARD);
        destroy(&m);
    }
}

static mesh mesh_with_ghosts(hc_halo_field field)
{
    mesh m = {0, 100, RANDOM_IDS, NONE_KNOW_OWNERS, .count = 1, .fields = {field}};
    while (!ghosts_of(&m, 0)) m.seed++;
    create(&m);
    return m;
}

static void subnormal_floats_are_added(void **state)
{
    (void)state;
    mesh m = mesh_with_ghosts((hc_halo_field){HC_HALO_F32, 3});
    check_motion(&m, HC_HALO_REVERSE);
    destroy(&m);
}

static void ghosts_get_their_own_ids(void **state)
{
    (void)state;
    mesh m = mesh_with_ghosts((hc_halo_field){HC_HALO_I64});
    int64_t *ids = m.buffers[0].host;
    for (int i = 0; i < owned_by(&m, rank); i++) ids[i] = id_of(&m, (cell){rank, i});
    exchange(&m, HC_HALO_FORWARD);
    for (int i = 0; i < cells_here(&m); i++) assert_int_equal(ids[i], id_of(&m, (cell){rank, i}));
    destroy(&m);
}

static void reversing_ones_counts_the_copies(void **state)
{
    (void)state;
    mesh m = mesh_with_ghosts((hc_halo_field){HC_HALO_I32});
    int32_t *counts = m.buffers[0].host;
    for (int i = 0; i < cells_here(&m); i++) counts[i] = 1;
    exchange(&m, HC_HALO_REVERSE);
    for (int r = 0; r < ranks; r++)
        for (int ghost = 0; ghost < ghosts_of(&m, r); ghost++) {
            const cell original = original_of(&m, (cell){r, owned_by(&m, r) + ghost});
            if (original.rank == rank) counts[original.index]--;
        }
    for (int i = 0; i < cells_here(&m); i++) assert_int_equal(counts[i], 1);
    destroy(&m);
}

// Whole numbers, so that both products are exact.
static void reverse_is_the_transpose_of_forward(void **state)
{
    (void)state;
    mesh m = mesh_with_ghosts((hc_halo_field){HC_HALO_F64});
    const int owned = owned_by(&m, rank), cells = cells_here(&m);
    double *values = m.buffers[0].host, given[200] = {0}, products[2] = {0};
    uint64_t seed = (uint64_t)rank;
    for (int i = 0; i < cells; i++) values[i] = given[i] = pick(&seed, 1, 1000);
    exchange(&m, HC_HALO_FORWARD);
    for (int i = owned; i < cells; i++) products[0] += values[i] * given[i];
    for (int i = 0; i < cells; i++) values[i] = i < owned ? 0 : given[i];
    exchange(&m, HC_HALO_REVERSE);
    for (int i = 0; i < owned; i++) products[1] += values[i] * given[i];
    MPI_Allreduce(MPI_IN_PLACE, products, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    assert_true(products[0] > 0 && products[0] == products[1]);
    destroy(&m);
}

// In the order of the ranks, the first 1 is lost and the second is not. Only the last rank has a
// cell.
static void adding_to_an_owner_has_one_answer(void **state)
{
    (void)state;
    const double terms[] = {1e16, 1, -1e16, 1};
    const int owned = rank == ranks - 1;
    double mine[5] = {0};
    hc_halo_lists lists = {owned, 0, (int64_t[]){7, 7, 7, 7, 7}};
    for (int i = 0; i < 4; i++)
        if (i * ranks / 4 == rank) mine[owned + lists.ghosts++] = terms[i];
    hc_halo *halo;
    assert_ok(hc_halo_create_lists(context, &lists, &(hc_halo_field){0}, 1, &halo, &why), why);
    buffer b = new_buffer(sizeof mine, 0);
    for (int round = 0; round < 100; round++) {
        memcpy(b.host, mine, sizeof mine);
        upload(&b);
        assert_ok(hc_halo_exchange(halo, HC_HALO_REVERSE, &b.array, stream, &why), why);
        download(&b);
        assert_true(*(double *)b.host == (owned ? 1 : mine[0]));
    }
    hc_halo_destroy(halo);
    free_buffer(&b);
}

// Rank 0 has no ghosts, and rank 2 has no array at all.
static void a_rank_that_only_sends(void **state)
{
    (void)state;
    const hc_halo_lists lists = {rank == 0, rank == 1, (int64_t[]){42}, (int[]){0}};
    hc_halo *halo;
    const hc_halo_field field = {HC_HALO_BYTE, 3};
    assert_ok(hc_halo_create_lists(context, &lists, &field, 1, &halo, &why), why);
    buffer b = new_buffer(3, 1);
    if (rank == 0) memcpy(b.host, "ab", 3);
    upload(&b);
    const hc_halo_array array = rank < 2 ? b.array : (hc_halo_array){0};
    assert_ok(hc_halo_exchange(halo, HC_HALO_FORWARD, &array, stream, &why), why);
    download(&b);
    assert_string_equal(b.host, rank < 2 ? "ab" : "");
    hc_halo_destroy(halo);
    free_buffer(&b);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_meshes),
        cmocka_unit_test(subnormal_floats_are_added),
        cmocka_unit_test(ghosts_get_their_own_ids),
        cmocka_unit_test(reversing_ones_counts_the_copies),
        cmocka_unit_test(reverse_is_the_transpose_of_forward),
        cmocka_unit_test(adding_to_an_owner_has_one_answer),
        cmocka_unit_test(a_rank_that_only_sends),
    };
    return RUN_PROGRAM(tests, true);
}
