// The tables that drive an exchange's copies. The library and the GPU kernel both compile this
// file. Offsets and strides are in bytes.
#pragma once

#include "base/kernel_math.h"

enum { HC_COPY_THREADS = 256, HC_COPY_WORDS_PER_THREAD = 8, HC_WIDEST_WORD = 16 };

typedef enum { HC_COPY, HC_ADD_F64, HC_ADD_F32, HC_ADD_I64, HC_ADD_I32 } hc_copy_action;

typedef struct {
    long long offset, stride[3];
    long long list; ///< where its positions along the first axis start in the lists; 0 if in order
    int origin;     ///< an index into the origins, or the complement of one into the messages
} hc_box_place;

/// A box of runs of bytes. A run is a row of cells if they lie side by side, and else one cell.
typedef struct {
    hc_box_place from, to;
    long long run, extent[3];
    long long image_stride[3];
    int images[3]; ///< how many times it is written along each axis
    hc_copy_action action;
    int layer; ///< it is done after those of lower layers; boxes of one layer do not overlap
    int word;  ///< the widest power of two that divides the run and the strides
} hc_box_copy;

typedef struct {
    const hc_box_copy *tiles; ///< boxes small enough for one group of work each
    void *const *origins;
    void *const *messages;
    const long long *lists;
} hc_copy_args;

HC_INLINE char *hc_place_start(const hc_copy_args *args, const hc_box_place *place)
{
    void *origin =
        place->origin < 0 ? args->messages[~place->origin] : args->origins[place->origin];
    return (char *)origin + place->offset;
}
