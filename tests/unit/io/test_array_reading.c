// Slabs, and arrays read through them. tests/command/test_load.py tries the files that NumPy and
// h5py write; here are the shapes and the damage that they would not produce.
// ranks: 1 3
#include "scratch.h"

#include <hdf5.h>
#include <stdio.h>
#include <unistd.h>

#include "io/array.h"
#include "io/slab.h"

static void slabs_cover_a_piece_in_memory_order(void **state)
{
    (void)state;
    const hc_box boxes[] = {{{2, 1, 3}, {7, 5, 6}}, {{0, 0, 0}, {0, 4, 1}}, {{0, 0, 0}, {1, 9, 1}}};
    const hc_piece piece = {3, {9, 9, 9}, 8, boxes, 3};
    double *numbers = numbered_values(&piece, 1);
    for (int64_t most = 1; most < 70; most++) {
        hc_slab slab = {.piece = &piece, .max_cells = most};
        int64_t seen = 0;
        while (hc_slab_next(&slab)) {
            const int64_t cells = hc_box_cells(&slab.box);
            assert_in_range(cells, 1, most);
            assert_int_equal(slab.first, seen);
            double *part = numbered_values(&(hc_piece){3, {9, 9, 9}, 8, &slab.box, 1}, 1);
            assert_memory_equal(part, numbers + seen, (size_t)cells * sizeof *part);
            free(part);
            seen += cells;
        }
        assert_int_equal(seen, hc_piece_cells(&piece));
    }
    free(numbers);
}

static FILE *start_npy(const char *path, int version, const char *header)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    const unsigned char start[] = {0x93,           'N', 'U', 'M', 'P', 'Y', version, 0,
                                   strlen(header), 0,   0,   0};
    fwrite(start, 1, version == 1 ? 10 : 12, file);
    fputs(header, file);
    return file;
}

// The piece's whole array, as big-endian 32-bit integers that hold each value's index.
static void write_numbered(const char *path, const hc_piece *piece, bool fortran)
{
    const int64_t *size = piece->size, cells = size[0] * size[1] * size[2];
    hc_text header = {0};
    hc_text_add(&header, "{\"shape\":(");
    for (int axis = piece->dim - 1; axis >= 0; axis--)
        hc_text_add(&header, "%dL, ", (int)size[axis]);
    if (piece->components) hc_text_add(&header, "%d", piece->components);
    hc_text_add(&header, "),'fortran_order' : %s, 'descr': '>i4'}\n", fortran ? "True" : "False");
    FILE *file = start_npy(path, piece->dim, header.bytes);
    free(header.bytes);
    for (int64_t n = 0; n < cells * hc_values_per_cell(piece); n++) {
        const int64_t k = n % size[2], j = n / size[2] % size[1],
                      i = n / size[2] / size[1] % size[0];
        const int64_t cell = i + size[0] * (j + size[1] * k);
        const int64_t index = fortran ? cell * hc_values_per_cell(piece) + n / cells : n;
        for (int shift = 24; shift >= 0; shift -= 8)
            putc_unlocked((int)(index >> shift & 255), file);
    }
    fclose(file);
}

static void every_rank_gets_its_boxes(void **state)
{
    (void)state;
    static const struct {
        int dim;
        int64_t size[HC_AXES];
        int components;
    } grids[] = {{1, {37, 1, 1}},   {2, {11, 13, 1}},    {2, {1, 5, 1}},    {3, {7, 6, 5}},
                 {1, {9, 1, 1}, 1}, {2, {11, 13, 1}, 9}, {3, {7, 6, 5}, 3}, {3, {1, 1, 4}, 2}};
    const hc_path path = own_path("numbered");
    for (size_t g = 0; g < sizeof grids / sizeof *grids; g++)
        for (int fortran = 0; fortran < 2; fortran++)
            for (int bytes = 4; bytes <= 8; bytes += 4) {
                hc_box boxes[MAX_BOXES];
                hc_piece piece = deal_boxes(grids[g].dim, grids[g].size, bytes, boxes);
                piece.components = grids[g].components;
                write_numbered(path.text, &piece, fortran);
                assert_reads_numbered(path.text, NULL, &piece, 1);
            }
}

