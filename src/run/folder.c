#include "run/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "io/monitors.h"
#include "io/picture.h"
#include "io/probe_stream.h"
#include "io/series.h"

#define DIGITS "0123456789"

// What follows `prefix` in `text`; NULL if it starts otherwise.
static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

// A killed run may have left one.
static bool is_draft_suffix(const char *text)
{
    const size_t digits = *text == '.' ? strspn(text + 1, DIGITS) : 0;
    return digits && !strcmp(text + 1 + digits, HC_DRAFT_SUFFIX);
}

static hc_files kind_of(const char *name)
{
    static const struct {
        const char *name;
        hc_files kind;
    } fixed[] = {{HC_MONITORS_NAME, HC_ALL_FILES},    {HC_OPEN_PROBES_NAME, HC_ALL_FILES},
                 {HC_PROBES_NAME, HC_ALL_FILES},      {HC_START_NAME, HC_ALL_FILES},
                 {HC_SERIES_NAME, HC_DERIVED_FILES},  {HC_XDMF_CELLS_NAME, HC_DERIVED_FILES},
                 {HC_XDMF_NAME, HC_DERIVED_FILES},    {HC_PICTURE_NAME, HC_DERIVED_FILES},
                 {HC_SWEEP_INDEX_NAME, HC_ALL_FILES}, {HC_SWEEP_OPTIONS_NAME, HC_ALL_FILES}};
    int64_t step;
    const char *rest = hc_after_snapshot_name(name, &step);
    hc_files kind = HC_ALL_FILES;
    for (size_t f = 0; !rest && f < sizeof fixed / sizeof *fixed; f++) {
        rest = after(name, fixed[f].name);
        kind = fixed[f].kind;
    }
    return !rest                   ? HC_FOREIGN_FILES
           : !*rest                ? kind
           : is_draft_suffix(rest) ? HC_DRAFTS
                                   : HC_FOREIGN_FILES;
}

static hc_status fail_making(const char *path, hc_error *err)
{
    return hc_fail(err, HC_FAILED, "cannot make the folder %s: %s", path, strerror(errno));
}

static hc_status make_parents(hc_path path, hc_error *err)
{
    for (char *slash = path.text; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(path.text, 0777) && errno != EEXIST) return fail_making(path.text, err);
        *slash = '/';
    }
    return HC_OK;
}

// Of several runs that try one name, mkdir() succeeds for exactly one.
static hc_status make_numbered(hc_folder *folder, const char *name, hc_error *err)
{
    HC_TRY(make_parents((hc_path){HC_RUNS_FOLDER "/"}, err));
    for (int number = 1; !folder->created; number++) {
        folder->path = hc_numbered_run(name, number);
        folder->created = mkdir(folder->path.text, 0777) == 0;
        if (!folder->created && errno != EEXIST) return fail_making(folder->path.text, err);
    }
    return HC_OK;
}

static hc_status make_named(hc_folder *folder, const char *path, hc_error *err)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/') length--;
    if (length == 0 || length >= PATH_MAX)
        return hc_fail(err, HC_INVALID, "the output folder's name is %s",
                       length ? "too long" : "empty");
    snprintf(folder->path.text, PATH_MAX, "%.*s", (int)length, path);
    HC_TRY(make_parents(folder->path, err));
    folder->created = mkdir(folder->path.text, 0777) == 0;
    return folder->created || errno == EEXIST ? HC_OK : fail_making(path, err);
}

