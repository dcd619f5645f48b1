#include "device/c_compiler.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/write.h"
#include "device/backend.h"

// None of these lets the compiler change a rounding.
static const char *const options[] = {
    "-std=c11",
    "-O2", // loops are marked for vectors, so -O3 would only take twice as long
    "-fpeel-loops",
    "-march=native",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-trapping-math",
    "-fopenmp-simd",
#ifdef __x86_64__
    "-mprefer-vector-width=512",
#endif
    "-fPIC",
    "-shared",
};
enum { OPTIONS = sizeof options / sizeof *options };

static bool is_program(const char *path)
{
    struct stat status;
    return !stat(path, &status) && S_ISREG(status.st_mode) && !access(path, X_OK);
}

static bool search(const char *name, char path[PATH_MAX])
{
    if (strchr(name, '/'))
        return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX && is_program(path);
    const char *folders = getenv("PATH");
    if (!folders) folders = "/usr/bin:/bin";
    while (*folders) {
        const int length = (int)strcspn(folders, ":");
        if (length && snprintf(path, PATH_MAX, "%.*s/%s", length, folders, name) < PATH_MAX &&
            is_program(path))
            return true;
        folders += length + (folders[length] == ':');
    }
    return false;
}

hc_status hc_cc_find(char path[PATH_MAX], hc_error *err)
{
    const char *chosen = getenv("HALOCLINE_CC");
    if (chosen && !*chosen) chosen = NULL;
    if (search(chosen ? chosen : "cc", path)) return HC_OK;
    if (chosen)
        return hc_fail(err, HC_FAILED,
                       "the C compiler '%s' was not found; set HALOCLINE_CC to the name of one "
                       "program, such as gcc or clang",
                       chosen);
    return hc_fail(err, HC_FAILED,
                   "CPU kernels need a C compiler, and 'cc' was not found; install gcc or clang, "
                   "or name one in HALOCLINE_CC");
}

hc_status hc_cc_identify(hc_hash *identity, hc_error *err)
{
    char path[PATH_MAX], target[PATH_MAX];
    HC_TRY(hc_cc_find(path, err));
    struct stat status;
    if (!realpath(path, target) || stat(target, &status))
        return hc_fail(err, HC_FAILED, "cannot inspect the C compiler %s: %s", path,
                       strerror(errno));
    const int64_t version[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    // Both names count, since a wrapper such as ccache acts on the one that it is called by.
    *identity = hc_hash_text(hc_hash_text((hc_hash){0}, strrchr(path, '/')), target);
    *identity = hc_hash_bytes(*identity, version, sizeof version);
    for (int i = 0; i < OPTIONS; i++) *identity = hc_hash_text(*identity, options[i]);
    return HC_OK;
}

/// A private temporary folder and the files in it.
typedef struct {
    char folder[PATH_MAX - 16], source[PATH_MAX], library[PATH_MAX], log[PATH_MAX];
} workspace;

// A relative one might start with - or @, and the paths in it be taken for options.
static const char *temporary_folder(void)
{
    const char *named = getenv("TMPDIR");
    return named && named[0] == '/' ? named : "/tmp";
}

static hc_status create_workspace(workspace *work, hc_error *err)
{
    const char *parent = temporary_folder();
    snprintf(work->folder, sizeof work->folder, "%s/halocline-XXXXXX", parent);
    if (!mkdtemp(work->folder))
        return hc_fail(err, HC_FAILED, "cannot compile in %s: %s; set TMPDIR to a writable folder",
                       parent, strerror(errno));
    snprintf(work->source, PATH_MAX, "%s/kernel.c", work->folder);
    snprintf(work->library, PATH_MAX, "%s/kernel.so", work->folder);
    snprintf(work->log, PATH_MAX, "%s/log", work->folder);
    return HC_OK;
}

static void remove_workspace(const workspace *work)
{
    unlink(work->source);
    unlink(work->library);
    unlink(work->log);
    rmdir(work->folder);
}

static hc_status write_source(const char *path, const char *source, hc_error *err)
{
    const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    const bool written = file >= 0 && !hc_write_at(file, source, strlen(source), 0);
    if (file >= 0 && !close(file) && written) return HC_OK;
    return hc_fail(err, HC_FAILED, "cannot write %s: %s; set TMPDIR to a folder with room", path,
                   strerror(errno));
}

static bool read_file(const char *path, hc_binary *contents)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    const bool whole = hc_binary_read(file, contents);
    close(file);
    return whole;
}

