// Finds out what a path holds, and claims a place for its picture.
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/monitor_table.h"
#include "io/monitors.h"
#include "io/probe_file.h"
#include "run/finished.h"
#include "run/frames.h"
#include "run/scene.h"
#include "run/sweep_picture.h"

typedef struct {
    const hc_plot_options *options;
    const hc_range *range;
    hc_path target; // the picture, or the frames' folder
    bool created;
} plotter;

static hc_status refuse_field_options(const hc_plot_options *options, const char *kind,
                                      hc_error *err)
{
    if (!options->field && !options->slice && !options->frames) return HC_OK;
    return hc_fail(err, HC_INVALID, "--%s does not apply to %s, which holds %s%s",
                   options->field   ? "field"
                   : options->slice ? "slice"
                                    : "frames",
                   options->path, kind, options->field ? "; choose a probe with --probe" : "");
}

static hc_status plot_probes(const plotter *plot, const hc_saved *probes, hc_error *err)
{
    const hc_plot_options *options = plot->options;
    HC_TRY(refuse_field_options(options, "probes", err));
    if (!probes->rows || !probes->array_count)
        return hc_fail(err, HC_INVALID, "%s has recorded nothing", options->path);
    const hc_picture picture = {.title = options->path,
                                .probes_path = options->path,
                                .probe = options->probe,
                                .range = plot->range};
    return hc_picture_write(plot->target.text, &picture, err);
}

// A run that was killed has rows past its last snapshot.
static hc_status draw_with_monitors(const plotter *plot, hc_picture picture, const char *path,
                                    hc_error *err)
{
    hc_history *histories = calloc(HC_PICTURE_MONITORS, sizeof *histories);
    if (!histories) return hc_fail_memory(err);
    hc_monitor_table table;
    hc_monitor_table_open(&table, path, err);
    while (hc_monitor_table_next(&table) && strtoll(table.label, NULL, 10) <= picture.step)
        hc_monitor_table_extend(&table, table.numbers, histories);
    picture.monitors = table.monitors;
    picture.monitor_count = table.monitor_count;
    picture.histories = histories;
    const hc_status status =
        table.status ? table.status : hc_picture_write(plot->target.text, &picture, err);
    hc_monitor_table_close(&table);
    free(histories);
    return status;
}

// Only a folder has monitors and probes.
static hc_status draw_state(const plotter *plot, hc_picture picture, hc_error *err)
{
    const hc_plot_options *options = plot->options;
    hc_path probes, monitors;
    picture.range = plot->range;
    picture.probe = options->probe;
    if (hc_folder_has(options->path, HC_PROBES_NAME, &probes))
        picture.probes_path = probes.text;
    else if (options->probe)
        return hc_fail(err, HC_INVALID, "%s has no probes to choose from", options->path);
    if (hc_folder_has(options->path, HC_MONITORS_NAME, &monitors))
        return draw_with_monitors(plot, picture, monitors.text, err);
    return hc_picture_write(plot->target.text, &picture, err);
}

static hc_status plot_snapshot(const plotter *plot, const hc_saved *snapshot, hc_error *err)
{
    hc_scene scene = {0};
    hc_status status = hc_scene_read(&scene, snapshot, plot->options, err);
    if (!status) status = draw_state(plot, hc_scene_picture(&scene, snapshot), err);
    hc_scene_free(&scene);
    return status;
}

static hc_status draw(const plotter *plot, hc_error *err)
{
    const hc_plot_options *options = plot->options;
    hc_path index;
    if (hc_folder_has(options->path, HC_SWEEP_INDEX_NAME, &index)) {
        HC_TRY(refuse_field_options(options, "a sweep", err));
        return hc_sweep_draw(options->path, options->probe, plot->range, plot->target.text, err);
    }
    if (options->frames) return hc_frames_draw(options, plot->range, plot->target.text, err);
    hc_saved saved;
    hc_status status = hc_survey_last(options->path, &saved, err);
    if (!status) status = (saved.is_snapshot ? plot_snapshot : plot_probes)(plot, &saved, err);
    hc_saved_free(&saved);
    return status;
}

// Makes it empty. Of several processes that try one name, this succeeds for exactly one.
static bool create_target(plotter *plot)
{
    const char *path = plot->target.text;
    if (plot->options->frames) return plot->created = mkdir(path, 0777) == 0;
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor >= 0) close(descriptor);
    return plot->created = descriptor >= 0;
}

static hc_status claim_target(plotter *plot, hc_error *err)
{
    const hc_plot_options *options = plot->options;
    char *path = plot->target.text;
    int number = 0;
    do {
        if (options->output)
            snprintf(path, PATH_MAX, "%s", options->output);
        else
            snprintf(path, PATH_MAX, options->frames ? "frames-%03d" : "plot-%03d.png", ++number);
        if (create_target(plot)) return HC_OK;
        if (errno != EEXIST)
            return hc_fail(err, HC_FAILED, "cannot write %s: %s", path, strerror(errno));
    } while (!options->output);
    if (options->frames || options->overwrite) return HC_OK;
    return hc_fail(err, HC_INVALID, "%s exists; name another file, or give --overwrite", path);
}

static hc_status check_options(const hc_plot_options *options, hc_error *err)
{
    const double *range = options->range;
    if (options->has_range && !(isfinite(range[0]) && isfinite(range[1]) && range[0] < range[1]))
        return hc_fail(err, HC_INVALID, "the range must rise, not run from %g to %g", range[0],
                       range[1]);
    if (options->frames && options->probe)
        return hc_fail(err, HC_INVALID, "frames show a field alone, and no probe");
    if (options->frames && !hc_is_folder(options->path))
        return hc_fail(err, HC_INVALID, "frames need a run's folder, which %s is not",
                       options->path);
    if (!options->output) return HC_OK;
    if (strlen(options->output) >= PATH_MAX)
        return hc_fail(err, HC_INVALID, "the output's name is too long");
    // This also keeps a slip from replacing the results themselves.
    const char *extension = strrchr(options->output, '.');
    if (options->frames || (extension && strcasecmp(extension, ".png") == 0)) return HC_OK;
    return hc_fail(err, HC_INVALID, "a picture's name must end in .png, unlike %s",
                   options->output);
}

hc_status hc_plot(const hc_plot_options *options, char **written, hc_error *err)
{
    *written = NULL;
    HC_TRY(hc_picture_check_support(err));
    HC_TRY(check_options(options, err));
    const hc_range range = {options->range[0], options->range[1]};
    plotter plot = {options, options->has_range ? &range : NULL};
    HC_TRY(claim_target(&plot, err));
    const hc_status status = draw(&plot, err);
    if (status && plot.created) remove(plot.target.text);
    HC_TRY(status);
    return (*written = strdup(plot.target.text)) ? HC_OK : hc_fail_memory(err);
}