static const char *next_name(DIR *listing)
{
    const struct dirent *entry = readdir(listing);
    while (entry && (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..")))
        entry = readdir(listing);
    return entry ? entry->d_name : NULL;
}

static hc_status survey(hc_folder *folder, hc_terms terms, hc_error *err)
{
    const char *path = folder->path.text;
    for (const char *name; (name = next_name(folder->listing));) {
        if (terms == HC_IF_EMPTY)
            return hc_fail(err, HC_INVALID,
                           "the folder %s is not empty; name another, give --resume to go on with "
                           "its run, or give --overwrite to replace the results in it",
                           path);
        const hc_files kind = kind_of(name);
        if (terms == HC_IF_NO_RESULTS && kind != HC_DRAFTS && kind != HC_FOREIGN_FILES)
            return hc_fail(err, HC_INVALID,
                           "the folder %s holds %s, but no snapshot to resume from; name another, "
                           "or give --overwrite in place of --resume to replace the results in it",
                           path, name);
        struct stat about;
        if (kind > (terms == HC_OVERWRITE ? HC_ALL_FILES : HC_DERIVED_FILES) ||
            fstatat(dirfd(folder->listing), name, &about, AT_SYMLINK_NOFOLLOW))
            continue;
        if (S_ISDIR(about.st_mode))
            return hc_fail(err, HC_INVALID, "cannot overwrite %s/%s, which is a folder", path,
                           name);
        if (about.st_nlink == 1) folder->old_bytes += 512 * about.st_blocks;
    }
    return HC_OK;
}

hc_status hc_folder_claim(hc_folder *folder, const char *path, const char *name, hc_terms terms,
                          hc_error *err)
{
    HC_TRY(path ? make_named(folder, path, err) : make_numbered(folder, name, err));
    path = folder->path.text;
    folder->listing = opendir(path);
    if (!folder->listing && errno == ENOTDIR)
        return hc_fail(err, HC_INVALID, "%s is a file; the output needs a folder", path);
    if (!folder->listing)
        return hc_fail(err, HC_FAILED, "cannot open the folder %s: %s", path, strerror(errno));
    // Any other failure means a file system without locks, which is no reason not to run.
    if (flock(dirfd(folder->listing), LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) {
        folder->created = false; // or releasing it would take it from the other run
        return hc_fail(err, HC_INVALID, "another run is writing into %s; name another folder",
                       path);
    }
    return survey(folder, terms, err);
}

static hc_status check_spares(hc_folder *folder, const char *input, hc_error *err)
{
    struct stat wanted, about;
    if (stat(input, &wanted) || wanted.st_nlink > 1) return HC_OK;
    rewinddir(folder->listing);
    for (const char *name; (name = next_name(folder->listing));)
        if (kind_of(name) <= HC_ALL_FILES &&
            !fstatat(dirfd(folder->listing), name, &about, AT_SYMLINK_NOFOLLOW) &&
            about.st_dev == wanted.st_dev && about.st_ino == wanted.st_ino)
            return hc_fail(err, HC_INVALID,
                           "--overwrite would remove %s, which this run starts from; name another "
                           "folder, or move that file out of it",
                           input);
    return HC_OK;
}

hc_status hc_folder_check_spares(hc_folder *folder, const hc_sim_info *info, const hc_load *loads,
                                 int load_count, hc_error *err)
{
    for (int k = 0; k < load_count; k++) HC_TRY(check_spares(folder, loads[k].path, err));
    for (int k = 0; k < info->input_count; k++) HC_TRY(check_spares(folder, info->inputs[k], err));
    return HC_OK;
}

hc_status hc_folder_check_room(const hc_folder *folder, int64_t count, double bytes,
                               double probe_bytes, hc_error *err)
{
    struct statvfs disk;
    if (statvfs(folder->path.text, &disk) || disk.f_blocks == 0) return HC_OK;
    const double room = (double)disk.f_bavail * (double)disk.f_frsize + (double)folder->old_bytes;
    if (bytes + probe_bytes <= room) return HC_OK;
    return hc_fail(
        err, HC_FAILED,
        "not enough disk space in %s: %" PRId64 " snapshot%s%s would take %s, and %s is free",
        folder->path.text, count, count == 1 ? "" : "s", probe_bytes > 0 ? " and the probes" : "",
        hc_format_bytes(bytes + probe_bytes).text, hc_format_bytes(room).text);
}

hc_status hc_folder_clear(hc_folder *folder, hc_files files, hc_error *err)
{
    rewinddir(folder->listing);
    for (const char *name; (name = next_name(folder->listing));)
        if (kind_of(name) <= files && unlinkat(dirfd(folder->listing), name, 0))
            return hc_fail(err, HC_FAILED, "cannot remove %s/%s: %s", folder->path.text, name,
                           strerror(errno));
    return HC_OK;
}

hc_status hc_folder_set_aside(const hc_folder *folder, const char *name, const char *suffix,
                              hc_path *aside, hc_error *err)
{
    const int here = dirfd(folder->listing);
    struct stat about;
    *aside = (hc_path){""};
    if (fstatat(here, name, &about, AT_SYMLINK_NOFOLLOW)) return HC_OK;
    int number = 0;
    do snprintf(aside->text, PATH_MAX, "%s.%s%.0d", name, suffix, number++);
    while (!fstatat(here, aside->text, &about, AT_SYMLINK_NOFOLLOW));
    if (!renameat(here, name, here, aside->text)) return HC_OK;
    return hc_fail(err, HC_FAILED, "cannot rename %s/%s: %s", folder->path.text, name,
                   strerror(errno));
}

void hc_folder_release(hc_folder *folder)
{
    if (folder->created) rmdir(folder->path.text);
    if (folder->listing) closedir(folder->listing);
    *folder = (hc_folder){0};
}
