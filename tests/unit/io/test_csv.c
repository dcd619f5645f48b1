// Tables in text, as people and programs save them.
#include "scratch.h"

#include <unistd.h>

#include "io/array.h"

static hc_path write_table(const char *name, const char *text, size_t length)
{
    const hc_path path = own_path(name);
    write_bytes(path.text, text, length);
    return path;
}

// What is read, as its shape and values or as the message, must contain `expected`.
static void assert_request_gives(hc_array_request request, const char *expected)
{
    hc_array *array;
    hc_error err;
    if (hc_array_open(&request, &array, &err)) {
        assert_contains(err.message, expected);
        return;
    }
    const int64_t count = array->shape[0] * (array->rank == 2 ? array->shape[1] : 1);
    double *values = calloc((size_t)count, sizeof *values);
    assert_ok(hc_array_read_box(array, (int64_t[]){0, 0}, array->shape, values, &err), err);
    hc_text text = {0};
    hc_text_add(&text, "%s", hc_format_shape(array->rank, array->shape).text);
    for (int64_t n = 0; n < count; n++) hc_text_add(&text, " %g", values[n]);
    assert_contains(text.bytes, expected);
    free(text.bytes);
    free(values);
    hc_array_close(array);
}

static void assert_gives(const char *text, const char *expected)
{
    const hc_path path = write_table("table", text, strlen(text));
    assert_request_gives((hc_array_request){path.text}, expected);
}

static void dialects_give_the_same_table(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "1.5,2,-3\n4,5,60",
        "\uFEFF1.5,2,-3\r\n4,5,60\r\n",
        "1.5, 2, -3\r4, 5, 6e1\r",
        "  1.5   2  -3\n  4\t5  6D1\n",
        "a b\tc\td\n1,5\t2\t-3\t\n4\t5\t60\t\n",
        "sep=;\nx;y;z\n1,5;2;-3;\n;;;\n4;5;60;\n",
        "\"x\",\"y, m\",\"z\"\n\"1,5\",\"2\",\"-3\"\n\"4\",\"5\",\"60\"\n",
        "# 1 2 3\n\n1.5,2,-3 # first\n\n# more\n4,5,60\n\n",
        "2D survey of May 2024,,\nTable 1\n\nV10,V11,V12\n1.5,2,-3\n4,5,60\n",
        ",,,\n,x,y,z\n,1.5,2,-3\n,4,5,60\n",
    };
    for (size_t t = 0; t < sizeof texts / sizeof *texts; t++)
        assert_gives(texts[t], "(2, 3) 1.5 2 -3 4 5 60");
}

static void the_shape_is_the_tables(void **state)
{
    (void)state;
    assert_gives("Table 1 of 2\n\namplitude\n1\n# odd\nnan\n-inf\n\n", "(3,) 1 nan -inf");
    assert_gives("7", "(1,) 7");
    assert_gives("1,2,3\n", "(1, 3) 1 2 3");
    assert_gives("i,j\n10,20\n30,0\n", "(2, 2) 10 20 30 0");
    assert_gives("0,1,2\n3,4,5\n", "(2, 3) 0 1 2 3 4 5");
    const hc_path path = write_table("column.CSV", "0.1\n2\n", 6);
    assert_request_gives((hc_array_request){path.text, NULL, "f32", 2, (int64_t[]){2, 1}},
                         "(2, 1) 0.1 2");
    assert_request_gives((hc_array_request){path.text, NULL, NULL, 2, (int64_t[]){1, 2}},
                         "its transpose");
}

static void rows_may_be_long(void **state)
{
    (void)state;
    hc_text text = {0};
    for (int column = 0; column < 100000; column++) hc_text_add(&text, "name ");
    for (int column = 0; column < 100000; column++)
        hc_text_add(&text, "%c%d", column ? ' ' : '\n', column);
    assert_gives(text.bytes, "(1, 100000) 0 1 2");
    free(text.bytes);
}

static void faults_are_named_with_their_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"1,2,3\n4,5\n", ":2: this line has 2 columns, but line 1 has 3"},
        {"1,2,3\n4,,6\n", ":2: column 2 is empty"},
        {"1\t\t3\n4\t5\t\n", ":1: column 2 is empty"},
        {",2,3\n4,5,6\n", ":1: column 1 is empty"},
        {"1,2,3\n,5,6\n", ":2: column 1 is empty"},
        {"1\n\"\"\n3\n", ":2: in a single column, an empty line"},
        {"v\n\n3\n", ":2: in a single column, an empty line"},
        {"v\nabout 0.5\n3\n", ":2: 'about 0.5'"},
        {"v\n\uFF15\n3\n", ":2: '\uFF15'"},
        {"1,2\n3,4\nTotal,6\n", ":3: 'Total' in column 1 is not a number"},
        {"x,y\n1.o,2\n3,4\n", ":2: '1.o' in column 1"},
        {"one,two,3\n4,5,6\n", ":1: 'one'"},
        {"O.5\n1.5\n", ":1: 'O.5'"},
        {"1.5 m\n2.5\n", ":1: 'm'"},
        {"v\nNA\n1.5\n", ":2: 'NA'"},
        {"#N/A\n1.5\n", ":1: '#N/A'"},
        {"a,1\nb,2\n", ":1: 'a'"},
        {"1e999\n", ":1: '1e999' is too large"},
        {",a,b\n0,1.5,2\n1,3,4\n", ":1: the first column has no heading"},
        {"\"a\" \"b\"\n\"1\" 1.5 2\n\"2\" 3 4\n", ":1: the first column has no heading"},
        {",0,1\n0,1.5,2\n1,3,4\n", "index=False"},
        {"0,1,2\n1.5,2.0,3.0\n", ":1: this line numbers the columns"},
        {"1,5;2.5\n", ":1: '1,5' has a comma, but '2.5'"},
        {"1,500\t2\n", ":1: the comma in '1,500' may mark decimals or thousands"},
        {"v\n1,5\n2,5\n", ":2: '1,5' may be two columns"},
        {"1,5\n0,05\n", ":2: '0,05' may be two columns"},
        {"0\n0,5\n", "a single column needs decimal points"},
        {"x,y\n", "has no numbers"},
    };
    for (size_t c = 0; c < sizeof cases / sizeof *cases; c++)
        assert_gives(cases[c][0], cases[c][1]);
}

static void utf16_and_huge_files_are_refused(void **state)
{
    (void)state;
    hc_path path = write_table("wide", "\xFF\xFE\x31\0\n\0", 6);
    assert_request_gives((hc_array_request){path.text}, "UTF-16");
    path = write_table("wide.csv", "\xFF\xFE\x31\0\n\0", 6);
    assert_request_gives((hc_array_request){path.text}, "UTF-16");
    assert_int_equal(truncate(path.text, (1 << 30) + 1), 0);
    assert_request_gives((hc_array_request){path.text}, "at most 1 GiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dialects_give_the_same_table),
        cmocka_unit_test(the_shape_is_the_tables),
        cmocka_unit_test(rows_may_be_long),
        cmocka_unit_test(faults_are_named_with_their_line),
        cmocka_unit_test(utf16_and_huge_files_are_refused),
    };
    return cmocka_run_group_tests(tests, open_scratch, close_scratch);
}
