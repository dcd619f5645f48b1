// The tables that drive an exchange's copies. The library and the GPU kernel both compile this
// file, so it includes nothing. Offsets and strides are in elements.
#ifndef HALO_TEMPLATES_COPY_H
#define HALO_TEMPLATES_COPY_H

enum { HC_COPY_THREADS = 256, HC_COPY_CELLS_PER_THREAD = 8 };

/// In place of an array: the message buffer.
enum { HC_IN_BUFFER = -1 };

typedef struct {
    long long offset, stride[3];
    int origin; ///< which array of which block, as an index into the origins
} hc_box_place;

/// A box of one array's cells.
typedef struct {
    hc_box_place from, to;
    long long extent[3];
    long long image_stride[3];
    int images[3]; ///< how many times it is written along each axis
} hc_box_copy;

typedef struct {
    const hc_box_copy *tiles; ///< boxes small enough for one group of work each
    void *const *origins;
    void *buffer;
    int element_bytes;
} hc_copy_args;

#endif
