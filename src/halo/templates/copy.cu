// All the tiles of an exchange in one launch, a block for each. It is compiled after copy.h.
//
// Threads take a tile's cells in order, whatever its shape, so narrow columns fill warps as well as
// long rows do.

template <typename Element>
__device__ Element *first_cell(const hc_copy_args &args, const hc_box_place &place)
{
    void *origin = place.origin == HC_IN_BUFFER ? args.buffer : args.origins[place.origin];
    __builtin_assume(__isGlobal(origin));
    return (Element *)origin + place.offset;
}

// Divides one count of a tile's cells by another with a multiplication, which is exact while the
// product of the two stays below 2^31.
struct divisor {
    unsigned value, reciprocal;
    __device__ divisor(unsigned d) : value(d), reciprocal(0x7fffffffu / d + 1) {}
    __device__ unsigned quotient(unsigned n) const { return __umulhi(2 * n, reciprocal); }
};

__device__ long long offset_of(unsigned cell, divisor nx, divisor ny, const long long stride[3])
{
    const unsigned row = nx.quotient(cell), z = ny.quotient(row);
    return (cell - row * nx.value) * stride[0] + (row - z * ny.value) * stride[1] + z * stride[2];
}

template <typename Element> __device__ void copy_tile(const hc_copy_args &args)
{
    const hc_box_copy tile = args.tiles[blockIdx.x];
    const Element *from = first_cell<Element>(args, tile.from);
    Element *to = first_cell<Element>(args, tile.to);
    const divisor nx((unsigned)tile.extent[0]), ny((unsigned)tile.extent[1]);
    const unsigned cells = nx.value * ny.value * (unsigned)tile.extent[2];

    // Every load starts before the first store, so that their latencies overlap.
    Element values[HC_COPY_CELLS_PER_THREAD];
#pragma unroll
    for (int n = 0; n < HC_COPY_CELLS_PER_THREAD; n++) {
        const unsigned cell = n * HC_COPY_THREADS + threadIdx.x;
        values[n] = from[offset_of(cell < cells ? cell : 0, nx, ny, tile.from.stride)];
    }
#pragma unroll
    for (int n = 0; n < HC_COPY_CELLS_PER_THREAD; n++) {
        const unsigned cell = n * HC_COPY_THREADS + threadIdx.x;
        if (cell < cells) to[offset_of(cell, nx, ny, tile.to.stride)] = values[n];
    }

    // Only ghosts deeper than the grid have further images.
    const long long images = (long long)tile.images[0] * tile.images[1] * tile.images[2];
    if (images == 1) return;
#pragma unroll 1
    for (unsigned cell = threadIdx.x; cell < cells; cell += HC_COPY_THREADS) {
        Element *first = to + offset_of(cell, nx, ny, tile.to.stride);
        const Element value = *first;
        const long long *period = tile.image_stride;
#pragma unroll 1
        for (int k = 0; k < tile.images[2]; k++)
#pragma unroll 1
            for (int j = 0; j < tile.images[1]; j++)
#pragma unroll 1
                for (int i = 0; i < tile.images[0]; i++)
                    first[i * period[0] + j * period[1] + k * period[2]] = value;
    }
}

// Cells move as integers, which keeps every bit of subnormals and NaNs.
extern "C" __global__ void __launch_bounds__(HC_COPY_THREADS) kernel(const hc_copy_args args)
{
    if (args.element_bytes == 4)
        copy_tile<unsigned int>(args);
    else
        copy_tile<unsigned long long>(args);
}
