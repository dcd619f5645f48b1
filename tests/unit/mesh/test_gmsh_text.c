// MSH files as editors and shells save them, and the names in them.
#include "gmsh_samples.h"

static void assert_refused(hc_text file, const char *cause)
{
    msh_result result;
    assert_true(hc_gmsh_recognise(file.bytes, file.length));
    assert_int_equal(msh_parse(file.bytes, file.length, &result), HC_INVALID);
    assert_contains(result.err.message, cause);
    msh_free(&result);
    free(file.bytes);
}

static hc_text triangle_named(const char *name)
{
    hc_text names = {0};
    hc_text_add(&names, "1 2 \"edge\";2 1 \"%s\";", name);
    const hc_text file = msh_compose(names.bytes, "0 0 0;1 0 0;0 1 0;", "1 2 1 2;2 1 1 2 3;");
    free(names.bytes);
    return file;
}

static hc_text with_carriage_returns(hc_text file)
{
    for (char *c = file.bytes; (c = strchr(c, '\n'));) *c = '\r';
    return file;
}

static void lines_may_end_with_carriage_returns(void **state)
{
    (void)state;
    msh_result result = msh_accept(with_carriage_returns(triangle_named("Fläche 1")));
    assert_string_equal(result.mesh.groups[0].name, "edge");
    assert_string_equal(result.mesh.groups[1].name, "Fläche 1");
    msh_free(&result);
    assert_refused(with_carriage_returns(msh_compose("", "0 0 0;0,5 0 0;", "")),
                   "test.msh:7: expected a coordinate, found '0,5'");
}

static void utf16_is_named_as_the_cause(void **state)
{
    (void)state;
    hc_text file = {0};
    hc_text_add(&file, "\xFF\xFE");
    for (const char *c = MSH4_HEADER; *c; c++) hc_text_add(&file, "%c%c", *c, 0);
    assert_refused(file, "this is UTF-16");
}

static void names_are_limited(void **state)
{
    (void)state;
    char name[1026] = "";
    assert_refused(triangle_named(memset(name, 'a', sizeof name - 1)), "at most 1024 bytes");
}

static void tags_are_limited(void **state)
{
    (void)state;
    enum { TAGS = 10000000, AT_ONCE = 1000 };
    char tags[2 * AT_ONCE + 1] = "";
    for (int c = 0; c < 2 * AT_ONCE; c++) tags[c] = " 1"[c % 2];
    hc_text file = {0};
    hc_text_add(&file, MSH4_HEADER "$Entities\n1 0 0 0\n1 0 0 0 %d", TAGS);
    for (int t = 0; t < TAGS; t += AT_ONCE) hc_text_add(&file, "%s", tags);
    hc_text_add(&file, "\n$EndEntities\n");
    assert_refused(file, "more than 10000000 entities and physical tags");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_may_end_with_carriage_returns),
        cmocka_unit_test(utf16_is_named_as_the_cause),
        cmocka_unit_test(names_are_limited),
        cmocka_unit_test(tags_are_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
