#include "run/sweep_folder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/monitors.h"
#include "io/picture.h"
#include "run/sweep_picture.h"

// Brief runs leave their syncing to the sweep, which does it for many at once.
static const double seconds_between_syncs = 10;

static bool leads(const hc_sweep_folder *folder) { return hc_comm_rank(folder->comm) == 0; }

static hc_text shared_options(const hc_sweep_folder *folder)
{
    const hc_options *options = folder->options;
    hc_text text = {0};
    hc_text_add(&text, "--sweep %s=...", folder->sweep->name);
    for (int axis = 0; axis < 3 && options->size[axis]; axis++)
        hc_text_add(&text, "%s%" PRId64, axis ? "x" : " --size ", options->size[axis]);
    if (options->mesh) hc_text_add(&text, " --mesh %s", options->mesh);
    if (options->precision) hc_text_add(&text, " --precision f%d", 8 * (int)options->precision);
    for (int k = 0; k < options->setting_count; k++)
        hc_text_add(&text, " --set %s=%s", options->settings[k].name, options->settings[k].value);
    for (const hc_load *load = options->loads; load < options->loads + options->load_count; load++)
        hc_text_add(&text, " --load %s=%s%s%s", load->field, load->path, load->dataset ? ":" : "",
                    load->dataset ? load->dataset : "");
    hc_text_add(&text, "\n");
    return text;
}

static hc_status compare_options(const hc_sweep_folder *folder, const char *path, hc_error *err)
{
    hc_path name;
    HC_TRY(hc_path_join(path, HC_SWEEP_OPTIONS_NAME, &name, err));
    FILE *file = fopen(name.text, "re");
    if (!file) return HC_OK;
    char *then = NULL, *now = NULL;
    const bool is_read = getdelim(&then, &(size_t){0}, '\0', file) > 0;
    fclose(file);
    hc_text text = shared_options(folder);
    hc_status status = hc_text_finish(&text, &now, err);
    if (!status && is_read && strcmp(then, now) != 0)
        status = hc_fail(err, HC_INVALID,
                         "the sweep in %s can go on only with the options that it had: %.*s", path,
                         (int)strcspn(then, "\n"), then);
    free(then);
    free(now);
    return status;
}

hc_status hc_sweep_folder_check_options(const hc_sweep_folder *folder, const char *path,
                                        hc_error *err)
{
    return hc_comm_agree(folder->comm,
                         *path && leads(folder) ? compare_options(folder, path, err) : HC_OK, err);
}

static hc_status keep_options(const hc_sweep_folder *folder, hc_error *err)
{
    hc_journal file = {0};
    HC_TRY(hc_journal_create(&file, folder->folder.path.text, HC_SWEEP_OPTIONS_NAME, "", err));
    hc_text text = shared_options(folder);
    const hc_status status = hc_journal_add(&file, &text, err);
    const hc_status closed = hc_journal_close(&file, status ? &(hc_error){HC_OK} : err);
    return status ? status : closed;
}

static int count_columns(const hc_sim_info *info)
{
    int columns = 0;
    for (int m = 0; m < info->monitor_count; m++) columns += info->monitors[m].components;
    return columns;
}

static hc_status claim(hc_sweep_folder *folder, const char *path, hc_terms terms,
                       const hc_sim_info *info, hc_error *err)
{
    hc_path index;
    if (terms == HC_GO_ON &&
        (!path || hc_path_join(path, HC_SWEEP_INDEX_NAME, &index, err) || access(index.text, F_OK)))
        terms = HC_IF_NO_RESULTS;
    HC_TRY(hc_folder_claim(&folder->folder, path, info->name, terms, err));
    for (int k = 0; k < info->input_count; k++)
        HC_TRY(hc_folder_check_spares(&folder->folder, info->inputs[k], err));
    for (int k = 0; k < folder->options->load_count; k++)
        HC_TRY(hc_folder_check_spares(&folder->folder, folder->options->loads[k].path, err));
    HC_TRY(hc_folder_clear(&folder->folder, HC_ALL_FILES, err));
    HC_TRY(keep_options(folder, err));

    HC_TRY(
        hc_journal_create(&folder->index, folder->folder.path.text, HC_SWEEP_INDEX_NAME, "", err));
    hc_text heading = {0};
    hc_text_add(&heading, "folder,%s", folder->sweep->name);
    hc_monitors_add_names(&heading, info->monitors, info->monitor_count);
    hc_text_add(&heading, "\n");
    return hc_journal_add(&folder->index, &heading, err);
}

hc_status hc_sweep_folder_open(hc_sweep_folder *folder, const char *path, hc_terms terms,
                               const hc_sim_info *info, hc_error *err)
{
    folder->columns = count_columns(info);
    folder->synced = hc_clock();
    const hc_status status = leads(folder) ? claim(folder, path, terms, info, err) : HC_OK;
    if (hc_comm_agree(folder->comm, status, err)) {
        hc_journal_close(&folder->index, &(hc_error){HC_OK});
        hc_folder_release(&folder->folder);
        return err->status;
    }
    hc_comm_broadcast(folder->comm, 0, &folder->folder.path, sizeof folder->folder.path);
    return HC_OK;
}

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

static hc_status sync_all(hc_sweep_folder *folder, hc_error *err)
{
    const int number = syncfs(dirfd(folder->folder.listing)) ? errno : 0;
    folder->synced = hc_clock();
    return hc_write_outcome(folder->folder.path.text, number, err);
}

// A value may change the number of monitors, and its row then has none.
static hc_status add_row(hc_sweep_folder *folder, double value, const hc_sim *sim, hc_error *err)
{
    const hc_sim_state *state = hc_sim_get_state(sim);
    const bool fits = count_columns(hc_sim_get_info(sim)) == folder->columns;
    hc_text row = {0};
    hc_text_add(&row, "%s,%s", member_name(folder->sweep, value).text,
                hc_format_number(value).text);
    for (int k = 0; k < folder->columns; k++)
        hc_text_add(&row, ",%s",
                    fits && state->monitor_known[k] ? hc_format_number(state->monitors[k]).text
                                                    : "");
    hc_text_add(&row, "\n");
    HC_TRY(hc_journal_add(&folder->index, &row, err));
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
    hc_status status = hc_journal_close(&folder->index, err);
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
    return status;
}
