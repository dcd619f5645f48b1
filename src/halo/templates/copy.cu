// All the tiles of an exchange in one launch, a block for each.
//
// Threads take a tile's words in order, whatever its shape, so narrow columns fill warps as well as
// long rows do. A word is as wide as the tile's addresses allow.
#include "copy.h"

// Divides one count of a tile's words by another with a multiplication, which is exact while the
// product of the two stays below 2^31.
struct Divisor {
    unsigned value, reciprocal;
    __device__ Divisor(long long d) : value(d), reciprocal(0x7fffffffu / (unsigned)d + 1) {}
    __device__ unsigned divide(unsigned &n) const // and give the remainder
    {
        const unsigned quotient = __umulhi(2 * n, reciprocal), rest = n - quotient * value;
        n = quotient;
        return rest;
    }
};

template <class Word> struct Side {
    char *start;
    const long long *list, *stride;
    Divisor run, nx, ny;

    __device__ Side(const hc_copy_args &args, const hc_box_copy &tile, const hc_box_place &place)
        : start(hc_place_start(&args, &place)),
          list(place.list ? args.lists + place.list : nullptr), stride(place.stride),
          run(tile.run / sizeof(Word)), nx(tile.extent[0]), ny(tile.extent[1])
    {
        __builtin_assume(__isGlobal(start));
    }
    __device__ Word &operator[](unsigned n) const
    {
        const unsigned word = run.divide(n), x = nx.divide(n), y = ny.divide(n);
        const long long row = (list ? list[x] : x) * stride[0] + y * stride[1] + n * stride[2];
        return ((Word *)(start + row))[word];
    }
};

template <class Word> __device__ unsigned count_words(const hc_box_copy &tile)
{
    return tile.run / sizeof(Word) * tile.extent[0] * tile.extent[1] * tile.extent[2];
}

// Only ghosts deeper than the grid have further images.
template <class Word> __device__ void copy_images(const hc_box_copy &tile, const Side<Word> &to)
{
    const long long *period = tile.image_stride;
#pragma unroll 1
    for (unsigned n = threadIdx.x; n < count_words<Word>(tile); n += HC_COPY_THREADS) {
        const Word value = to[n];
#pragma unroll 1
        for (int k = 0; k < tile.images[2]; k++)
#pragma unroll 1
            for (int j = 0; j < tile.images[1]; j++)
#pragma unroll 1
                for (int i = 0; i < tile.images[0]; i++)
                    *(Word *)((char *)&to[n] + i * period[0] + j * period[1] + k * period[2]) =
                        value;
    }
}

// Words move as integers, which keeps every bit of subnormals and NaNs.
template <class Word> __device__ void copy(const hc_copy_args &args, const hc_box_copy &tile)
{
    const Side<Word> from(args, tile, tile.from), to(args, tile, tile.to);
    const unsigned words = count_words<Word>(tile);
#pragma unroll 1
    for (unsigned first = threadIdx.x; first < words;
         first += HC_COPY_THREADS * HC_COPY_WORDS_PER_THREAD) {
        // Every load starts before the first store, so that their latencies overlap.
        Word values[HC_COPY_WORDS_PER_THREAD];
#pragma unroll
        for (unsigned i = 0, n = first; i < HC_COPY_WORDS_PER_THREAD; i++, n += HC_COPY_THREADS)
            values[i] = from[n < words ? n : first];
#pragma unroll
        for (unsigned i = 0, n = first; i < HC_COPY_WORDS_PER_THREAD; i++, n += HC_COPY_THREADS)
            if (n < words) to[n] = values[i];
    }
    if (tile.images[0] > 1 || tile.images[1] > 1 || tile.images[2] > 1) copy_images(tile, to);
}

// As on the host: subnormals are kept, and there is one NaN.
template <class T> __device__ T plus(T a, T b) { return a + b; }
__device__ double plus(double a, double b) { return a + b == a + b ? a + b : HC_NAN_F64; }
__device__ float plus(float a, float b)
{
    asm("add.rn.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a == a ? a : HC_NAN_F32;
}

template <class T> __device__ void add(const hc_copy_args &args, const hc_box_copy &tile)
{
    const Side<T> from(args, tile, tile.from), to(args, tile, tile.to);
    for (unsigned n = threadIdx.x; n < count_words<T>(tile); n += HC_COPY_THREADS)
        to[n] = plus(to[n], from[n]);
}

extern "C" __global__ void __launch_bounds__(HC_COPY_THREADS) kernel(const hc_copy_args args)
{
    const hc_box_copy tile = args.tiles[blockIdx.x];
    switch (tile.action) {
    case HC_ADD_F64: return add<double>(args, tile);
    case HC_ADD_F32: return add<float>(args, tile);
    case HC_ADD_I64: return add<hc_u64>(args, tile);
    case HC_ADD_I32: return add<hc_u32>(args, tile);
    case HC_COPY: break;
    }
    const hc_u64 bits = tile.word | (hc_u64)hc_place_start(&args, &tile.from) |
                        (hc_u64)hc_place_start(&args, &tile.to);
    if (bits % 16 == 0) return copy<uint4>(args, tile);
    if (bits % 8 == 0) return copy<hc_u64>(args, tile);
    if (bits % 4 == 0) return copy<hc_u32>(args, tile);
    copy<unsigned char>(args, tile);
}
