#include "run/finished.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "run/folder.h"

bool hc_is_folder(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

bool hc_folder_has(const char *folder, const char *name, hc_path *path)
{
    hc_error ignored;
    return hc_path_join(folder, name, path, &ignored) == HC_OK && access(path->text, F_OK) == 0;
}

static int64_t step_in(const char *name)
{
    return strtoll(name + strcspn(name, "0123456789"), NULL, 10);
}

static int is_snapshot(const struct dirent *entry)
{
    return strcmp(entry->d_name, hc_snapshot_name(step_in(entry->d_name)).text) == 0;
}

static int by_step(const struct dirent **a, const struct dirent **b)
{
    const int64_t first = step_in((*a)->d_name), second = step_in((*b)->d_name);
    return (first > second) - (first < second);
}

hc_status hc_snapshots_list(const char *folder, hc_snapshot_list *list, hc_error *err)
{
    struct dirent **entries;
    *list = (hc_snapshot_list){folder, .count = scandir(folder, &entries, is_snapshot, by_step)};
    if (list->count < 0)
        return hc_fail(err, HC_INVALID, "cannot read the folder %s: %s", folder, strerror(errno));
    list->steps = calloc((size_t)list->count + 1, sizeof *list->steps);
    for (int e = 0; e < list->count; e++) {
        if (list->steps) list->steps[e] = step_in(entries[e]->d_name);
        free(entries[e]);
    }
    free(entries);
    if (!list->steps) return hc_fail_memory(err);
    return list->count ? HC_OK : hc_fail(err, HC_INVALID, "the folder %s has no snapshot", folder);
}

hc_status hc_survey_listed(const hc_snapshot_list *list, int index, hc_saved *saved, hc_error *err)
{
    hc_path path;
    *saved = (hc_saved){0};
    HC_TRY(hc_path_join(list->folder, hc_snapshot_name(list->steps[index]).text, &path, err));
    HC_TRY(hc_saved_survey(path.text, saved, err));
    return saved->is_snapshot ? HC_OK : hc_fail_damaged(err, saved, "%s", "it is no snapshot");
}

hc_status hc_survey_last(const char *path, hc_saved *saved, hc_error *err)
{
    if (!hc_is_folder(path)) return hc_saved_survey(path, saved, err);
    *saved = (hc_saved){0};
    hc_snapshot_list list;
    hc_status status = hc_snapshots_list(path, &list, err);
    if (!status) status = hc_survey_listed(&list, list.count - 1, saved, err);
    free(list.steps);
    return status;
}
