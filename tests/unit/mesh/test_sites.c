// Generating sites, and reading them from files as people save them.
#include "voronoi_checks.h"

static void a_lattice_runs_along_x_first(void **state)
{
    (void)state;
    const hc_sites sites = scattered((hc_sites){2, {-1, 10}, {4, 1}}, HC_LATTICE, 4, 2, 99, 0.3);
    assert_int_equal(sites.count, 8);
    assert_memory_equal(sites.points[1], ((double[]){0.5, 10.25, 0}), sizeof *sites.points);
    assert_memory_equal(sites.points[4], ((double[]){-0.5, 10.75, 0}), sizeof *sites.points);
    free(sites.points);
}

static void jitter_fills_its_range(void **state)
{
    (void)state;
    const hc_sites sites = scattered(unit_box(2, 0), HC_JITTERED, 1000, 1, 1, 0.2);
    double least = 0, most = 0;
    for (int s = 0; s < 1000; s++) {
        least = fmin(least, 1000 * sites.points[s][0] - s - 0.5);
        most = fmax(most, 1000 * sites.points[s][0] - s - 0.5);
    }
    assert_near(least, -0.199, 0.001);
    assert_near(most, 0.199, 0.001);
    free(sites.points);
}

static void a_seed_gives_the_same_sites_everywhere(void **state)
{
    (void)state;
    const hc_sites sites = scattered(unit_box(3, 0), HC_RANDOM, 10, 1, 1, 0);
    assert_near(sites.points[9][2], 0.3644303730179672, 0);
    free(sites.points);
}

static void bad_requests_are_refused(void **state)
{
    (void)state;
    hc_sites sites = unit_box(3, 0);
    hc_error err;
    const int64_t huge[] = {INT64_MAX, INT64_MAX, 2}, empty[] = {4, 0, 4}, fine[] = {4, 4, 4};
    assert_int_equal(hc_sites_generate(&sites, HC_RANDOM, huge, 0, 1, &err), HC_INVALID);
    assert_int_equal(hc_sites_generate(&sites, HC_LATTICE, empty, 0, 1, &err), HC_INVALID);
    assert_int_equal(hc_sites_generate(&sites, HC_JITTERED, fine, 0.5, 1, &err), HC_INVALID);
}

static void files_are_read_as_they_are_saved(void **state)
{
    (void)state;
    static const char *const files[] = {
        "0.5 0.25\n1.5 -2\n",
        "7 0.5 0.25\r\n3 1.5 -2",
        "\xEF\xBB\xBF 0.5\t0.25\r\r1.5\t-2\t\r",
        "0.5, 0.25,\n,,\n1.5, -2, # the last\n",
        "0,5;0,25;\n1,5;-2;\n",
        "0,5 0,25\n1,5 -2\n",
        "\"0,5\",\"0,25\"\n\"1,5\",\"-2\"\n",
        "1.0e0 5.0D-1 2.5d-1\n2.0e0 +1.5E+00 -2.\n",
        "2\n0.5 0.25\n1.5 -2\n",
        "Run 7 of the survey, in x and y\n\n0.5 0.25\n1.5 -2\n",
        "Sites\nx,y,id\nm,m,\n0.5,0.25,1\n1.5,-2,2\n",
        "\"Y\";\"X\"\n0.25;0.5\n-2;1.5\n",
        "# x y id\n0.5 0.25 1\n1.5 -2 2\n",
        "name\tx (m)\ty (m)\tspeed_x\nwell one\t0.5\t0.25\t9\nwell two\t1.5\t-2\t9\n",
        ",pos_x,pos_y\n0,0.5,0.25\n1,1.5,-2\n",
        "\"x\" \"y\"\n\"1\" 0.5 0.25\n\"2\" 1.5 -2\n",
        "\"mass\",\"Points:0\",\"Points:1\"\n0.1,0.5,0.25\n0.1,1.5,-2\n",
    };
    static const double expected[2][HC_AXES] = {{0.5, 0.25}, {1.5, -2}};
    for (size_t f = 0; f < sizeof files / sizeof *files; f++) {
        hc_sites sites = {.dim = 2};
        hc_error err;
        assert_ok(hc_sites_parse(&sites, files[f], files[f], strlen(files[f]), &err), err);
        assert_int_equal(sites.count, 2);
        assert_memory_equal(sites.points, expected, sizeof expected);
        free(sites.points);
    }
}

static void expect_refusal(int dim, const char *bytes, size_t length, const char *cause)
{
    hc_sites sites = {.dim = dim};
    hc_error err;
    if (hc_sites_parse(&sites, "f", bytes, length, &err) != HC_INVALID) fail_msg("read %s", bytes);
    assert_contains(err.message, cause);
    free(sites.points);
}

static void doubtful_files_are_refused(void **state)
{
    (void)state;
    static const struct {
        int dim;
        const char *text, *cause;
    } files[] = {
        {2, "", "f has no points"},
        {2, "x,y\n", "f has no points"},
        {3, "0.1 0.2 0.3\r\n\r\n0.4 0.5", "f:3: this line has 2 columns, but line 1 has 3"},
        {2, "0,5;0,25\n0,7", "f:2: this line has 1 column,"},
        {3, "0.1 0.2\n", "f:1: this line has 2 columns, but a point in 3D"},
        {2, "0.1 0.2\nend of data\n", "f:2: 'end' is not a number"},
        {2, "id,x,y\n1,0.1,0.2\nTotal,0.1,0.2\n", "f:3: 'Total' is not a number"},
        {2, "O.1 0.2\n0.3 0.4\n", "f:1: x is 'O.1'"},
        {2, "about 0.1,0.2\n0.3,0.4\n", "f:1: x is 'about 0.1'"},
        {2, "0.1,0.2\n#N/A,0.4\n", "f:2: x is '#N/A'"},
        {2, "0.1 0.2\n0.3 nan\n", "f:2: y is 'nan'"},
        {2, "0.1 0.2\n0.3 1e\n", "f:2: y is '1e'"},
        {3, "0.1,0.2,0.3\n0.4,,0.6\n", "f:2: y is missing"},
        {2, "0.1 0.2 0.3\n", "0.1 is not a whole number. Is this a 3D file"},
        {2, "1 1 1\n2 1 1\n1 2 1\n", "f:3: the first of 3 columns should be an id, but 1 comes"},
        {3, "1 0.1 0.2\n2 0.3 0.4\n3 0.5 0.6\n", "counts the lines like an id"},
        {2, "x,y,z\n1,2,3\n", "f:1: the header names a column z"},
        {3, "id,x,y\n1,2,3\n", "f:1: the header names no column z"},
        {3, "id,x,y,z\n1,2,3\n", "f:2: the header on line 1 names 4 columns"},
        {2, "3\n0.1 0.2\n0.3 0.4\n", "f:1: 3 alone is neither a point nor the number"},
        {2, "1,250\t2,500\n", "decimals or thousands"},
        {2, "0.5;1,250\n", "use one decimal mark"},
    };
    for (size_t f = 0; f < sizeof files / sizeof *files; f++)
        expect_refusal(files[f].dim, files[f].text, strlen(files[f].text), files[f].cause);
    expect_refusal(2, (const char[]){'\xFF', '\xFE', '1', 0, 0}, 4, "f:1: this is UTF-16");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lattice_runs_along_x_first),
        cmocka_unit_test(jitter_fills_its_range),
        cmocka_unit_test(a_seed_gives_the_same_sites_everywhere),
        cmocka_unit_test(bad_requests_are_refused),
        cmocka_unit_test(files_are_read_as_they_are_saved),
        cmocka_unit_test(doubtful_files_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
