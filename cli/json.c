#include "results.h"

#include "json_writer.h"
#include "units.h"
#include "vocabulary.h"

static void put_monitors(object *top, const hc_sim_info *info, const hc_sim_state *state)
{
    object monitors = open_object(top, "monitors");
    for (int m = 0, first = 0; m < info->monitor_count; first += info->monitors[m++].components) {
        const hc_quantity *monitor = &info->monitors[m];
        if (!state->monitor_known[first])
            literal(&monitors, monitor->name, "null");
        else if (monitor->is_tuple)
            reals(&monitors, monitor->name, state->monitors + first, monitor->components);
        else
            real(&monitors, monitor->name, state->monitors[first]);
    }
    close_object(&monitors);
}

static void put_problem(object *top, const hc_sim_info *info, const hc_sim_state *state)
{
    string(top, "model", info->name);
    integers(top, "size", info->size, axes_of(info));
    if (info->sides) integer(top, "sides", info->sides);
    string(top, "precision", precision_name(info->precision));
    real(top, "dt", state->dt);
    integer(top, "steps", state->step);
    real(top, "time", state->time);
    literal(top, "stopped", state->stopped ? "true" : "false");
}

static void put_gpus(object *top, const hc_sim_info *info)
{
    literal(top, "gpus", "[");
    for (int p = 0; p < info->placement_count; p++) {
        const hc_placement *place = &info->placements[p];
        if (p) putchar(',');
        break_line(top, 2);
        printf("{\"rank\": %d, \"host\": ", place->rank);
        put_string(place->host);
        printf(", \"gpu\": %d, \"bus\": ", place->gpu);
        put_string(place->bus);
        putchar('}');
    }
    if (info->placement_count) break_line(top, 1);
    putchar(']');
}

static void put_machine(object *top, const hc_sim_info *info)
{
    string(top, "backend", backend_names[info->backend]);
    string(top, "device", info->device);
    string(top, "transport", info->transport);
    integer(top, "ranks", info->ranks);
    integer(top, "threads", info->threads);
    integer(top, "blocks", info->blocks);
    integers(top, "split", (int64_t[]){info->split[0], info->split[1], info->split[2]},
             axes_of(info));
    integer(top, "fuse", info->fuse);
    literal(top, "overlap", info->overlap ? "true" : "false");
    put_gpus(top, info);
}

static void put_breakdown(object *top, const hc_breakdown *seconds)
{
    object breakdown = open_object(top, "breakdown");
    real(&breakdown, "computing", seconds->computing);
    real(&breakdown, "exchanging", seconds->exchanging);
    real(&breakdown, "waiting", seconds->waiting);
    real(&breakdown, "hidden", seconds->hidden);
    close_object(&breakdown);
}

static void put_run(object *top, const hc_sim *sim, const hc_run_result *result)
{
    const hc_sim_info *info = hc_sim_get_info(sim);
    const hc_sim_state *state = hc_sim_get_state(sim);
    string(top, "version", hc_version());
    put_problem(top, info, state);
    literal(top, "interrupted", result->interrupted ? "true" : "false");
    integer(top, "first_step", state->first_step);
    string(top, "resumed_from", result->resumed_from);
    put_machine(top, info);
    real(top, "seconds", state->seconds);
    put_breakdown(top, &result->breakdown);
    real(top, "start_seconds", state->start_seconds);
    if (info->sides) real(top, "mesh_seconds", state->mesh_seconds);
    real(top, "compile_seconds", state->compile_seconds);
    real(top, "output_seconds", result->output_seconds);
    real(top, "cell_updates_per_second", result->cell_updates_per_second);
    real(top, "bytes_per_second", result->bytes_per_second);
    put_monitors(top, info, state);

    // As text, because many readers keep only 53 bits of a number.
    object checksums = open_object(top, "checksums");
    for (int f = 0; f < info->field_count; f++) {
        key(&checksums, info->arrays[f].name);
        printf("\"%016" PRIx64 "\"", result->checksums[f]);
    }
    close_object(&checksums);

    object files = open_object(top, "files");
    string(&files, "folder", result->folder);
    string(&files, "snapshot", result->snapshot);
    string(&files, "series", result->series);
    string(&files, "monitors", result->monitors);
    string(&files, "probes", result->probes);
    string(&files, "picture", result->picture);
    close_object(&files);
}

void print_json(const hc_sim *sim, const hc_run_result *result)
{
    object top = open_object(NULL, NULL);
    put_run(&top, sim, result);
    close_object(&top);
    putchar('\n');
}

void print_json_line(const char *name, const hc_sweep_outcome *outcome)
{
    object top = open_object(NULL, NULL);
    top.is_line = true;
    object swept = open_object(&top, "sweep");
    real(&swept, name, outcome->value);
    close_object(&swept);
    if (outcome->failure)
        string(&top, "error", outcome->failure->message);
    else
        put_run(&top, outcome->sim, outcome->result);
    close_object(&top);
    putchar('\n');
}
