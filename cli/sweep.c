#include "sweep.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>

#include "halocline/spelling.h"
#include "interrupt.h"
#include "progress.h"
#include "results.h"
#include "run.h"
#include "say.h"
#include "units.h"

typedef struct {
    const request *req;
    bool speaks, has_begun;
} sweep_display;

static void show_opening(const hc_progress *progress, void *user)
{
    sweep_display *display = user;
    if (display->has_begun) return;
    display->has_begun = true;
    catch_interrupts();
    if (display->speaks) print_opening(hc_sim_get_info(progress->sim));
}

static void print_line(FILE *out, const hc_sweep_outcome *outcome)
{
    if (outcome->failure) {
        const char *message = outcome->failure->message;
        say(out, "failed: %.*s\n", (int)strcspn(message, "\n"), message);
        return;
    }
    const hc_sim_info *info = hc_sim_get_info(outcome->sim);
    const hc_sim_state *state = hc_sim_get_state(outcome->sim);
    fprintf(out, "%s%s in %s", outcome->result->interrupted ? "interrupted after " : "",
            counted(state->step, "step").text, duration(state->seconds).text);
    for (int m = 0, first = 0; m < info->monitor_count; first += info->monitors[m++].components)
        if (state->monitor_known[first] && !info->monitors[m].is_tuple)
            fprintf(out, "  %s = %.9g", info->monitors[m].name, state->monitors[first]);
    fputc('\n', out);
}

static void show_outcome(const hc_sweep_outcome *outcome, void *user)
{
    const request *req = ((const sweep_display *)user)->req;
    FILE *out = req->json ? stderr : stdout;
    say(out, "%" PRId64 "/%" PRId64 "  %s = %s  ", outcome->index + 1, req->sweep.count,
        req->sweep.name, hc_format_number(outcome->value).text);
    print_line(out, outcome);
    if (req->json) print_json_line(req->sweep.name, outcome);
    fflush(stdout);
}

hc_status run_sweep(const request *req, bool speaks, hc_error *err)
{
#ifdef M_TRIM_THRESHOLD
    // Each run's HDF5 files take megabytes, which glibc would give back and fault in again.
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
#endif
    sweep_display display = {req, speaks};
    const hc_options options = sim_options_of(req);
    hc_sweep_options how = {run_options_of(req), speaks ? show_outcome : NULL};
    how.run.progress = show_opening;
    how.run.user = &display;
    hc_sweep_result result;
    const hc_status status = hc_run_sweep(&options, &req->sweep, &how, &result, err);
    if (speaks && display.has_begun)
        print_sweep_report(req->json || status ? stderr : stdout, &result);
    hc_sweep_result_free(&result);
    return status;
}
