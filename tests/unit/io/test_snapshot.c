// Snapshots written by all ranks: their values, their size, and what a failure leaves behind.
// ranks: 1 3
#include "scratch.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "comm/file.h"
#include "io/archive.h"
#include "io/checksum.h"
#include "io/snapshot.h"

typedef struct {
    hc_box boxes[MAX_BOXES];
    hc_grid_arrays grid;
    hc_checkpoint checkpoint;
    hc_snapshot snapshot;
    int failing_array;
} sample;

// Array `index` holds its cells' numbers times index + 1.
static hc_status visit(void *source, int index, hc_visitor *visitor, void *user, hc_error *err)
{
    sample *s = source;
    if (index == s->failing_array) return hc_fail(err, HC_FAILED, "the device is gone");
    const hc_piece piece = hc_grid_piece(&s->grid, index);
    void *values = numbered_values(&piece, index + 1);
    const hc_status status = visitor(&piece, values, user, err);
    free(values);
    return status;
}

static void make_sample(sample *s, int dim, const int64_t size[HC_AXES], int element_bytes)
{
    static const hc_quantity arrays[] = {{"u", 1}, {"CellData", 3, true}};
    *s = (sample){.failing_array = -1};
    s->grid = (hc_grid_arrays){.piece = deal_boxes(dim, size, element_bytes, s->boxes),
                               .spacing = {1, 1, 1},
                               .arrays = arrays,
                               .array_count = 2};
    s->snapshot = (hc_snapshot){&s->grid, &s->checkpoint, visit, s};
}

static hc_status write_sample(sample *s, const char *name, hc_error *err)
{
    return hc_snapshot_write(comm, shared_path(name).text, &s->snapshot, err);
}

static bool is_whole(const char *name)
{
    bool whole;
    hc_error err;
    assert_ok(hc_snapshot_verify(comm, shared_path(name).text, 0, &whole, &err), err);
    return whole;
}

static void arrays_come_back_whatever_the_boxes(void **state)
{
    (void)state;
    static const int64_t sizes[][HC_AXES] = {{1001, 1, 1}, {101, 103, 1}, {7, 6, 5}};
    for (int dim = 1; dim <= HC_AXES; dim++)
        for (int bytes = 4; bytes <= 8; bytes += 4) {
            sample s;
            hc_error err;
            make_sample(&s, dim, sizes[dim - 1], bytes);
            if ((dim + bytes / 4) % 2)
                s.snapshot.staging = malloc((size_t)hc_snapshot_staging_bytes(&s.grid) + 1);
            assert_ok(write_sample(&s, "at 12:30", &err), err);
            free(s.snapshot.staging);
            assert_true(is_whole("at 12:30"));
            hc_piece whole = s.grid.piece;
            whole.boxes = &(hc_box){.hi = {whole.size[0], whole.size[1], whole.size[2]}};
            whole.box_count = 1;
            assert_reads_numbered(shared_path("at 12:30").text, NULL, &whole, 1);
            const hc_piece vectors = hc_grid_piece(&s.grid, 1);
            assert_reads_numbered(shared_path("at 12:30").text, "VTKHDF/CellData/CellData",
                                  &vectors, 2);
            assert_int_equal(count_files("at 12:30"), 1);
        }
}

static void the_reserved_room_is_enough_for_long_texts_and_many_names(void **state)
{
    (void)state;
    enum { COUNT = 25, LONG = 200000 };
    static char text[LONG], names[COUNT][300];
    memset(text, '#', LONG - 1);
    hc_quantity arrays[COUNT];
    hc_named_value params[COUNT];
    for (int n = 0; n < COUNT; n++) {
        snprintf(names[n], sizeof names[n], "a%0*d", 11 * n, n);
        arrays[n] = (hc_quantity){names[n], n + 1, n > 0};
        params[n] = (hc_named_value){names[n], n, n == 7 ? text : NULL};
    }
    for (int count = 0; count <= COUNT; count += COUNT) {
        sample s;
        make_sample(&s, 1, (int64_t[]){9, 1, 1}, 8);
        s.grid.arrays = arrays;
        s.grid.array_count = count;
        s.checkpoint.facts = (hc_values){&(hc_named_value){"model", .text = text}, 1};
        s.checkpoint.params = s.checkpoint.scalars = (hc_values){params, count};
        hc_error err;
        assert_ok(write_sample(&s, "wordy", &err), err);
        assert_in_range(file_length(shared_path("wordy").text), LONG,
                        hc_snapshot_bytes(&s.snapshot));
        assert_int_equal(count_files("wordy"), 1);
    }
}