// A request to stop may go to all processes of a job, and the run needs its kernels to honour it.
static posix_spawnattr_t deaf_to_interrupts(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGUSR1);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    return attributes;
}

static bool sets(const char *entry, const char *variable)
{
    return !strncmp(entry, variable, strlen(variable)) && entry[strlen(variable)] == '=';
}

/// Ours with `tmpdir`, and without the variable whose words clang takes as options. The caller
/// frees the list.
static char **environment_with(char *tmpdir)
{
    size_t count = 0;
    while (environ && environ[count]) count++;
    char **list = calloc(count + 2, sizeof *list), **next = list;
    if (!list) return NULL;
    *next++ = tmpdir;
    for (size_t i = 0; i < count; i++)
        if (!sets(environ[i], "TMPDIR") && !sets(environ[i], "CCC_OVERRIDE_OPTIONS"))
            *next++ = environ[i];
    return list;
}

/// Returns an errno value.
static int spawn(const char *compiler, const workspace *work, pid_t *child)
{
    const char *arguments[OPTIONS + 6] = {compiler, [OPTIONS + 1] = work->source, "-o",
                                          work->library, "-lm"};
    memcpy(arguments + 1, options, sizeof options);
    posix_spawn_file_actions_t files;
    int error = posix_spawn_file_actions_init(&files);
    if (error) return error;
    error = posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, work->log, O_WRONLY | O_CREAT,
                                             S_IRUSR | S_IWUSR);
    if (!error) error = posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    posix_spawnattr_t attributes = deaf_to_interrupts();
    char tmpdir[PATH_MAX];
    snprintf(tmpdir, sizeof tmpdir, "TMPDIR=%s", temporary_folder());
    char **environment = environment_with(tmpdir);
    if (!environment) error = ENOMEM;
    if (!error)
        error = posix_spawn(child, compiler, &files, &attributes, (char **)arguments, environment);
    free(environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

static hc_status run(const char *compiler, const workspace *work, hc_binary *library, hc_error *err)
{
    pid_t child;
    const int error = spawn(compiler, work, &child);
    if (error == ENOMEM) return hc_fail_memory(err);
    if (error)
        return hc_fail(err, HC_FAILED,
                       "cannot run the C compiler %s: %s; name another in HALOCLINE_CC", compiler,
                       strerror(error));
    // A program that ignores SIGCHLD gets no exit status, and then the output alone decides.
    int exit_status = 0;
    while (waitpid(child, &exit_status, 0) < 0 && errno == EINTR) continue;
    errno = 0;
    if (!exit_status && read_file(work->library, library)) return HC_OK;
    if (errno == ENOMEM) return hc_fail_memory(err);

    hc_binary log = {0};
    const hc_status status =
        hc_fail_compiling(err, compiler, read_file(work->log, &log) ? log.bytes : "");
    free(log.bytes);
    return status;
}

hc_status hc_cc_compile(const char *source, hc_binary *library, hc_error *err)
{
    char compiler[PATH_MAX];
    workspace work;
    HC_TRY(hc_cc_find(compiler, err));
    HC_TRY(create_workspace(&work, err));
    hc_status status = write_source(work.source, source, err);
    if (!status) status = run(compiler, &work, library, err);
    remove_workspace(&work);
    return status;
}
