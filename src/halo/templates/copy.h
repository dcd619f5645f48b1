// The tables that drive an exchange's copies. The library and the GPU kernel both compile this
// file, so it includes nothing. Offsets and strides are in elements.
#ifndef HALO_TEMPLATES_COPY_H
#define HALO_TEMPLATES_COPY_H

enum { HC_COPY_THREADS = 256, HC_COPY_CELLS_PER_THREAD = 4 };

/// In place of a block: the message buffer, which holds a box for each array, one after the other.
enum { HC_IN_BUFFER = -1 };

typedef struct {
    long long offset, stride[3];
    int block; ///< among this rank's
} hc_box_place;

/// A box of cells, copied in every array.
typedef struct {
    hc_box_place from, to;
    long long extent[3], cells;
    long long image_stride[3];
    int images[3]; ///< how many times it is written along each axis
} hc_box_copy;

/// A share of the work: some of a box's cells, counted x fastest.
typedef struct {
    long long first;
    int cells, box;
} hc_copy_tile;

/// There is a group of work for each tile of each array.
typedef struct {
    const hc_box_copy *boxes;
    const hc_copy_tile *tiles;
    void *const *origins;
    void *buffer;
    int tile_count, arrays, element_bytes;
} hc_copy_args;

#endif
