#include "run/finished.h"

#include <sys/stat.h>
#include <unistd.h>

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

hc_status hc_require_snapshots(const char *folder, hc_snapshot_list *list, hc_error *err)
{
    *list = (hc_snapshot_list){folder};
    HC_TRY(hc_list_snapshots(folder, &list->arena, &list->steps, err));
    if (list->steps.count) return HC_OK;
    return hc_fail(err, HC_INVALID, "the folder %s has no snapshot", folder);
}

hc_status hc_survey_listed(const hc_snapshot_list *list, int index, hc_saved *saved, hc_error *err)
{
    hc_path path;
    *saved = (hc_saved){0};
    HC_TRY(hc_path_join(list->folder, hc_snapshot_name(list->steps.items[index]).text, &path, err));
    HC_TRY(hc_saved_survey(path.text, saved, err));
    return saved->is_snapshot ? HC_OK : hc_fail_damaged(err, saved, "%s", "it is no snapshot");
}

hc_status hc_survey_last(const char *path, hc_saved *saved, hc_error *err)
{
    if (!hc_is_folder(path)) return hc_saved_survey(path, saved, err);
    *saved = (hc_saved){0};
    hc_snapshot_list list;
    hc_status status = hc_require_snapshots(path, &list, err);
    if (!status) status = hc_survey_listed(&list, list.steps.count - 1, saved, err);
    hc_arena_free(&list.arena);
    return status;
}