static void a_box_may_take_several_slabs(void **state)
{
    (void)state;
    const hc_box box = {{1, 2, 3}, {90, 80, 70}};
    const hc_piece piece = {3, {91, 80, 71}, 4, &box, 1, 3};
    const hc_path path = own_path("large");
    for (int fortran = 0; fortran < 2; fortran++) {
        write_numbered(path.text, &piece, fortran);
        assert_reads_numbered(path.text, NULL, &piece, 1);
    }
}

static void assert_refused(const char *path, const char *reason)
{
    const hc_piece piece = {.dim = 1, .size = {2, 1, 1}, .element_bytes = 8};
    hc_error err;
    assert_int_equal(hc_array_read(path, NULL, "u", &piece, NULL, &err), HC_INVALID);
    assert_contains(err.message, path);
    assert_contains(err.message, reason);
}

static void damaged_headers_are_refused(void **state)
{
    (void)state;
    static const char *const headers[] = {
        "{'descr': '<f8', 'fortran_order': False}",
        "{'descr': '<f8', 'shape': (2,)}",
        "{'fortran_order': False, 'shape': (2,), 'descr':",
        "{'fortran_order': False, 'shape': (2,), 'descr': '<",
        "{'descr': '<f8', 'fortran_order': False, 'shape': (-2,)}",
        "{'descr': '<f8', 'fortran_order': False, 'shape': (2",
        "{'descr': '<f8', 'fortran_order': False, 'shape': (2 1)}",
        "{'descr': '<f8', 'fortran_order': False, 'shape': (99999999999999999999,)}",
    };
    const hc_path path = own_path("damaged");
    for (size_t h = 0; h < sizeof headers / sizeof *headers; h++) {
        fclose(start_npy(path.text, 1, headers[h]));
        assert_refused(path.text, "damaged .npy header");
    }
    fclose(start_npy(path.text, 4, headers[0]));
    assert_refused(path.text, "version 4");
}

static void a_file_cut_anywhere_is_refused(void **state)
{
    (void)state;
    const hc_path path = own_path("cut");
    FILE *file = start_npy(path.text, 2, "{'descr': '<f8', 'fortran_order': False, 'shape': (2,)}");
    fwrite((double[]){1, 2}, sizeof(double), 2, file);
    long length = ftell(file);
    fclose(file);
    while (--length >= 6) {
        assert_int_equal(truncate(path.text, length), 0);
        assert_refused(path.text, "truncated");
    }
}

static herr_t count_report(hid_t stack, void *count)
{
    (void)stack;
    ++*(int *)count;
    return 0;
}

static void the_programs_hdf5_handler_is_kept_and_not_called(void **state)
{
    (void)state;
    const hc_path path = own_path("bare.h5");
    H5Fclose(H5Fcreate(path.text, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    int reports = 0;
    H5Eset_auto2(H5E_DEFAULT, count_report, &reports);
    assert_refused(path.text, "has no dataset 'u'; it has none");
    assert_int_equal(reports, 0);
    assert_int_equal(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL), 0);
    H5Fclose(H5I_INVALID_HID);
    assert_int_equal(reports, 1);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slabs_cover_a_piece_in_memory_order),
        cmocka_unit_test(every_rank_gets_its_boxes),
        cmocka_unit_test(a_box_may_take_several_slabs),
        cmocka_unit_test(damaged_headers_are_refused),
        cmocka_unit_test(a_file_cut_anywhere_is_refused),
        cmocka_unit_test(the_programs_hdf5_handler_is_kept_and_not_called),
    };
    return cmocka_run_group_tests(tests, open_scratch, close_scratch);
}
