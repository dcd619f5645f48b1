// Folders that the environment names, and that must not be taken as they are.
#include <unistd.h>

#include "device_fixture.h"

#include "device/c_compiler.h"
#include "device/cache.h"

static void no_folder_becomes_an_option_of_the_compiler(void **state)
{
    (void)state;
    char folder[] = "/tmp/halocline -E,@x-XXXXXX";
    assert_non_null(mkdtemp(folder));
    assert_int_equal(chdir(folder), 0);
    setenv("CCC_OVERRIDE_OPTIONS", "+-E", true); // matters if cc is clang
    const char *const names[] = {"-E", "@options", folder};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        mkdir(names[i], S_IRWXU);
        setenv("TMPDIR", names[i], true);
        hc_binary library = {0};
        assert_ok(hc_cc_compile("int kernel;", &library, &err), err);
        assert_memory_equal(library.bytes, "\177ELF", 4);
        free(library.bytes);
    }
    remove_tree(folder);
}

// As the XDG specification asks. It would put a cache in each folder that a run starts from.
static void a_relative_home_for_caches_is_ignored(void **state)
{
    (void)state;
    char found[PATH_MAX];
    unsetenv("HALOCLINE_CACHE");
    setenv("XDG_CACHE_HOME", "cache", true);
    setenv("HOME", "/nowhere", true);
    assert_ok(hc_cache_find_folder(found, &err), err);
    assert_string_equal(found, "/nowhere/.cache/halocline");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_folder_becomes_an_option_of_the_compiler),
        cmocka_unit_test(a_relative_home_for_caches_is_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
