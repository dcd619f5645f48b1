#include "halo/tiles.h"

enum { GPU_TILE_WORDS = HC_COPY_THREADS * HC_COPY_WORDS_PER_THREAD };

static void drop_first_axis(hc_box_copy *box)
{
    for (int axis = 0; axis < HC_AXES; axis++) {
        const bool last = axis == HC_AXES - 1;
        box->extent[axis] = last ? 1 : box->extent[axis + 1];
        box->from.stride[axis] = last ? 0 : box->from.stride[axis + 1];
        box->to.stride[axis] = last ? 0 : box->to.stride[axis + 1];
    }
}

// Runs that follow one another on both sides become one. Then the word is known.
static hc_box_copy with_longest_runs(hc_box_copy box)
{
    for (int axis = 0; axis < HC_AXES && !box.from.list && !box.to.list; axis++) {
        const bool joined = box.from.stride[0] == box.run && box.to.stride[0] == box.run;
        if (!joined && box.extent[0] > 1) break;
        box.run *= box.extent[0];
        drop_first_axis(&box);
    }
    long long bits = box.run | HC_WIDEST_WORD;
    for (int axis = 0; axis < HC_AXES; axis++)
        bits |= box.from.stride[axis] | box.to.stride[axis] | box.image_stride[axis];
    box.word = (int)(bits & -bits);
    return box;
}

static void advance(hc_box_place *place, int axis, int64_t by)
{
    if (axis == 0 && place->list)
        place->list += by;
    else
        place->offset += by * place->stride[axis];
}

// Runs stay whole where they fit, then lines of them, then planes. The cuts are even, so that no
// tile is a sliver.
int64_t hc_cut_box(const hc_box_copy *whole, bool for_gpu, hc_box_copy *tiles)
{
    const hc_box_copy box = for_gpu ? with_longest_runs(*whole) : *whole;
    if (!hc_box_copy_bytes(&box)) return 0;
    int64_t room = for_gpu ? GPU_TILE_WORDS * box.word : HC_CPU_TILE_BYTES;
    const int64_t even_run = hc_ceil_div(box.run, hc_ceil_div(box.run, room));
    const int64_t run = hc_lesser(hc_round_up(even_run, HC_WIDEST_WORD), box.run);
    const int64_t pieces = hc_ceil_div(box.run, run);
    int64_t size[HC_AXES], cuts[HC_AXES], count = pieces;
    room /= run;
    for (int axis = 0; axis < HC_AXES; axis++) {
        size[axis] = hc_ceil_div(box.extent[axis], hc_ceil_div(box.extent[axis], room));
        cuts[axis] = hc_ceil_div(box.extent[axis], size[axis]);
        room /= size[axis];
        count *= cuts[axis];
    }
    for (int64_t index = 0; tiles && index < count; index++) {
        hc_box_copy *tile = &tiles[index];
        const int64_t skipped = index % pieces * run;
        *tile = box;
        tile->run = hc_lesser(run, box.run - skipped);
        tile->from.offset += skipped;
        tile->to.offset += skipped;
        for (int64_t axis = 0, rest = index / pieces; axis < HC_AXES; rest /= cuts[axis++]) {
            const int64_t start = rest % cuts[axis] * size[axis];
            tile->extent[axis] = hc_lesser(size[axis], box.extent[axis] - start);
            advance(&tile->from, (int)axis, start);
            advance(&tile->to, (int)axis, start);
        }
        if (!for_gpu) *tile = with_longest_runs(*tile);
    }
    return count;
}
