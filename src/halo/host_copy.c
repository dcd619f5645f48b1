#include "halo/host_copy.h"

#include <math.h>
#include <string.h>

#include "halo/templates/copy.h"

enum { SHORT_RUN = 64, RUNS_AHEAD = 12 };

typedef struct {
    const char *from;
    char *to;
    long long count, from_stride, to_stride;
    const long long *from_list, *to_list;
} line_of_runs;

static inline const char *source(const line_of_runs *line, long long x)
{
    return line->from + (line->from_list ? line->from_list[x] : x) * line->from_stride;
}

static inline char *target(const line_of_runs *line, long long x)
{
    return line->to + (line->to_list ? line->to_list[x] : x) * line->to_stride;
}

// Any run from `half` to twice that is two moves of a fixed size, which may overlap. Each has cache
// lines of its own, so the time goes on fetching them.
HC_INLINE void copy_short_runs(const line_of_runs line, size_t run, size_t half)
{
    for (long long x = 0; x < line.count; x++) {
        if (x + RUNS_AHEAD < line.count) {
            __builtin_prefetch(source(&line, x + RUNS_AHEAD));
            __builtin_prefetch(target(&line, x + RUNS_AHEAD), 1);
        }
        const char *from = source(&line, x);
        char *to = target(&line, x);
        memcpy(to, from, half);
        memcpy(to + run - half, from + run - half, half);
    }
}

static void copy_runs(const line_of_runs *line, size_t run)
{
    if (run > SHORT_RUN || run < 4)
        for (long long x = 0; x < line->count; x++) memcpy(target(line, x), source(line, x), run);
    else if (run > 32)
        copy_short_runs(*line, run, 32);
    else if (run > 16)
        copy_short_runs(*line, run, 16);
    else if (run > 8)
        copy_short_runs(*line, run, 8);
    else
        copy_short_runs(*line, run, 4);
}

// Processors disagree about the sign and payload of a NaN.
#define ONE_NAN(sum) (isnan(sum) ? NAN : (sum))
#define WRAPPING(sum) (sum)
#define DEFINE_ADD(name, type, finish)                                                         \
    static void name(const line_of_runs *line, size_t run)                                     \
    {                                                                                          \
        typedef type number;                                                                   \
        for (long long x = 0; x < line->count; x++) {                                          \
            const number *from = (const number *)source(line, x);                              \
            number *to = (number *)target(line, x);                                            \
            for (size_t c = 0; c < run / sizeof(number); c++) to[c] = finish(to[c] + from[c]); \
        }                                                                                      \
    }
DEFINE_ADD(add_f64, double, ONE_NAN)
DEFINE_ADD(add_f32, float, ONE_NAN)
DEFINE_ADD(add_i64, uint64_t, WRAPPING)
DEFINE_ADD(add_i32, uint32_t, WRAPPING)

static void do_image(const hc_copy_args *args, const hc_box_copy *tile, long long shift)
{
    static void (*const actions[])(const line_of_runs *, size_t) = {[HC_COPY] = copy_runs,
                                                                    [HC_ADD_F64] = add_f64,
                                                                    [HC_ADD_F32] = add_f32,
                                                                    [HC_ADD_I64] = add_i64,
                                                                    [HC_ADD_I32] = add_i32};
    const hc_box_place *from = &tile->from, *to = &tile->to;
    const char *from_start = hc_place_start(args, from);
    char *to_start = hc_place_start(args, to) + shift;
    line_of_runs line = {.count = tile->extent[0],
                         .from_stride = from->stride[0],
                         .to_stride = to->stride[0],
                         .from_list = from->list ? args->lists + from->list : NULL,
                         .to_list = to->list ? args->lists + to->list : NULL};
    for (long long z = 0; z < tile->extent[2]; z++)
        for (long long y = 0; y < tile->extent[1]; y++) {
            line.from = from_start + y * from->stride[1] + z * from->stride[2];
            line.to = to_start + y * to->stride[1] + z * to->stride[2];
            actions[tile->action](&line, (size_t)tile->run);
        }
}

void hc_host_copy(const void *args, long long group, void *scratch)
{
    (void)scratch;
    const hc_box_copy *tile = &((const hc_copy_args *)args)->tiles[group];
    const long long *period = tile->image_stride;
    for (int k = 0; k < tile->images[2]; k++)
        for (int j = 0; j < tile->images[1]; j++)
            for (int i = 0; i < tile->images[0]; i++)
                do_image(args, tile, i * period[0] + j * period[1] + k * period[2]);
}
