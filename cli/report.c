#include "results.h"

#include <inttypes.h>

#include "say.h"
#include "units.h"

#define LABEL "  %-10s "
#define HOW_TO_GO_ON "To go on, run it again with --resume.\n"

void print_files(FILE *out, const hc_run_result *result)
{
    if (result->picture) say(out, LABEL "%s\n", "picture", result->picture);
    if (result->snapshot) say(out, LABEL "%s\n", "snapshot", result->snapshot);
    if (result->series && result->snapshot_count > 1)
        say(out, LABEL "%s (%s)\n", "series", result->series,
            counted(result->snapshot_count, "snapshot").text);
    if (result->monitors) say(out, LABEL "%s\n", "monitors", result->monitors);
    if (result->probes) say(out, LABEL "%s\n", "probes", result->probes);
}

static void print_monitor(FILE *out, const hc_quantity *monitor, const double *values)
{
    fprintf(out, LABEL "%s", monitor->name, monitor->is_tuple ? "(" : "");
    for (int c = 0; c < monitor->components; c++) fprintf(out, "%s%.12g", c ? ", " : "", values[c]);
    fputs(monitor->is_tuple ? ")\n" : "\n", out);
}

static void print_breakdown(FILE *out, const hc_breakdown *seconds)
{
    fprintf(out, LABEL "%s computing, %s exchanging, %s waiting", "breakdown",
            duration(seconds->computing).text, duration(seconds->exchanging).text,
            duration(seconds->waiting).text);
    if (seconds->hidden > 0)
        fprintf(out, "; %s hidden behind computing", duration(seconds->hidden).text);
    fputc('\n', out);
}

void print_report(FILE *out, const hc_sim *sim, const hc_run_result *result)
{
    const hc_sim_info *info = hc_sim_get_info(sim);
    const hc_sim_state *state = hc_sim_get_state(sim);
    fprintf(out, "%s after %s, at t = %.6g\n",
            result->interrupted ? "Interrupted"
            : state->stopped    ? "Met the stop condition"
                                : "Finished",
            counted(state->step, "step").text, state->time);
    if (result->resumed_from)
        fprintf(out, LABEL "at step %" PRId64 "\n", "resumed", state->first_step);
    for (int m = 0, first = 0; m < info->monitor_count; first += info->monitors[m++].components)
        if (state->monitor_known[first])
            print_monitor(out, &info->monitors[m], state->monitors + first);

    if (state->step > state->first_step)
        fprintf(out, LABEL "%s (cell updates per second), %s effective bandwidth\n", "speed",
                with_prefix(result->cell_updates_per_second, "cell/s").text,
                with_prefix(result->bytes_per_second, "B/s").text);
    fprintf(out, LABEL "%s stepping, %s compiling", "time", duration(state->seconds).text,
            duration(state->compile_seconds).text);
    if (info->sides) fprintf(out, ", %s on the mesh", duration(state->mesh_seconds).text);
    if (info->sides || !state->step)
        fprintf(out, ", %s starting", duration(state->start_seconds).text);
    if (result->folder) fprintf(out, ", %s writing", duration(result->output_seconds).text);
    fputc('\n', out);
    if (info->blocks > 1) print_breakdown(out, &result->breakdown);

    if (result->folder && !result->picture)
        fprintf(out, LABEL "none, as this build has no cairo\n", "picture");
    print_files(out, result);
    if (result->interrupted && result->folder) fputs(HOW_TO_GO_ON, out);
}

void print_sweep_report(FILE *out, const hc_sweep_result *result)
{
    fprintf(out, "%s %s\n", result->interrupted ? "Interrupted after" : "Finished",
            counted(result->finished, "run").text);
    if (result->picture) say(out, LABEL "%s\n", "picture", result->picture);
    if (result->index) say(out, LABEL "%s\n", "index", result->index);
    if (result->interrupted && result->folder) fputs(HOW_TO_GO_ON, out);
}
