#include "progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "placements.h"
#include "say.h"
#include "units.h"
#include "vocabulary.h"

#define ERASE_TO_END "\033[K"

static const double REDRAW_SECONDS = 0.1;
static const double LOG_SECONDS = 10;
static const double WARM_UP_SECONDS = 5; // a shorter first stretch gives no time left
enum { PARTS = 10 };                     // each such part of the run is shown too, however short
enum { MOST_COMPONENTS = 4 };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

// Built whole and written at once, as stderr has no buffer.
typedef struct {
    char text[4096];
    size_t length, width;
} line;

// Leaves out a part that does not fit, since half a number would mislead.
__attribute__((format(printf, 2, 3))) static void add(line *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const size_t room = out->width - out->length;
    const size_t wanted = (size_t)vsnprintf(out->text + out->length, room + 1, format, args);
    va_end(args);
    if (wanted <= room) out->length += wanted;
    out->text[out->length] = '\0';
}

static void add_step(line *out, const hc_sim *sim)
{
    const int64_t step = hc_sim_get_state(sim)->step, steps = hc_sim_get_info(sim)->steps;
    if (steps > 0)
        add(out, "  step %*" PRId64 "/%" PRId64, snprintf(NULL, 0, "%" PRId64, steps), step, steps);
    else
        add(out, "  step %" PRId64, step);
}

static void add_monitor(line *out, const hc_quantity *monitor, const double *values)
{
    line part = {.width = sizeof part.text - 1};
    for (int c = 0; c < monitor->components && c < MOST_COMPONENTS; c++)
        add(&part, "%s%.7g", c ? ", " : "", values[c]);
    if (monitor->components > MOST_COMPONENTS) add(&part, ", ...");
    add(out, monitor->is_tuple ? "  %s = (%s)" : "  %s = %s", monitor->name, part.text);
}

static void add_monitors(line *out, const hc_sim *sim)
{
    const hc_sim_info *info = hc_sim_get_info(sim);
    const hc_sim_state *state = hc_sim_get_state(sim);
    for (int m = 0, first = 0; m < info->monitor_count; first += info->monitors[m++].components)
        if (state->monitor_known[first])
            add_monitor(out, &info->monitors[m], state->monitors + first);
}

// How much of the run is done, by its steps or its time; NaN if only a stop ends it.
static double fraction_done(const hc_sim *sim)
{
    const hc_sim_info *info = hc_sim_get_info(sim);
    const hc_sim_state *state = hc_sim_get_state(sim);
    const double by_steps = info->steps > 0 ? (double)state->step / (double)info->steps : NAN;
    if (info->until <= 0) return by_steps;
    return hc_sim_has_reached(sim, info->until)
               ? 1
               : fmax(by_steps, fmax(state->time / info->until, 0));
}

// The rate counts stepping alone, but the time left allows for snapshots too.
static void add_pace(line *out, const progress_display *display, const hc_sim *sim, double time)
{
    const hc_sim_info *info = hc_sim_get_info(sim);
    const hc_sim_state *state = hc_sim_get_state(sim);
    const int64_t steps = state->step - state->first_step;
    if (steps == 0 || state->seconds <= 0) return;
    const double cells = (double)info->size[0] * (double)info->size[1] * (double)info->size[2];
    add(out, "  %s", with_prefix(cells * (double)steps / state->seconds, "cell/s").text);

    const progress_mark *from = &display->timed_from;
    const double done = fraction_done(sim), seconds = time - from->time;
    if (state->stopped || !(from->done < done && done < 1)) return;
    if (from->steps == 0 && seconds < WARM_UP_SECONDS) return;
    const double left = seconds * (1 - done) / (done - from->done);
    if (left < 1)
        add(out, "  <1 s left");
    else
        add(out, "  %s left", duration(left).text);
}

static void draw_bar(const progress_display *display, const hc_sim *sim, double time)
{
    static const char filled[] = "==============================";
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    const size_t columns = window.ws_col ? window.ws_col : 80;
    // Writing to the last column would wrap the line.
    line out = {.width = (columns < sizeof out.text ? columns : sizeof out.text) - 1};

    const double done = fraction_done(sim);
    if (!isnan(done)) {
        const int length = (int)(columns / 5 < sizeof filled ? columns / 5 : sizeof filled - 1);
        add(&out, "[%-*.*s] %3d%%", length, (int)(done * length), filled, (int)(100 * done));
    } else {
        add_step(&out, sim);
    }
    add_pace(&out, display, sim, time);
    add_monitors(&out, sim);
    fprintf(stderr, "\r%s" ERASE_TO_END, out.text);
}

static void log_line(const progress_display *display, const hc_sim *sim, double time)
{
    line out = {.width = sizeof out.text - 1};
    add_step(&out, sim);
    add(&out, "  t = %.6g", hc_sim_get_state(sim)->time);
    add_monitors(&out, sim);
    add_pace(&out, display, sim, time);
    fprintf(stderr, "%s\n", out.text);
}

static double parts_of(double done) { return floor(done * PARTS + 1e-9); }

static bool is_due(const progress_display *display, const progress_mark *mark)
{
    const progress_mark *shown = &display->shown;
    if (mark->steps == shown->steps) return false;
    return shown->steps == 0 || parts_of(mark->done) > parts_of(shown->done) ||
           mark->time - shown->time >= (display->terminal ? REDRAW_SECONDS : LOG_SECONDS);
}

void print_opening(const hc_sim_info *info)
{
    line out = {.width = sizeof out.text - 1};
    add(&out, "%s %s%s %s on %s (%s): %s", info->name, shape(info->size, axes_of(info)).text,
        info->sides ? " cells" : "", precision_name(info->precision), backend_names[info->backend],
        info->device, counted(info->ranks, "rank").text);
    if (info->backend == HC_CPU) add(&out, " of %s", counted(info->threads, "thread").text);
    add(&out, ", %s, fuse %d", counted(info->blocks, "block").text, info->fuse);
    if (strcmp(info->transport, "none") != 0) add(&out, ", transport %s", info->transport);
    say(stderr, "%s\n", out.text);
    if (info->placement_count > 1) print_placements(stderr, info);
}

void progress_show(const hc_progress *progress, void *user)
{
    progress_display *display = user;
    const hc_sim *sim = progress->sim;
    const hc_sim_state *state = hc_sim_get_state(sim);
    // Kernels are compiled when first needed, and that time says nothing about the time left.
    const double time = now() - state->compile_seconds - state->mesh_seconds;
    const progress_mark mark = {time, fraction_done(sim), state->step - state->first_step};
    // Nor do the first steps, which touch fresh memory and may share a core until threads have
    // moved apart. So the pace is that of the last half to three quarters of the steps.
    if (mark.steps >= 2 * display->next_from.steps) {
        display->timed_from = mark.steps ? display->next_from : mark;
        display->next_from = mark;
    }

    if (progress->event == HC_RUN_STARTED) {
        const char *kind = getenv("TERM");
        display->terminal = isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
        print_opening(hc_sim_get_info(sim));
        if (progress->notes) say(stderr, "%s", progress->notes);
        if (display->terminal) draw_bar(display, sim, time);
        return;
    }
    if (!is_due(display, &mark)) return;
    (display->terminal ? draw_bar : log_line)(display, sim, time);
    display->shown = mark;
}

void progress_end(const progress_display *display)
{
    if (display->terminal) fputs("\r" ERASE_TO_END, stderr);
}
