// Ghosts are short runs that lie far apart, which the processor's own prefetching cannot follow. So
// the time goes on fetching cache lines, and a second cursor goes ahead to ask for them.
#include "halo/host_copy.h"

#include <math.h>
#include <string.h>

#include "halo/templates/copy.h"

enum { CACHE_LINE = 64, BYTES_AHEAD = 2048 };

/// One side of a run.
typedef struct {
    char *line; // where its runs along the first axis are counted from
    const long long *list;
} side;

typedef struct {
    side from, to;
    long long x, y;
} cursor;

HC_INLINE char *address(side s, const hc_box_place *place, long long x)
{
    return s.line + (s.list ? s.list[x] : x) * place->stride[0];
}

HC_INLINE void step(cursor *at, const hc_box_copy *tile)
{
    if (++at->x < tile->extent[0]) return;
    const long long *from = tile->from.stride, *to = tile->to.stride, rows = at->y;
    const bool ends_plane = ++at->y == tile->extent[1];
    at->from.line += ends_plane ? from[2] - rows * from[1] : from[1];
    at->to.line += ends_plane ? to[2] - rows * to[1] : to[1];
    at->x = 0;
    if (ends_plane) at->y = 0;
}

HC_INLINE void prefetch(const cursor *at, const hc_box_copy *tile, long long bytes)
{
    const char *from = address(at->from, &tile->from, at->x),
               *to = address(at->to, &tile->to, at->x);
    for (long long offset = 0; offset < bytes; offset += CACHE_LINE) {
        __builtin_prefetch(from + offset);
        __builtin_prefetch(to + offset);
    }
    __builtin_prefetch(from + bytes - 1);
    __builtin_prefetch(to + bytes - 1);
}

// Processors disagree about the sign and payload of a NaN.
#define ONE_NAN(sum) (isnan(sum) ? NAN : (sum))
#define WRAPPING(sum) (sum)
#define ADD(type, finish)                           \
    for (size_t c = 0; c < run / sizeof(type); c++) \
    ((type *)to)[c] = finish(((type *)to)[c] + ((const type *)from)[c])

// Any run from `half` to twice that is two moves of a fixed size, which may overlap.
HC_INLINE void do_run(char *to, const char *from, size_t run, size_t half, hc_copy_action action)
{
    if (half) {
        memcpy(to, from, half);
        memcpy(to + run - half, from + run - half, half);
        return;
    }
    switch (action) {
    case HC_COPY: memcpy(to, from, run); break;
    case HC_ADD_F64: ADD(double, ONE_NAN); break;
    case HC_ADD_F32: ADD(float, ONE_NAN); break;
    case HC_ADD_I64: ADD(uint64_t, WRAPPING); break;
    case HC_ADD_I32: ADD(uint32_t, WRAPPING); break;
    }
}

// The tile is passed by value, so that the stores cannot alias it.
HC_INLINE void do_runs(const hc_box_copy tile, cursor at, size_t half)
{
    const long long runs = tile.extent[0] * tile.extent[1] * tile.extent[2];
    const long long lead = 1 + BYTES_AHEAD / (tile.run + CACHE_LINE);
    cursor ahead = at;
    for (long long n = 0; n < lead && n < runs; n++, step(&ahead, &tile))
        prefetch(&ahead, &tile, tile.run < BYTES_AHEAD ? tile.run : BYTES_AHEAD);
    for (long long n = 0; n < runs; n++, step(&at, &tile)) {
        if (n + lead < runs) {
            prefetch(&ahead, &tile, tile.run);
            step(&ahead, &tile);
        }
        do_run(address(at.to, &tile.to, at.x), address(at.from, &tile.from, at.x), (size_t)tile.run,
               half, tile.action);
    }
}

static void do_image(const hc_box_copy *tile, cursor first)
{
    if (tile->action != HC_COPY || tile->run > 64 || tile->run < 4)
        do_runs(*tile, first, 0);
    else if (tile->run > 32)
        do_runs(*tile, first, 32);
    else if (tile->run > 16)
        do_runs(*tile, first, 16);
    else if (tile->run > 8)
        do_runs(*tile, first, 8);
    else
        do_runs(*tile, first, 4);
}

static side side_of(const hc_copy_args *args, const hc_box_place *place, long long shift)
{
    return (side){hc_place_start(args, place) + shift,
                  place->list ? args->lists + place->list : NULL};
}

void hc_host_copy(const void *args, long long group, void *scratch)
{
    (void)scratch;
    const hc_box_copy *tile = &((const hc_copy_args *)args)->tiles[group];
    const long long *period = tile->image_stride;
    for (int k = 0; k < tile->images[2]; k++)
        for (int j = 0; j < tile->images[1]; j++)
            for (int i = 0; i < tile->images[0]; i++) {
                const long long shift = i * period[0] + j * period[1] + k * period[2];
                do_image(tile,
                         (cursor){side_of(args, &tile->from, 0), side_of(args, &tile->to, shift)});
            }
}