static void a_failure_reaches_all_ranks_and_leaves_nothing(void **state)
{
    (void)state;
    sample s;
    hc_error err;
    make_sample(&s, 2, (int64_t[]){101, 103, 1}, 8);
    assert_int_equal(write_sample(&s, "absent/doomed", &err), HC_FAILED);
    assert_contains(err.message, "absent/doomed: No such file");
    assert_int_equal(hc_snapshot_check_writable(comm, shared_path("absent/doomed").text, &err),
                     HC_FAILED);
    assert_ok(hc_snapshot_check_writable(comm, shared_path("doomed").text, &err), err);

    limit_file_size(100000);
    assert_int_equal(write_sample(&s, "doomed", &err), HC_FAILED);
    limit_file_size(-1);
    assert_contains(err.message, "ulimit -f");

    s.failing_array = 1;
    assert_int_equal(write_sample(&s, "doomed", &err), HC_FAILED);
    assert_string_equal(err.message, "the device is gone");
    assert_int_equal(count_files("doomed"), 0);
}

static void flip(const char *name, int64_t offset, int bit)
{
    const int descriptor = open(shared_path(name).text, O_RDWR);
    unsigned char byte;
    assert_int_equal(pread(descriptor, &byte, 1, offset), 1);
    byte ^= 1 << bit;
    assert_int_equal(pwrite(descriptor, &byte, 1, offset), 1);
    close(descriptor);
}

static void a_flipped_bit_anywhere_is_damage(void **state)
{
    (void)state;
    if (hc_comm_size(comm) > 1) return;
    sample s;
    hc_error err;
    make_sample(&s, 1, (int64_t[]){9, 1, 1}, 4);
    s.checkpoint.facts = (hc_values){&(hc_named_value){"model", .text = "grid 9"}, 1};
    assert_ok(write_sample(&s, "fragile", &err), err);
    const int length = (int)file_length(shared_path("fragile").text);
    for (int offset = 0; offset < length; offset += 3) {
        flip("fragile", offset, offset % 8);
        assert_false(is_whole("fragile"));
        flip("fragile", offset, offset % 8);
    }
    assert_true(is_whole("fragile"));
}

// The file is sparse: only the corner that is written takes any room.
static void a_box_may_lie_beyond_32_bits(void **state)
{
    (void)state;
    const hc_file_array array = {.offset = 100, .size = {70000, 70000, 1}, .cell_bytes = 4};
    const int64_t i = array.size[0] - 1 - hc_comm_rank(comm), j = array.size[1] - 2;
    const hc_path path = shared_path("sparse");
    const int descriptor = open(path.text, O_RDWR | O_CREAT, 0600);
    const float markers[] = {(float)i, -(float)i};
    hc_comm_file *file;
    hc_error err;
    assert_ok(hc_comm_file_open(comm, path.text, &file, &err), err);
    assert_ok(
        hc_comm_file_write(file, &array, &(hc_box){{i, j, 0}, {i + 1, j + 2, 1}}, markers, &err),
        err);
    assert_ok(hc_comm_file_close(file, HC_OK, &err), err);
    for (int row = 0; row < 2; row++) {
        float found = 0;
        const int64_t offset = array.offset + 4 * (i + array.size[0] * (j + row));
        assert_int_equal(pread(descriptor, &found, sizeof found, offset), sizeof found);
        assert_true(found == markers[row]);
    }
    close(descriptor);
}

static void the_last_cell_of_a_huge_grid_has_its_own_index(void **state)
{
    (void)state;
    const int64_t side = 1295, last = side * side * side - 1;
    const hc_box corner = {{side - 1, side - 1, side - 1}, {side, side, side}};
    const hc_piece piece = {3, {side, side, side}, sizeof(float), &corner, 1};
    const float marker = 42;
    assert_true(hc_checksum_in_file(&piece, &marker, 8, 1) ==
                hc_checksum_bytes(&marker, sizeof marker, 8 + 4 * last));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrays_come_back_whatever_the_boxes),
        cmocka_unit_test(the_reserved_room_is_enough_for_long_texts_and_many_names),
        cmocka_unit_test(a_failure_reaches_all_ranks_and_leaves_nothing),
        cmocka_unit_test(a_flipped_bit_anywhere_is_damage),
        cmocka_unit_test(a_box_may_lie_beyond_32_bits),
        cmocka_unit_test(the_last_cell_of_a_huge_grid_has_its_own_index),
    };
    return cmocka_run_group_tests(tests, open_scratch, close_scratch);
}
