// Opening arrays by request, and reading boxes of them.
#include "scratch.h"

#include <fcntl.h>
#include <hdf5.h>
#include <stdio.h>
#include <unistd.h>

#include "io/array.h"
#include "seeded.h"

#define SHAPE(...) \
    .rank = sizeof(int64_t[]){__VA_ARGS__} / sizeof(int64_t), .shape = (int64_t[]) { __VA_ARGS__ }

static hc_array *open_array(hc_array_request request)
{
    hc_array *array;
    hc_error err;
    assert_ok(hc_array_open(&request, &array, &err), err);
    return array;
}

static void assert_refused(hc_array_request request, const char *reason)
{
    hc_array *array = &(hc_array){0};
    hc_error err;
    assert_int_equal(hc_array_open(&request, &array, &err), HC_INVALID);
    assert_null(array);
    assert_contains(err.message, reason);
}

static int64_t count_of(const hc_array *array)
{
    int64_t count = 1;
    for (int d = 0; d < array->rank; d++) count *= array->shape[d];
    return count;
}

typedef enum { RAW, NPY, NPY_FORTRAN, HDF5, FORMATS } format;

static void add_dataset(hid_t file, const char *name, const hc_array *like, const int32_t *values)
{
    hsize_t shape[HC_ARRAY_MAX_RANK] = {0};
    for (int d = 0; d < like->rank; d++) shape[d] = (hsize_t)like->shape[d];
    const hid_t space = H5Screate_simple(like->rank, shape, NULL);
    const hid_t dataset =
        H5Dcreate2(file, name, H5T_STD_I32LE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    H5Dwrite(dataset, H5T_NATIVE_INT32, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    H5Dclose(dataset);
    H5Sclose(space);
}

// Each i32 holds its place in the file.
static void write_numbered(const char *path, format kind, const hc_array *like)
{
    const int64_t count = count_of(like);
    int32_t *values = calloc((size_t)count + 1, sizeof *values);
    for (int n = 0; n < count; n++) values[n] = n;
    if (kind == HDF5) {
        const hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
        add_dataset(file, "only", like, values);
        H5Fclose(file);
    } else {
        FILE *file = fopen(path, "wb");
        assert_non_null(file);
        char header[256];
        snprintf(header, sizeof header, "{'descr': '<i4', 'fortran_order': %s, 'shape': %s}",
                 kind == NPY ? "False" : "True", hc_format_shape(like->rank, like->shape).text);
        if (kind != RAW) fprintf(file, "\x93NUMPY\1%c%c%c%s", 0, (int)strlen(header), 0, header);
        fwrite(values, sizeof *values, (size_t)count, file);
        fclose(file);
    }
    free(values);
}

static void assert_box_is_numbered(hc_array *array, format kind, const int64_t *lo,
                                   const int64_t *hi)
{
    const int rank = array->rank;
    int64_t count = 1, index[HC_ARRAY_MAX_RANK] = {0};
    for (int d = 0; d < rank; d++) count *= hi[d] - lo[d];
    double *values = calloc((size_t)count + 1, sizeof *values);
    hc_error err;
    assert_ok(hc_array_read_box(array, lo, hi, values, &err), err);
    for (int64_t n = 0; n < count; n++) {
        int64_t place = 0;
        for (int a = 0; a < rank; a++) {
            const int d = kind == NPY_FORTRAN ? rank - 1 - a : a;
            place = place * array->shape[d] + lo[d] + index[d];
        }
        if (values[n] != (double)place) fail_msg("value %d is %g", (int)n, values[n]);
        for (int d = rank - 1; d >= 0 && ++index[d] == hi[d] - lo[d]; d--) index[d] = 0;
    }
    free(values);
}

static void any_box_of_any_format_is_read(void **state)
{
    (void)state;
    // The last two have rows that are far apart, and more bytes than one read takes.
    static const hc_array shapes[] = {{0},
                                      {1, {9}},
                                      {3, {4, 1, 5}},
                                      {8, {2, 3, 2, 1, 3, 2, 2, 3}},
                                      {3, {3, 7, 6000}},
                                      {2, {1100, 1000}}};
    const hc_path path = own_path("numbered");
    uint64_t seed = 1;
    for (size_t s = 0; s < sizeof shapes / sizeof *shapes; s++)
        for (format kind = shapes[s].rank ? RAW : NPY; kind < FORMATS; kind++) {
            const hc_array *like = &shapes[s];
            write_numbered(path.text, kind, like);
            hc_array *array = open_array(
                kind == RAW ? (hc_array_request){path.text, NULL, "i32", like->rank, like->shape}
                            : (hc_array_request){path.text});
            assert_string_equal(hc_format_shape(array->rank, array->shape).text,
                                hc_format_shape(like->rank, like->shape).text);
            int64_t lo[HC_ARRAY_MAX_RANK] = {0}, hi[HC_ARRAY_MAX_RANK] = {0};
            assert_box_is_numbered(array, kind, lo, like->shape);
            for (int trial = 0; trial < 20; trial++) {
                for (int d = 0; d < like->rank; d++) {
                    lo[d] = random_below(&seed, (int)like->shape[d]);
                    hi[d] = random_between(&seed, (int)lo[d] + 1, (int)like->shape[d]);
                }
                assert_box_is_numbered(array, kind, lo, hi);
            }
            hc_array_close(array);
        }
}

static void raw_types_are_decoded(void **state)
{
    (void)state;
    static const struct {
        const char *type, *bytes;
        size_t count;
        double value;
    } cases[] = {
        {"i8", "\xFE", 1, -2},
        {"u8be", "\xFE", 1, 254},
        {"i16", "\x00\x80", 2, -32768},
        {"u16be", "\x01\x02", 2, 258},
        {"f16", "\x00\xBE", 2, -1.5},
        {"f32be", "\x3F\xC0\0\0", 4, 1.5},
        {"u32", "PK\3\4", 4, 0x04034B50},
        {"f64", "\0\0\0\0\0\0\xF8\x3F", 8, 1.5},
        {"i64be", "\0\x20\0\0\0\0\0\3", 8, 0x1p53 + 4},
        {"u64", "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF", 8, 0x1p64},
    };
    const hc_path path = own_path("one");
    for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
        write_bytes(path.text, cases[c].bytes, cases[c].count);
        hc_array *array = open_array((hc_array_request){path.text, NULL, cases[c].type, SHAPE(1)});
        double value;
        hc_error err;
        assert_ok(hc_array_read_box(array, (int64_t[]){0}, array->shape, &value, &err), err);
        assert_true(value == cases[c].value);
        hc_array_close(array);
    }
}

static void a_raw_file_must_fit_its_request(void **state)
{
    (void)state;
    const hc_path file = own_path("raw");
    const char *path = file.text;
    write_numbered(path, RAW, &(hc_array){1, {15}});
    assert_refused((hc_array_request){path}, "give read() their type and shape");
    assert_refused((hc_array_request){path, SHAPE(15)}, "type and shape");
    assert_refused((hc_array_request){path, NULL, "f32"},
                   "shape too; it has 60 bytes, or 15 values");
    assert_refused((hc_array_request){path, NULL, "f32", SHAPE(3, 4)},
                   "(3, 4) of f32 takes 48 bytes");
    assert_refused((hc_array_request){path, NULL, "f64", SHAPE(3, 5)}, "7 values of f64 and part");
    assert_refused((hc_array_request){path, NULL, "u8", SHAPE(INT64_MAX, 4)}, "takes over");
    assert_refused((hc_array_request){path, NULL, "f32", SHAPE(-3, -5)}, "at least 1");
    assert_refused((hc_array_request){path, NULL, "float", SHAPE(15)}, "'float' is not a type");
    assert_refused((hc_array_request){path, "v", "f32", SHAPE(15)}, "has no datasets");
    assert_refused((hc_array_request){path, NULL, "f32", SHAPE(15, 1, 1, 1, 1, 1, 1, 1, 1)},
                   "at most 8 axes");
}

static void a_file_that_describes_itself_must_agree(void **state)
{
    (void)state;
    const hc_path file = own_path("described");
    const char *path = file.text;
    for (format kind = NPY; kind < FORMATS; kind++) {
        write_numbered(path, kind, &(hc_array){2, {3, 5}});
        hc_array_close(open_array((hc_array_request){path, NULL, "i32", SHAPE(3, 5)}));
        assert_refused((hc_array_request){path, NULL, "f32"}, "has type i32, but f32 was given");
        assert_refused((hc_array_request){path, NULL, "i32be"}, "has type i32, but i32be");
        assert_refused((hc_array_request){path, SHAPE(15)}, "shape (3, 5), but (15,) was given");
        assert_refused((hc_array_request){path, SHAPE(5, 3)}, "which is its transpose");
        write_numbered(path, kind, &(hc_array){2, {3, 0}});
        assert_refused((hc_array_request){path}, "is empty: its shape is (3, 0)");
    }
}

static void datasets_are_listed_and_close_in_any_order(void **state)
{
    (void)state;
    const hc_path path = own_path("several.h5");
    const hid_t file = H5Fcreate(path.text, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    add_dataset(file, "rho", &(hc_array){1, {2}}, (int32_t[]){0, 1});
    add_dataset(file, "vp", &(hc_array){1, {3}}, (int32_t[]){0, 1, 2});
    H5Fclose(file);
    assert_refused((hc_array_request){path.text}, "It has rho, vp");
    hc_array *rho = open_array((hc_array_request){path.text, "rho"});
    hc_array *vp = open_array((hc_array_request){path.text, "vp"});
    hc_array_close(rho);
    assert_box_is_numbered(vp, HDF5, (int64_t[HC_ARRAY_MAX_RANK]){1}, vp->shape);
    hc_array_close(vp);
    hc_array_close(NULL);
    assert_int_equal(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL), 0);
}

// A figure for this thread from Linux: "rchar" for the bytes read, or "syscr" for the calls.
static int64_t io_count(const char *name)
{
    char text[512] = "";
    FILE *file = fopen("/proc/thread-self/io", "r");
    if (!file) skip();
    assert_true(fread(text, 1, sizeof text - 1, file) > 0);
    fclose(file);
    return strtoll(strstr(text, name) + strlen(name) + 1, NULL, 10);
}

static void a_box_of_a_huge_file_takes_few_reads(void **state)
{
    (void)state;
    enum { PLANES = 3000, ROWS = 10000, COLUMNS = 200 };
    const int64_t bytes = (int64_t)PLANES * ROWS * COLUMNS;
    const hc_path path = own_path("sparse");
    const int descriptor = open(path.text, O_WRONLY | O_CREAT, 0600);
    assert_int_equal(pwrite(descriptor, "\x2A", 1, bytes - 1), 1);
    close(descriptor);
    hc_array *array =
        open_array((hc_array_request){path.text, NULL, "u8", SHAPE(PLANES, ROWS, COLUMNS)});
    static double values[2 * ROWS];
    const int64_t lo[] = {PLANES - 2, 0, COLUMNS - 1};
    hc_error err;
    assert_ok(hc_array_read_box(array, lo, array->shape, values, &err), err);
    assert_true(values[0] == 0 && values[2 * ROWS - 1] == 42);
    assert_int_equal(
        hc_array_read_box(array, lo, (int64_t[]){PLANES + 1, 1, COLUMNS}, values, &err),
        HC_INVALID);
    assert_ok(hc_array_read_box(array, lo, lo, NULL, &err), err);

    const int64_t calls = io_count("syscr"), taken = io_count("rchar");
    assert_ok(hc_array_read_box(array, lo, array->shape, values, &err), err);
    assert_ok(hc_array_read_box(array, (int64_t[]){0, 0, 0}, (int64_t[]){20, 100, 1}, values, &err),
              err);
    assert_true(io_count("syscr") - calls < 40);
    assert_true(io_count("rchar") - taken < 5 << 20);
    hc_array_close(array);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_box_of_any_format_is_read),
        cmocka_unit_test(raw_types_are_decoded),
        cmocka_unit_test(a_raw_file_must_fit_its_request),
        cmocka_unit_test(a_file_that_describes_itself_must_agree),
        cmocka_unit_test(datasets_are_listed_and_close_in_any_order),
        cmocka_unit_test(a_box_of_a_huge_file_takes_few_reads),
    };
    return cmocka_run_group_tests(tests, open_scratch, close_scratch);
}
