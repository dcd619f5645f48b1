// Calls take their place in the program's stream, with no sync. In each round one rank is slow.
// ranks: 1 2 4
// backends: cpu cuda
#include "painted.h"

enum { ROUNDS = 8, OWNED = 64, WIDTH = 16, CELLS = OWNED + 2 * WIDTH };

typedef struct {
    hc_halo *halo;
    buffer field, sources, copies; // the last two have a field for each round
} ring;

static double value_at(int index, int round)
{
    const int size = OWNED * ranks;
    return (rank * OWNED + index - WIDTH + size) % size + size * (round + 1);
}

static double *row(void *fields, int round) { return (double *)fields + round * CELLS; }

static ring new_ring(void)
{
    const size_t bytes = CELLS * sizeof(double);
    const hc_halo_grid grid = periodic_grid(1, OWNED * ranks, 1, 1, WIDTH);
    ring r = {NULL, new_buffer(bytes, 0), new_buffer(ROUNDS * bytes, 0),
              new_buffer(ROUNDS * bytes, 0)};
    assert_ok(hc_halo_create_grid(context, &grid, &(hc_halo_field){0}, 1, &r.halo, &why), why);
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < CELLS; i++) row(r.sources.host, round)[i] = value_at(i, round);
    upload(&r.sources);
    return r;
}

static void free_ring(ring *r)
{
    hc_halo_destroy(r->halo);
    free_buffer(&r->field);
    free_buffer(&r->sources);
    free_buffer(&r->copies);
}

static bool is_slow(int round) { return round % ranks == rank; }

static void write_owned(const ring *r, int round, bool slow)
{
    copy_in_stream((double *)r->field.array.data + WIDTH, row(r->sources.array.data, round) + WIDTH,
                   OWNED, slow);
}

static void keep_copy(const ring *r, int round, bool slow)
{
    copy_in_stream(row(r->copies.array.data, round), r->field.array.data, CELLS, slow);
}

static void exchange(const ring *r)
{
    assert_ok(hc_halo_exchange(r->halo, HC_HALO_FORWARD, &r->field.array, stream, &why), why);
}

static void a_slow_writer_is_waited_for(void **state)
{
    (void)state;
    ring r = new_ring();
    for (int round = 0; round < ROUNDS; round++) {
        write_owned(&r, round, is_slow(round));
        exchange(&r);
        keep_copy(&r, round, false);
    }
    download(&r.copies);
    assert_memory_equal(r.copies.host, r.sources.host, r.sources.array.bytes);
    free_ring(&r);
}

static void also_in_the_default_stream(void **state)
{
    void *own = stream;
    stream = NULL;
    a_slow_writer_is_waited_for(state);
    stream = own;
}

static void a_slow_reader_sees_only_old_ghosts(void **state)
{
    (void)state;
    ring r = new_ring();
    for (int round = 0; round < ROUNDS; round++) {
        write_owned(&r, round, false);
        keep_copy(&r, round, is_slow(round));
        exchange(&r);
    }
    download(&r.copies);
    for (int round = 1; round < ROUNDS; round++)
        for (int i = 0; i < CELLS; i++) {
            const bool is_ghost = i < WIDTH || i >= WIDTH + OWNED;
            assert_true(row(r.copies.host, round)[i] == value_at(i, round - is_ghost));
        }
    free_ring(&r);
}

static void reductions_and_gathers_wait_too(void **state)
{
    (void)state;
    ring r = new_ring();
    const int size = OWNED * ranks;
    double *cells = test_calloc((size_t)size, sizeof *cells), least;
    const hc_halo_array whole = {cells, (size_t)size * sizeof *cells};
    for (int round = 0; round < ROUNDS; round += 2) {
        write_owned(&r, round, true);
        assert_ok(hc_halo_reduce(r.halo, 0, r.field.array, HC_HALO_MIN, &least, stream, &why), why);
        assert_true(least == size * (round + 1));

        write_owned(&r, round + 1, true);
        assert_ok(hc_halo_gather(r.halo, 0, r.field.array, whole, 0, stream, &why), why);
        for (int i = 0; rank == 0 && i < size; i++) assert_true(cells[i] == i + size * (round + 2));
    }

    write_owned(&r, 0, true); // must not land on top of what is scattered
    assert_ok(hc_halo_scatter(r.halo, 0, r.field.array, whole, 0, stream, &why), why);
    download(&r.field);
    assert_memory_equal(row(r.field.host, 0) + WIDTH, row(r.sources.host, ROUNDS - 1) + WIDTH,
                        OWNED * sizeof(double));
    test_free(cells);
    free_ring(&r);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_writer_is_waited_for),
        cmocka_unit_test(also_in_the_default_stream),
        cmocka_unit_test(a_slow_reader_sees_only_old_ghosts),
        cmocka_unit_test(reductions_and_gathers_wait_too),
    };
    return RUN_PROGRAM(tests, true);
}
