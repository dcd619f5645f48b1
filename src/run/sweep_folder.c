#include "run/sweep_folder.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/monitors.h"
#include "io/picture.h"
#include "run/finished.h"
#include "run/sweep_picture.h"
#include "run/sweep_record.h"

// Brief runs leave their syncing to the sweep, which does it for many at once.
static const double seconds_between_syncs = 10;

static bool leads(const hc_sweep_folder *folder) { return hc_comm_rank(folder->comm) == 0; }

static hc_path member_name(const hc_sweep *sweep, double value)
{
    hc_path name;
    snprintf(name.text, sizeof name.text, "%s=%s", sweep->name, hc_format_number(value).text);
    return name;
}

hc_status hc_sweep_member(const char *parent, const hc_sweep *sweep, double value, hc_path *path,
                          hc_error *err)
{
    return hc_path_join(parent, member_name(sweep, value).text, path, err);
}

static hc_status clear_members(const hc_sweep_folder *folder, bool only_checks,
                               const hc_sim_info *info, hc_error *err)
{
    const hc_options *options = folder->options;
    for (int64_t v = 0; v < folder->sweep->count; v++) {
        hc_path path;
        HC_TRY(hc_sweep_member(folder->folder.path.text, folder->sweep, folder->sweep->values[v],
                               &path, err));
        if (!hc_is_folder(path.text)) continue;
        hc_folder member = {0};
        hc_status status = hc_folder_claim(&member, path.text, NULL, HC_OVERWRITE, err);
        if (!status)
            status = only_checks ? hc_folder_check_spares(&member, info, options->loads,
                                                          options->load_count, err)
                                 : hc_folder_clear(&member, HC_ALL_FILES, err);
        hc_folder_release(&member);
        HC_TRY(status);
    }
    return HC_OK;
}

// All at once, or a sweep that is cut short would leave old runs among its own.
static hc_status clear_old_results(hc_sweep_folder *folder, const hc_sim_info *info, hc_error *err)
{
    const hc_options *options = folder->options;
    HC_TRY(hc_folder_check_spares(&folder->folder, info, options->loads, options->load_count, err));
    HC_TRY(clear_members(folder, true, info, err));
    HC_TRY(clear_members(folder, false, info, err));
    return hc_folder_clear(&folder->folder, HC_ALL_FILES, err);
}

static hc_status claim(hc_sweep_folder *folder, const char *path, hc_terms terms,
                       const hc_sim_info *info, const char *record, hc_error *err)
{
    hc_path found;
    if (terms == HC_GO_ON && path && hc_folder_has(path, HC_MONITORS_NAME, &found))
        return hc_fail(err, HC_INVALID,
                       "the folder %s holds a single run; leave out --sweep to resume it, or name "
                       "another folder",
                       path);
    folder->goes_on =
        terms == HC_GO_ON && path && hc_folder_has(path, HC_SWEEP_OPTIONS_NAME, &found);
    if (terms == HC_GO_ON && !folder->goes_on) terms = HC_IF_NO_RESULTS;
    HC_TRY(hc_folder_claim(&folder->folder, path, info->name, terms, err));
    path = folder->folder.path.text;
    if (folder->goes_on) HC_TRY(hc_sweep_record_check(record, path, err));
    HC_TRY(terms == HC_OVERWRITE ? clear_old_results(folder, info, err)
                                 : hc_folder_clear(&folder->folder, HC_DERIVED_FILES, err));
    HC_TRY(hc_sweep_record_write(record, path, err));
    return hc_sweep_index_open(&folder->index, path, folder->sweep->name, info, err);
}

hc_status hc_sweep_folder_open(hc_sweep_folder *folder, const char *path, hc_terms terms,
                               hc_sim *sim, hc_error *err)
{
    folder->synced = hc_clock();
    char *record;
    hc_status status = hc_sweep_record_make(folder->sweep, folder->options, sim, &record, err);
    if (!status && leads(folder))
        status = claim(folder, path, terms, hc_sim_get_info(sim), record, err);
    free(record);
    if (hc_comm_agree(folder->comm, status, err)) {
        hc_sweep_index_close(&folder->index, &(hc_error){HC_OK});
        hc_folder_release(&folder->folder);
        return err->status;
    }
    folder->goes_on = hc_comm_any(folder->comm, folder->goes_on);
    hc_comm_broadcast(folder->comm, 0, &folder->folder.path, sizeof folder->folder.path);
    return HC_OK;
}

static hc_status sync_all(hc_sweep_folder *folder, hc_error *err)
{
    const int number = syncfs(dirfd(folder->folder.listing)) ? errno : 0;
    folder->synced = hc_clock();
    return hc_write_outcome(folder->folder.path.text, number, err);
}

static hc_status add_row(hc_sweep_folder *folder, double value, const hc_sim *sim, hc_error *err)
{
    HC_TRY(hc_sweep_index_add(&folder->index, member_name(folder->sweep, value).text, value, sim,
                              err));
    return hc_clock() - folder->synced > seconds_between_syncs ? sync_all(folder, err) : HC_OK;
}

hc_status hc_sweep_folder_add(hc_sweep_folder *folder, double value, const hc_sim *sim,
                              hc_error *err)
{
    if (!*folder->folder.path.text) return HC_OK;
    folder->rows++;
    return hc_comm_agree(folder->comm, leads(folder) ? add_row(folder, value, sim, err) : HC_OK,
                         err);
}

static hc_status finish(hc_sweep_folder *folder, const char *picture, hc_error *err)
{
    hc_status status = hc_sweep_index_close(&folder->index, err);
    if (!status) status = sync_all(folder, err);
    return status || !picture ? status
                              : hc_sweep_draw(folder->folder.path.text, NULL, NULL, picture, err);
}

hc_status hc_sweep_folder_close(hc_sweep_folder *folder, bool with_picture, hc_sweep_result *result,
                                hc_error *err)
{
    const char *path = folder->folder.path.text;
    if (!*path) return HC_OK;
#ifndef HC_HAVE_CAIRO
    with_picture = false;
#endif
    with_picture &= folder->rows > 0;
    hc_path index, picture;
    hc_status status = hc_path_join(path, HC_SWEEP_INDEX_NAME, &index, err);
    if (!status) status = hc_path_join(path, HC_PICTURE_NAME, &picture, err);
    if (!status && leads(folder)) status = finish(folder, with_picture ? picture.text : NULL, err);
    status = hc_comm_agree(folder->comm, status, err);
    result->folder = strdup(path);
    result->index = status ? NULL : strdup(index.text);
    result->picture = status || !with_picture ? NULL : strdup(picture.text);
    hc_folder_release(&folder->folder);
    HC_TRY(status);
    const bool has_names = result->folder && result->index && (result->picture || !with_picture);
    return hc_comm_agree(folder->comm, has_names ? HC_OK : hc_fail_memory(err), err);
}
