// The compile cache, with a C compiler that counts its runs.
// ranks: 1 8
#include <fcntl.h>
#include <glob.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "device_fixture.h"

#include "device/backend.h"
#include "device/cache.h"

// Its name would trip up a shell.
static char folder[] = "/tmp/halocline $test's-XXXXXX";
static bool first_rank;
static char **before_mpi; // the environment, without what ties a process to this MPI job

static void write_compiler(const char *extra)
{
    char script[256];
    snprintf(script, sizeof script, "#!/bin/sh\necho >>\"$0.runs\"\n%s\nexec cc \"$@\"\n", extra);
    write_file(join(folder, "cc").text, script);
    chmod(join(folder, "cc").text, S_IRWXU);
}

static void work_in(const char *place)
{
    setenv("HALOCLINE_CACHE", join(place, "new/cache").text, 1);
    setenv("HALOCLINE_CC", join(place, "cc").text, 1);
    setenv("TMPDIR", join(place, "tmp").text, 1);
}

static int set_up(void **state)
{
    (void)state;
    if (first_rank) {
        memset(strrchr(folder, '-') + 1, 'X', 6);
        assert_non_null(mkdtemp(folder));
        mkdir(join(folder, "tmp").text, S_IRWXU);
        write_compiler("");
    }
    hc_comm_broadcast(world, 0, folder, sizeof folder);
    work_in(folder);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    barrier();
    if (!first_rank) return 0;
    assert_int_equal(rmdir(join(folder, "tmp").text), 0); // nothing was left there
    remove_tree(folder);
    return 0;
}

static long compiler_runs(void)
{
    struct stat status;
    const long runs = stat(join(folder, "cc.runs").text, &status) ? 0 : status.st_size;
    barrier();
    return runs;
}

static void check_kernel(hc_device *device, int value)
{
    char body[64];
    snprintf(body, sizeof body, "*data = %d;", value);
    int result = 0;
    const test_args args = {.data = &result};
    hc_device_launch(device, HC_QUEUE_MAIN, launch_of(compile(device, "int", body), &args, 1));
    assert_int_equal(result, value);
}

static void run_job(int value)
{
    hc_device *device = open_device();
    check_kernel(device, value);
    hc_device_close(device);
}

