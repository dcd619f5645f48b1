// Writing one file from all ranks: every byte arrives, or every rank hears that it did not.
// ranks: 1 3
#include "testing.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "comm/file.h"

enum { HEADER_BYTES = 13 };

static hc_comm *comm;
static hc_error err;
static char path[] = "/tmp/halocline-file-XXXXXX";

static int64_t cells_of(const hc_file_array *array)
{
    return array->size[0] * array->size[1] * array->size[2];
}

/// Each cell gets its index plus 1, from the rank that has its slice of `axis`.
static hc_status write_slices(const hc_file_array *array, int axis, rlim_t limit)
{
    const int rank = hc_comm_rank(comm), ranks = hc_comm_size(comm);
    const int64_t *size = array->size;
    hc_box box = {.hi = {size[0], size[1], size[2]}};
    box.lo[axis] = size[axis] * rank / ranks;
    box.hi[axis] = size[axis] * (rank + 1) / ranks;
    int32_t *values = calloc((size_t)hc_box_cells(&box) + 1, sizeof *values), *next = values;
    for (int64_t k = box.lo[2]; k < box.hi[2]; k++)
        for (int64_t j = box.lo[1]; j < box.hi[1]; j++)
            for (int64_t i = box.lo[0]; i < box.hi[0]; i++)
                *next++ = (int32_t)(1 + i + size[0] * (j + size[1] * k));

    assert_true(hc_comm_all(comm, true)); // the last file has been read
    if (rank == 0) assert_int_equal(truncate(path, 0), 0);
    hc_comm_file *file;
    assert_ok(hc_comm_file_open(comm, path, &file, &err), err);
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    if (limit) setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, before.rlim_max});
    const hc_status status = hc_comm_file_write(file, array, &box, values, &err);
    setrlimit(RLIMIT_FSIZE, &before);
    free(values);
    return hc_comm_file_close(file, status, &err);
}

static void assert_whole(const hc_file_array *array)
{
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    assert_int_equal(fseeko(file, array->offset - HEADER_BYTES, SEEK_SET), 0);
    for (int i = 0; i < HEADER_BYTES; i++) assert_int_equal(fgetc(file), 0);
    int32_t value;
    int64_t count = 0;
    while (fread(&value, sizeof value, 1, file) && value == count + 1) count++;
    assert_int_equal(count, cells_of(array));
    assert_int_equal(fgetc(file), EOF);
    fclose(file);
}

// Short rows over several stripes, long rows, so few cells that some ranks have none, and rows
// that are just short enough to merge on some ranks and just too long on others.
static void every_cell_lands_in_its_place(void **state)
{
    (void)state;
    static const int64_t sizes[][HC_AXES] = {
        {211, 103, 37}, {200003, 2, 2}, {2, 1, 2}, {196607, 3, 1}};
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++)
        for (int axis = 0; axis < HC_AXES; axis++) {
            const hc_file_array array = {
                HEADER_BYTES, {sizes[s][0], sizes[s][1], sizes[s][2]}, sizeof(int32_t)};
            assert_ok(write_slices(&array, axis, 0), err);
            if (hc_comm_rank(comm) == 0) assert_whole(&array);
        }
}

// The file is sparse, and so takes no room before the array.
static void offsets_go_past_32_bits(void **state)
{
    (void)state;
    for (int axis = 0; axis < HC_AXES; axis++) {
        const hc_file_array array = {(INT64_C(1) << 32) - 999, {101, 53, 7}, sizeof(int32_t)};
        assert_ok(write_slices(&array, axis, 0), err);
        if (hc_comm_rank(comm) == 0) assert_whole(&array);
    }
}

// Every rank has something to write: the stripes that it collects, or its own long run.
static void one_rank_that_cannot_write_fails_all(void **state)
{
    (void)state;
    signal(SIGXFSZ, SIG_IGN);
    const hc_file_array array = {HEADER_BYTES, {1000, 1100, 1}, sizeof(int32_t)};
    for (int rank = 0; rank < hc_comm_size(comm); rank++)
        for (int axis = 0; axis < 2; axis++) {
            const rlim_t limit = rank == hc_comm_rank(comm);
            assert_int_equal(write_slices(&array, axis, limit), HC_FAILED);
            assert_contains(err.message, path);
        }
}

// The larger array is more than MPI's own collective writes take in one round.
static void a_disk_that_fails_part_way_fails_all_ranks(void **state)
{
    (void)state;
    signal(SIGXFSZ, SIG_IGN);
    for (int64_t rows = 256; rows <= 4096; rows *= 16)
        for (int axis = 0; axis < 2; axis++) {
            const hc_file_array array = {HEADER_BYTES, {3000, rows, 1}, sizeof(int32_t)};
            assert_int_equal(write_slices(&array, axis, (rlim_t)cells_of(&array)), HC_FAILED);
            assert_contains(err.message, path);
            assert_null(strchr(err.message, '\n'));
        }
}

static void the_last_byte_is_missed_too(void **state)
{
    (void)state;
    signal(SIGXFSZ, SIG_IGN);
    const hc_file_array array = {HEADER_BYTES, {600, 600, 1}, sizeof(int32_t)};
    const rlim_t bytes = HEADER_BYTES + (rlim_t)cells_of(&array) * sizeof(int32_t);
    assert_int_equal(write_slices(&array, 0, bytes - 1), HC_FAILED);
    assert_ok(write_slices(&array, 0, bytes), err);
}

int main(void)
{
    assert_ok(hc_comm_startup(&err), err);
    assert_ok(hc_comm_create(NULL, &comm, &err), err);
    if (hc_comm_rank(comm) == 0) close(mkstemp(path));
    hc_comm_broadcast(comm, 0, path, sizeof path);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_cell_lands_in_its_place),
        cmocka_unit_test(offsets_go_past_32_bits),
        cmocka_unit_test(one_rank_that_cannot_write_fails_all),
        cmocka_unit_test(a_disk_that_fails_part_way_fails_all_ranks),
        cmocka_unit_test(the_last_byte_is_missed_too),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    if (hc_comm_rank(comm) == 0) unlink(path);
    hc_comm_destroy(comm);
    hc_comm_shutdown();
    return failures;
}
