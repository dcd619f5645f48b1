#include "io/archive.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/checkpoint.h"
#include "io/checksum.h"

#define SNAPSHOT_STEM "step"
#define SNAPSHOT_SUFFIX ".vtkhdf"

enum { STEP_DIGITS = 9, RUN_DIGITS = 3 };

/// Names of the form STEM-NUMBERSUFFIX, with zeros before a number of fewer digits.
typedef struct {
    const char *stem;
    int digits;
    const char *suffix;
} pattern;

static const pattern snapshots = {SNAPSHOT_STEM, STEP_DIGITS, SNAPSHOT_SUFFIX};

static hc_path name_of(const pattern *form, int64_t number)
{
    hc_path name;
    snprintf(name.text, PATH_MAX, "%.*s-%0*" PRId64 "%s", PATH_MAX / 2, form->stem, form->digits,
             number, form->suffix);
    return name;
}

static const char *after_name(const pattern *form, const char *name, int64_t *number)
{
    const size_t stem = strlen(form->stem);
    if (strlen(name) <= stem + 1 || !isdigit((unsigned char)name[stem + 1])) return NULL;
    *number = strtoll(name + stem + 1, NULL, 10);
    const hc_path proper = name_of(form, *number);
    return strncmp(name, proper.text, strlen(proper.text)) ? NULL : name + strlen(proper.text);
}

hc_short_text hc_snapshot_name(int64_t step)
{
    hc_short_text name;
    snprintf(name.text, sizeof name.text, "%.*s", (int)sizeof name.text - 1,
             name_of(&snapshots, step).text);
    return name;
}

const char *hc_after_snapshot_name(const char *name, int64_t *step)
{
    return after_name(&snapshots, name, step);
}

hc_path hc_numbered_run(const char *model, int64_t number)
{
    hc_path stem;
    snprintf(stem.text, PATH_MAX, HC_RUNS_FOLDER "/%s", model);
    return name_of(&(pattern){stem.text, RUN_DIGITS, ""}, number);
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static hc_status gather(DIR *listing, const pattern *form, hc_arena *arena, hc_numbers *numbers,
                        hc_error *err)
{
    HC_CATCH(arena, err);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        int64_t number;
        const char *rest = after_name(form, entry->d_name, &number);
        if (rest && !*rest) HC_PUSH(arena, *numbers, number);
    }
    if (numbers->count) qsort(numbers->items, numbers->count, sizeof(int64_t), compare_numbers);
    return HC_OK;
}

static hc_status list(const char *folder, const pattern *form, hc_arena *arena, hc_numbers *numbers,
                      hc_error *err)
{
    *numbers = (hc_numbers){0};
    DIR *listing = opendir(folder);
    if (!listing && (errno == ENOENT || errno == ENOTDIR)) return HC_OK;
    if (!listing)
        return hc_fail(err, HC_FAILED, "cannot open the folder %s: %s", folder, strerror(errno));
    const hc_status status = gather(listing, form, arena, numbers, err);
    closedir(listing);
    return status;
}

hc_status hc_list_runs(const char *model, hc_arena *arena, hc_numbers *numbers, hc_error *err)
{
    return list(HC_RUNS_FOLDER, &(pattern){model, RUN_DIGITS, ""}, arena, numbers, err);
}

hc_status hc_list_snapshots(const char *folder, hc_arena *arena, hc_numbers *steps, hc_error *err)
{
    return list(folder, &snapshots, arena, steps, err);
}

// Leaves `label` zeroed unless it is that of `step`. A file that we may not read is not damaged.
static hc_status glance(const char *path, int64_t step, hc_snapshot_label *label, hc_error *err)
{
    struct stat about;
    if (stat(path, &about) || access(path, R_OK))
        return hc_fail(err, HC_FAILED, "cannot read %s: %s", path, strerror(errno));
    const bool is_legible = S_ISREG(about.st_mode) && hc_checkpoint_read_label(path, label);
    HC_TRY(hc_check_snapshot_version(path, label->version, err));
    if (!is_legible || label->step != step) *label = (hc_snapshot_label){0};
    return HC_OK;
}

hc_status hc_snapshot_verify(hc_comm *comm, const char *path, int64_t step, bool *is_whole,
                             hc_error *err)
{
    *is_whole = false;
    const int rank = hc_comm_rank(comm);
    hc_snapshot_label label = {0};
    HC_TRY(hc_comm_agree(comm, rank ? HC_OK : glance(path, step, &label, err), err));
    hc_comm_broadcast(comm, 0, &label, sizeof label);
    if (!label.version) return HC_OK;

    uint64_t sum;
    HC_TRY(hc_comm_agree(comm, hc_checksum_file(path, rank, hc_comm_size(comm), &sum, err), err));
    hc_comm_reduce_i64(comm, HC_COMM_SUM, (int64_t *)&sum, 1);
    sum -= hc_checksum_bytes(&label.seal, sizeof label.seal, label.seal_offset);
    sum += hc_checksum_bytes(&(uint64_t){0}, sizeof label.seal, label.seal_offset);
    *is_whole = sum == label.seal;
    return HC_OK;
}

hc_status hc_find_whole_snapshot(hc_comm *comm, const char *folder, int64_t *whole, int64_t *latest,
                                 hc_error *err)
{
    hc_arena arena = {0};
    hc_numbers steps = {0};
    hc_status status = hc_comm_rank(comm) ? HC_OK : hc_list_snapshots(folder, &arena, &steps, err);
    status = hc_comm_agree(comm, status, err);
    for (*whole = *latest = -1; !status && *whole < 0;) {
        int64_t step = steps.count ? steps.items[--steps.count] : -1;
        hc_comm_broadcast(comm, 0, &step, sizeof step);
        if (step < 0) break;
        if (*latest < 0) *latest = step;
        hc_path path;
        bool is_whole = false;
        status = hc_path_join(folder, hc_snapshot_name(step).text, &path, err);
        if (!status) status = hc_snapshot_verify(comm, path.text, step, &is_whole, err);
        if (is_whole) *whole = step;
    }
    hc_arena_free(&arena);
    return status;
}