static path only_entry(void)
{
    glob_t found;
    assert_int_equal(glob(join(folder, "new/cache/*").text, 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    const path entry = join("", found.gl_pathv[0]);
    globfree(&found);
    return entry;
}

static void one_rank_compiles_once(void **state)
{
    (void)state;
    run_job(1);
    run_job(1);
    assert_int_equal(compiler_runs(), 1);
    run_job(2);
    run_job(1);
    assert_int_equal(compiler_runs(), 2);
    struct stat status;
    assert_int_equal(stat(join(folder, "new/cache").text, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0700);
}

static void each_kind_of_device_compiles_once(void **state)
{
    (void)state;
    hc_device *device = open_device();
    device->kind.low += (uint64_t)hc_comm_rank(world) % 3;
    check_kernel(device, 1);
    hc_device_close(device);
    assert_int_equal(compiler_runs(), hc_comm_size(world) < 3 ? hc_comm_size(world) : 3);
}

static void a_changed_compiler_compiles_again(void **state)
{
    (void)state;
    run_job(1);
    if (first_rank) write_compiler("# upgraded");
    run_job(1);
    assert_int_equal(compiler_runs(), 2);
}

typedef enum { EMPTY, TRUNCATED, CORRUPT, CORRUPT_READ_ONLY, OPEN_TO_OTHERS, DAMAGES } damage;

static void do_damage(damage kind)
{
    const int file = open(only_entry().text, O_WRONLY);
    if (kind == EMPTY || kind == TRUNCATED)
        assert_int_equal(ftruncate(file, kind == EMPTY ? 0 : 1000), 0);
    if (kind == CORRUPT || kind == CORRUPT_READ_ONLY)
        assert_int_equal(pwrite(file, "damage", 6, 2000), 6);
    if (kind == CORRUPT_READ_ONLY) fchmod(file, 0400);
    if (kind == OPEN_TO_OTHERS) fchmod(file, 0666);
    close(file);
}

static void damaged_entries_are_replaced(void **state)
{
    (void)state;
    run_job(1);
    for (damage kind = 0; kind < DAMAGES; kind++) {
        if (first_rank) do_damage(kind);
        run_job(1);
        assert_int_equal(compiler_runs(), 2 + kind);
    }
    if (first_rank) chmod(only_entry().text, 0400);
    run_job(1);
    assert_int_equal(compiler_runs(), 1 + DAMAGES);
}

static void an_unusable_cache_only_costs_time(void **state)
{
    (void)state;
    setenv("HALOCLINE_CACHE", join(folder, "cc").text, 1);
    run_job(1);
    setenv("HALOCLINE_CACHE", join(folder, "cc/below").text, 1);
    run_job(1);
    assert_int_equal(compiler_runs(), 2);
}

static void compiler_failures_reach_every_rank(void **state)
{
    (void)state;
    hc_device *device = open_device();
    hc_kernel *kernel;
    assert_int_equal(hc_device_compile(device, "int other;", &kernel, &err), HC_FAILED);
    assert_contains(err.message, "cannot load");

    if (first_rank) write_compiler("yes complaint | head -n 5000; exit 1");
    assert_int_equal(hc_device_compile(device, "", &kernel, &err), HC_FAILED);
    assert_contains(err.message, "could not compile a kernel:\ncomplaint\n");
    assert_string_equal(strrchr(err.message, '\n'), "\ncomplaint");

    if (first_rank) write_compiler("yes warning | head -n 5000; echo an error: here; exit 1");
    assert_int_equal(hc_device_compile(device, "", &kernel, &err), HC_FAILED);
    assert_contains(err.message, "could not compile a kernel:\nan error: here");

    setenv("HALOCLINE_CC", "cc -O2", 1);
    assert_int_equal(hc_device_compile(device, "", &kernel, &err), HC_FAILED);
    assert_contains(err.message, "'cc -O2' was not found; set HALOCLINE_CC");

    const char *programs = getenv("PATH");
    char *saved = strdup(programs ? programs : "");
    unsetenv("HALOCLINE_CC");
    setenv("PATH", join(folder, "tmp").text, 1);
    assert_int_equal(hc_device_compile(device, "", &kernel, &err), HC_FAILED);
    assert_contains(err.message, "install gcc or clang");
    assert_null(strchr(err.message, '\n'));
    setenv("PATH", saved, 1);
    free(saved);
    hc_device_close(device);
}

static void two_jobs_can_start_on_an_empty_cache(void **state)
{
    (void)state;
    // Neither compiler gets going until both jobs have missed the cache.
    write_compiler("for i in $(seq 3000); do\n"
                   "[ $(wc -l <\"$0.runs\") -ge 2 ] && break; sleep 0.02\n"
                   "done");
    char *arguments[] = {"/proc/self/exe", "job", folder, NULL};
    pid_t jobs[2];
    for (int i = 0; i < 2; i++)
        assert_int_equal(posix_spawn(&jobs[i], arguments[0], NULL, NULL, arguments, before_mpi), 0);
    for (int i = 0, status; i < 2; i++) {
        assert_int_equal(waitpid(jobs[i], &status, 0), jobs[i]);
        assert_int_equal(status, 0);
    }
    only_entry();
    run_job(1);
    assert_int_equal(compiler_runs(), 2);
}

static bool is_cached(hc_hash key)
{
    hc_binary binary = {0};
    const bool found = hc_cache_read(key, &binary);
    free(binary.bytes);
    return found;
}

static void old_entries_make_room(void **state)
{
    (void)state;
    char bytes[1000] = {0};
    const hc_binary binary = {bytes, sizeof bytes};
    const hc_hash keys[] = {{1, 0}, {2, 0}, {3, 0}};
    const struct timespec long_ago[2] = {{.tv_sec = 1}, {.tv_sec = 1}};
    hc_cache_write(keys[0], binary, 2500);
    assert_int_equal(utimensat(AT_FDCWD, only_entry().text, long_ago, 0), 0);
    const path bystander = join(folder, "new/cache/notes.kernel");
    write_file(bystander.text, "not an entry");
    assert_int_equal(utimensat(AT_FDCWD, bystander.text, long_ago, 0), 0);
    hc_cache_write(keys[1], binary, 2500);
    hc_cache_write(keys[2], binary, 2500);
    assert_true(!is_cached(keys[0]) && is_cached(keys[1]) && is_cached(keys[2]));
    assert_int_equal(access(bystander.text, F_OK), 0);
}

static void the_folder_follows_the_environment(void **state)
{
    (void)state;
    char found[PATH_MAX];
    setenv("HALOCLINE_CACHE", "", 1);
    setenv("XDG_CACHE_HOME", folder, 1);
    assert_ok(hc_cache_find_folder(found, &err), err);
    assert_string_equal(found, join(folder, "halocline").text);
    unsetenv("XDG_CACHE_HOME");
    setenv("HOME", folder, 1);
    assert_ok(hc_cache_find_folder(found, &err), err);
    assert_string_equal(found, join(folder, ".cache/halocline").text);
}

int main(int argc, char **argv)
{
    before_mpi = environ;
    start_ranks(argc, argv);
    first_rank = hc_comm_rank(world) == 0;
    if (argc > 2 && !strcmp(argv[1], "job")) {
        work_in(argv[2]);
        run_job(1);
        return stop_ranks(0);
    }
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(one_rank_compiles_once),
        TEST(each_kind_of_device_compiles_once),
        TEST(a_changed_compiler_compiles_again),
        TEST(damaged_entries_are_replaced),
        TEST(an_unusable_cache_only_costs_time),
        TEST(compiler_failures_reach_every_rank),
    };
    const struct CMUnitTest one_rank_tests[] = {
        TEST(two_jobs_can_start_on_an_empty_cache),
        TEST(old_entries_make_room),
        TEST(the_folder_follows_the_environment),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    if (hc_comm_size(world) == 1) failures += cmocka_run_group_tests(one_rank_tests, NULL, NULL);
    return stop_ranks(failures);
}
