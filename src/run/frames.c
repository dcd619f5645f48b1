// All snapshots are read once before any frame is drawn. That finds their common range, and any
// fault in them while the earlier frames are still there.
#include "run/frames.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "io/plot_colors.h"
#include "run/finished.h"
#include "run/scene.h"

enum { SAMPLES_PER_MAP = 512 };

// Samples of all frames, as one row of pixels.
typedef struct {
    hc_thumbnail pool;
    bool has_lines;
} census;

static void count_in(hc_thumbnail *pool, const double *values, int64_t count, hc_range extremes)
{
    pool->pixels[0] +=
        hc_pick_samples(values, count, SAMPLES_PER_MAP, pool->mean + pool->pixels[0]);
    pool->min = fmin(pool->min, extremes.lo);
    pool->max = fmax(pool->max, extremes.hi);
}

// Spoils the view's values, by moving those in its cuts to the front.
static void count_cells_in(hc_thumbnail *pool, const hc_mesh_view *view)
{
    hc_range extremes = {INFINITY, -INFINITY};
    int64_t count = 0;
    for (int64_t cell = 0; cell < view->shapes->cell_count; cell++) {
        const double value = view->shown[cell];
        if (!isfinite(value) || (view->cuts && !(view->cuts[cell] & view->normals))) continue;
        view->shown[count++] = value;
        extremes = (hc_range){fmin(extremes.lo, value), fmax(extremes.hi, value)};
    }
    count_in(pool, view->shown, count, extremes);
}

static void count_picture_in(census *all, const hc_picture *picture)
{
    if (picture->view) count_cells_in(&all->pool, picture->view);
    for (int p = 0; picture->slices && p < picture->slices->count; p++) {
        const hc_thumbnail *plane = &picture->slices->planes[p];
        count_in(&all->pool, plane->mean, plane->pixels[0] * plane->pixels[1],
                 (hc_range){plane->min, plane->max});
        all->has_lines = picture->slices->is_line;
    }
}

static hc_range range_for(const census *all)
{
    if (all->has_lines && all->pool.pixels[0]) {
        const hc_point ends[] = {{0, all->pool.min}, {0, all->pool.max}};
        const hc_axis axis = hc_axis_fit(ends, 2, false, HC_MAX_TICKS);
        return (hc_range){axis.lo, axis.hi};
    }
    const hc_color_scale scale = hc_color_scale_for(&(hc_slices){{all->pool}, 1});
    return (hc_range){scale.lo, scale.hi};
}

// From the last snapshot back, so that it chooses the field and the cuts of a mesh.
static hc_status find_range(const hc_snapshot_list *list, const hc_plot_options *options,
                            hc_scene *scene, hc_range *range, hc_error *err)
{
    double *samples =
        calloc((size_t)list->steps.count * HC_AXES * SAMPLES_PER_MAP, sizeof *samples);
    census all = {{.pixels = {0, 1}, .mean = samples, .min = INFINITY, .max = -INFINITY}};
    hc_status status = samples ? HC_OK : hc_fail_memory(err);
    for (int s = list->steps.count; !status && s-- > 0;) {
        hc_saved snapshot;
        status = hc_survey_listed(list, s, &snapshot, err);
        if (!status) status = hc_scene_read(scene, &snapshot, options, err);
        const hc_picture picture = hc_scene_picture(scene, &snapshot);
        if (!status) count_picture_in(&all, &picture);
        hc_saved_free(&snapshot);
    }
    if (!status) *range = range_for(&all);
    free(samples);
    return status;
}

static hc_short_text frame_name(int number)
{
    hc_short_text name;
    snprintf(name.text, sizeof name.text, HC_FRAME_PATTERN, number);
    return name;
}

static bool is_frame(const char *name)
{
    const long number = strtol(name + strcspn(name, "0123456789"), NULL, 10);
    return strcmp(name, frame_name((int)number).text) == 0;
}

// Frames left from a longer series would end up in the film. Fails at the first unless `may`.
static hc_status remove_frames(const char *folder, bool may, hc_error *err)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return hc_fail(err, HC_INVALID, "cannot open the folder %s: %s", folder, strerror(errno));
    hc_status status = HC_OK;
    for (const struct dirent *entry; !status && (entry = readdir(listing));) {
        if (!is_frame(entry->d_name)) continue;
        if (!may)
            status = hc_fail(err, HC_INVALID,
                             "the folder %s already has frames; name another, or give --overwrite",
                             folder);
        else if (unlinkat(dirfd(listing), entry->d_name, 0))
            status = hc_fail(err, HC_FAILED, "cannot remove %s/%s: %s", folder, entry->d_name,
                             strerror(errno));
    }
    closedir(listing);
    return status;
}

static hc_status draw_frame(const hc_saved *snapshot, const hc_scene *scene, const hc_range *range,
                            const char *folder, int number, hc_error *err)
{
    hc_picture picture = hc_scene_picture(scene, snapshot);
    picture.range = range;
    hc_path path;
    HC_TRY(hc_path_join(folder, frame_name(number).text, &path, err));
    return hc_picture_write(path.text, &picture, err);
}

hc_status hc_frames_draw(const hc_plot_options *options, const hc_range *range, const char *folder,
                         hc_error *err)
{
    if (!options->overwrite) HC_TRY(remove_frames(folder, false, err));
    hc_snapshot_list list;
    hc_scene scene = {0};
    hc_range common;
    hc_status status = hc_require_snapshots(options->path, &list, err);
    if (!status) status = find_range(&list, options, &scene, &common, err);
    if (!status) status = remove_frames(folder, options->overwrite, err);
    for (int s = 0; !status && s < list.steps.count; s++) {
        hc_saved snapshot;
        status = hc_survey_listed(&list, s, &snapshot, err);
        if (!status) status = hc_scene_read(&scene, &snapshot, options, err);
        if (!status)
            status = draw_frame(&snapshot, &scene, range ? range : &common, folder, s, err);
        hc_saved_free(&snapshot);
    }
    hc_scene_free(&scene);
    hc_arena_free(&list.arena);
    return status;
}
