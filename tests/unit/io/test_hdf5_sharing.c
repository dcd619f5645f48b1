// HDF5 is one library for us, for the program that calls us, and for all of its threads.
#include "scratch.h"

#include <pthread.h>

#include "io/array.h"
#include "io/h5.h"

enum { ROWS = 70, COLUMNS = 90, THREADS = 4 };

// The left half is numbered, in chunks of one row by three; the rest is never written or filled.
static hc_path write_half(const char *name)
{
    static double values[ROWS][COLUMNS / 2];
    for (int j = 0; j < ROWS; j++)
        for (int i = 0; i < COLUMNS / 2; i++) values[j][i] = j * COLUMNS + i;
    const hc_path path = own_path(name);
    hc_h5 h5;
    hc_h5_begin(&h5);
    const hsize_t half[] = {ROWS, COLUMNS / 2};
    const hid_t file = hc_h5_keep(&h5, H5Fcreate(path.text, H5F_ACC_TRUNC, 0, 0));
    const hid_t space = hc_h5_keep(&h5, H5Screate_simple(2, (hsize_t[]){ROWS, COLUMNS}, NULL));
    const hid_t creation = hc_h5_keep(&h5, H5Pcreate(H5P_DATASET_CREATE));
    H5Pset_chunk(creation, 2, (hsize_t[]){1, 3});
    H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
    const hid_t dataset =
        hc_h5_keep(&h5, H5Dcreate2(file, "u", H5T_NATIVE_DOUBLE, space, 0, creation, 0));
    H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){0, 0}, NULL, half, NULL);
    H5Dwrite(dataset, H5T_NATIVE_DOUBLE, hc_h5_keep(&h5, H5Screate_simple(2, half, NULL)), space, 0,
             values);
    hc_h5_end(&h5);
    assert_false(h5.failed);
    return path;
}

// Returns NULL unless all but the first row and column read as they were written.
static void *read_half(void *path)
{
    hc_array *array;
    hc_error err;
    double values[ROWS - 1][COLUMNS - 1];
    memset(values, 0xFF, sizeof values);
    bool is_right = !hc_array_open(&(hc_array_request){path}, &array, &err) &&
                    !hc_array_read_box(array, (int64_t[]){1, 1}, array->shape, *values, &err);
    hc_array_close(array);
    for (int j = 1; j < ROWS; j++)
        for (int i = 1; i < COLUMNS; i++)
            is_right &= values[j - 1][i - 1] == (i < COLUMNS / 2 ? j * COLUMNS + i : 0);
    return is_right ? path : NULL;
}

static void threads_may_read_at_once(void **state)
{
    (void)state;
    hc_path path = write_half("threads.h5");
    pthread_t threads[THREADS];
    void *outcomes[THREADS];
    for (int t = 0; t < THREADS; t++) pthread_create(&threads[t], NULL, read_half, path.text);
    for (int t = 0; t < THREADS; t++) pthread_join(threads[t], &outcomes[t]);
    for (int t = 0; t < THREADS; t++) assert_non_null(outcomes[t]);
}

static void the_program_may_open_a_file_before_or_after_us(void **state)
{
    (void)state;
    hc_path path = write_half("both.h5");
    hc_array *array;
    hc_error err;
    assert_ok(hc_array_open(&(hc_array_request){path.text}, &array, &err), err);
    const hid_t file = H5Fopen(path.text, H5F_ACC_RDONLY, H5P_DEFAULT);
    assert_true(file >= 0);
    hc_array_close(array);
    assert_non_null(read_half(path.text));
    assert_true(H5Fclose(file) >= 0);
}

static void plugins_are_off_only_for_our_calls(void **state)
{
    (void)state;
    unsigned during, after;
    H5PLset_loading_state(H5PL_FILTER_PLUGIN);
    hc_h5 outer, inner;
    hc_h5_begin(&outer);
    hc_h5_begin(&inner);
    hc_h5_end(&inner);
    H5PLget_loading_state(&during);
    hc_h5_end(&outer);
    H5PLget_loading_state(&after);
    assert_int_equal(during, 0);
    assert_int_equal(after, H5PL_FILTER_PLUGIN);
}

#ifndef H5_NO_DEPRECATED_SYMBOLS
static herr_t count_report(void *count)
{
    ++*(int *)count;
    return 0;
}

static void a_handler_of_the_old_style_is_kept_and_not_called(void **state)
{
    (void)state;
    const hc_path path = write_half("old.h5");
    int reports = 0;
    H5Eset_auto1(count_report, &reports);
    hc_array *array;
    hc_error err;
    assert_int_equal(hc_array_open(&(hc_array_request){path.text, "v"}, &array, &err), HC_INVALID);
    assert_int_equal(reports, 0);
    H5Fclose(H5I_INVALID_HID);
    assert_int_equal(reports, 1);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_may_read_at_once),
        cmocka_unit_test(the_program_may_open_a_file_before_or_after_us),
        cmocka_unit_test(plugins_are_off_only_for_our_calls),
#ifndef H5_NO_DEPRECATED_SYMBOLS
        cmocka_unit_test(a_handler_of_the_old_style_is_kept_and_not_called),
#endif
    };
    return cmocka_run_group_tests(tests, open_scratch, close_scratch);
}
