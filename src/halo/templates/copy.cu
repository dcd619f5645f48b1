// All the boxes of an exchange in one launch. It is compiled after copy.h.
//
// Threads take a box's cells in order, whatever its shape, so narrow columns fill warps as well as
// long rows do.

template <typename Element>
__device__ Element *first_cell(const hc_copy_args &args, const hc_box_place &place, long long cells,
                               int array)
{
    if (place.block == HC_IN_BUFFER) return (Element *)args.buffer + place.offset + array * cells;
    return (Element *)args.origins[(long long)place.block * args.arrays + array] + place.offset;
}

template <typename Element>
__device__ void store_images(const hc_box_copy &box, Element *to, Element value)
{
#pragma unroll 1
    for (int k = 0; k < box.images[2]; k++)
#pragma unroll 1
        for (int j = 0; j < box.images[1]; j++)
#pragma unroll 1
            for (int i = 0; i < box.images[0]; i++)
                to[i * box.image_stride[0] + j * box.image_stride[1] + k * box.image_stride[2]] =
                    value;
}

template <typename Element> __device__ void copy_tile(const hc_copy_args &args)
{
    const int array = blockIdx.x / args.tile_count;
    const hc_copy_tile tile = args.tiles[blockIdx.x % args.tile_count];
    const hc_box_copy box = args.boxes[tile.box];
    const Element *from = first_cell<Element>(args, box.from, box.cells, array);
    Element *to = first_cell<Element>(args, box.to, box.cells, array);

    // Every load starts before the first store, so that their latencies overlap.
    Element values[HC_COPY_CELLS_PER_THREAD];
    long long targets[HC_COPY_CELLS_PER_THREAD];
#pragma unroll
    for (int n = 0; n < HC_COPY_CELLS_PER_THREAD; n++) {
        const int index = n * HC_COPY_THREADS + threadIdx.x;
        if (index < tile.cells) {
            const long long cell = tile.first + index, row = cell / box.extent[0];
            const long long z = row / box.extent[1];
            const long long y = row - z * box.extent[1], x = cell - row * box.extent[0];
            values[n] =
                from[x * box.from.stride[0] + y * box.from.stride[1] + z * box.from.stride[2]];
            targets[n] = x * box.to.stride[0] + y * box.to.stride[1] + z * box.to.stride[2];
        }
    }

    const bool once = box.images[0] == 1 && box.images[1] == 1 && box.images[2] == 1;
#pragma unroll
    for (int n = 0; n < HC_COPY_CELLS_PER_THREAD; n++) {
        const int index = n * HC_COPY_THREADS + threadIdx.x;
        if (index >= tile.cells) break;
        if (once)
            to[targets[n]] = values[n];
        else
            store_images(box, to + targets[n], values[n]);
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
