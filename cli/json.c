#include "results.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "units.h"
#include "vocabulary.h"

// The bytes in the UTF-8 character at `text`, or 0 if it is malformed.
static int character_length(const unsigned char *text)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (*text < 0x80) return 1;
    if (*text < 0xC0 || *text >= 0xF8) return 0;
    const int length = *text < 0xE0 ? 2 : *text < 0xF0 ? 3 : 4;
    uint32_t code = *text & (0x7FU >> length);
    for (int b = 1; b < length; b++) {
        if ((text[b] & 0xC0) != 0x80) return 0;
        code = code << 6 | (text[b] & 0x3FU);
    }
    const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= least[length] && code <= 0x10FFFF && !surrogate ? length : 0;
}

// A path may hold any bytes, but JSON must be UTF-8.
static void put_string(const char *text)
{
    putchar('"');
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        const int length = character_length(at);
        if (length == 0)
            fputs("\\ufffd", stdout);
        else if (*at < ' ')
            printf("\\u%04x", *at);
        else
            printf("%s%.*s", *at == '"' || *at == '\\' ? "\\" : "", length, (const char *)at);
        at += length ? length : 1;
    }
    putchar('"');
}

// An object being printed, one member to a line.
typedef struct {
    int depth, members;
} object;

static void key(object *in, const char *name)
{
    printf("%s\n%*s", in->members++ ? "," : "", 2 * in->depth, "");
    put_string(name);
    fputs(": ", stdout);
}

static object open_object(object *in, const char *name)
{
    if (in) key(in, name);
    putchar('{');
    return (object){.depth = in ? in->depth + 1 : 1};
}

static void close_object(const object *in)
{
    if (in->members) printf("\n%*s", 2 * (in->depth - 1), "");
    putchar('}');
}

static void literal(object *in, const char *name, const char *value)
{
    key(in, name);
    fputs(value, stdout);
}

static void string(object *in, const char *name, const char *value)
{
    literal(in, name, value ? "" : "null");
    if (value) put_string(value);
}

static void integer(object *in, const char *name, int64_t value)
{
    key(in, name);
    printf("%" PRId64, value);
}

static void integers(object *in, const char *name, const int64_t *values, int count)
{
    literal(in, name, "[");
    for (int v = 0; v < count; v++) printf("%s%" PRId64, v ? ", " : "", values[v]);
    putchar(']');
}

// Never as an integer, which has no -0.
static void put_real(double value)
{
    const phrase number = exactly(value);
    if (isfinite(value))
        printf("%s%s", number.text, strpbrk(number.text, ".e") ? "" : ".0");
    else
        fputs("null", stdout);
}

static void real(object *in, const char *name, double value)
{
    key(in, name);
    put_real(value);
}

static void reals(object *in, const char *name, const double *values, int count)
{
    literal(in, name, "[");
    for (int v = 0; v < count; v++) {
        if (v) fputs(", ", stdout);
        put_real(values[v]);
    }
    putchar(']');
}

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
        printf("%s\n    {\"rank\": %d, \"host\": ", p ? "," : "", place->rank);
        put_string(place->host);
        printf(", \"gpu\": %d, \"bus\": ", place->gpu);
        put_string(place->bus);
        putchar('}');
    }
    fputs(info->placement_count ? "\n  ]" : "]", stdout);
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

void print_json(const hc_sim *sim, const hc_run_result *result)
{
    const hc_sim_info *info = hc_sim_get_info(sim);
    const hc_sim_state *state = hc_sim_get_state(sim);
    object top = open_object(NULL, NULL);
    string(&top, "version", hc_version());
    put_problem(&top, info, state);
    literal(&top, "interrupted", result->interrupted ? "true" : "false");
    integer(&top, "first_step", state->first_step);
    string(&top, "resumed_from", result->resumed_from);
    put_machine(&top, info);
    real(&top, "seconds", state->seconds);
    put_breakdown(&top, &result->breakdown);
    real(&top, "start_seconds", state->start_seconds);
    if (info->sides) real(&top, "mesh_seconds", state->mesh_seconds);
    real(&top, "compile_seconds", state->compile_seconds);
    real(&top, "output_seconds", result->output_seconds);
    real(&top, "cell_updates_per_second", result->cell_updates_per_second);
    real(&top, "bytes_per_second", result->bytes_per_second);
    put_monitors(&top, info, state);

    // As text, because many readers keep only 53 bits of a number.
    object checksums = open_object(&top, "checksums");
    for (int f = 0; f < info->field_count; f++) {
        key(&checksums, info->arrays[f].name);
        printf("\"%016" PRIx64 "\"", result->checksums[f]);
    }
    close_object(&checksums);

    object files = open_object(&top, "files");
    string(&files, "folder", result->folder);
    string(&files, "snapshot", result->snapshot);
    string(&files, "series", result->series);
    string(&files, "monitors", result->monitors);
    string(&files, "probes", result->probes);
    string(&files, "picture", result->picture);
    close_object(&files);

    close_object(&top);
    putchar('\n');
}
