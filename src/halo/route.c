#include "halo/route.h"

enum { MESSAGE_ALIGNMENT = 256 };

hc_box_copy hc_copy_of_cells(int64_t cell_bytes, const int64_t extent[HC_AXES])
{
    return (hc_box_copy){
        .run = cell_bytes, .extent = {extent[0], extent[1], extent[2]}, .images = {1, 1, 1}};
}

hc_box_place hc_place_in_array(int origin, const hc_layout *layout, const int64_t corner[HC_AXES])
{
    hc_box_place place = {.origin = origin};
    for (int axis = 0; axis < HC_AXES; axis++) {
        place.stride[axis] = layout->stride[axis];
        place.offset += corner[axis] * layout->stride[axis];
    }
    return place;
}

hc_box_place hc_place_densely(int origin, const hc_box_copy *copy)
{
    const long long row = copy->run * copy->extent[0];
    return (hc_box_place){.origin = origin, .stride = {copy->run, row, row * copy->extent[1]}};
}

static size_t aligned(size_t bytes, int64_t alignment)
{
    return (size_t)hc_round_up((int64_t)bytes, alignment);
}

hc_box_place hc_place_in_message(hc_arena *arena, hc_mailbox *box, int peer,
                                 const hc_box_copy *copy)
{
    if (!box->messages.count || box->messages.items[box->messages.count - 1].rank != peer)
        HC_PUSH(arena, box->messages,
                (hc_message){.rank = peer, .offset = aligned(box->bytes, MESSAGE_ALIGNMENT)});
    hc_message *message = &box->messages.items[box->messages.count - 1];
    hc_box_place place = hc_place_densely(~(box->messages.count - 1), copy);
    place.offset = (long long)aligned(message->bytes, HC_WIDEST_WORD);
    message->bytes = (size_t)(place.offset + hc_box_copy_bytes(copy));
    box->bytes = message->offset + message->bytes;
    return place;
}
