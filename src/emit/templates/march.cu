// Marching on a GPU. A thread block sweeps a strip along z. Each lane holds LANE_ROWS rows of
// LANE_CELLS columns of every window in registers. Its neighbours in x come by shuffle. Those in y
// come through shared memory, at one barrier a plane; a 2D grid has none, and one warp to a block.
// Arrays come in through shared memory too, and the longest windows may be there (shelf.cu).
// The strip's margins go stale a step at a time, and other strips cover them. Where CIRCLE lanes
// span a periodic x axis, the last is the neighbour of the first and there are no such margins.
// A strip from wall to wall has only those that a flux through a wall needs.
//
// The flat driver is the same with no windows and no margins: taps read the arrays themselves, and
// the L1 cache holds their planes.

// $settings
#include "gpu_loop.cu"
#include "shelf.cu"

struct Args {
    hc_frame frame;
    // $arguments
};

#define RING(type, name) Ring<type> name##_window(rings)
#define ADVANCE(name) name##_window.advance()

// Planes of an array are requested AHEAD iterations before they enter its window.
#define NEAR_CELL(array, z, below, above, back, front)              \
    (ARRAY_ROW(array, HOME_ROW(NEAR_ROW(lane.y + r, below, above)), \
               HOME_PLANE(NEAR_PLANE(z, back, front))) +            \
     HOME_COLUMN(lane.x))
#define START_INPUT(array, idle, lag, ...)                             \
    const Shelf<real, FeedSlots> array##_feed(feeds);                  \
    UNROLL for (int turn = 0; turn < AHEAD && IS_NEEDED(idle); turn++) \
        FOR_ROWS array##_feed.request(                                 \
            -turn, r, NEAR_CELL(array, tile.z0 + FIRST + turn - (lag), __VA_ARGS__))
#define NEXT_INPUT(array, idle, lag, ...)                              \
    FOR_ROWS array##_window.newest().rows[r] = array##_feed.get(0, r); \
    FOR_ROWS if (IS_NEEDED(idle))                                      \
        array##_feed.request(0, r, NEAR_CELL(array, z + AHEAD - (lag), __VA_ARGS__))

// Every loop runs in every iteration: planes outside its reach are harmless, and branches are not.
#define LOOP(lag)                                 \
    [[maybe_unused]] const int plane = z - (lag); \
    FOR_ROWS
#define BEGIN_ROW [[maybe_unused]] const int row = FLAT ? NEAR_ROW(lane.y, 0, 0) : lane.y + r

// A row of an array, read in place. What is touched only once is marked as streaming, which leaves
// the cache to stencils.
#define TAP_INPUT(tap, array, y, z, left, right) \
    const auto tap = read_row<left, right>(      \
        ARRAY_ROW(array, y, z) + lane.x, [&](int x) { return HOME_COLUMN(lane.x + x) - lane.x; })
#define TAP_ONCE(tap, array, y, z, left, right) \
    Row<real> tap = read_once(ARRAY_ROW(array, y, z) + lane.x)

// Nothing else brings an array's next plane from memory before the flat driver needs it.
#define PREFETCH(array, front)                                                                     \
    prefetch(ARRAY_ROW(array, NEAR_ROW(lane.y, 0, 0), NEAR_PLANE(z + (front) + AHEAD, 0, front)) + \
             lane.x)

#if __CUDA_ARCH__ >= 700
#define PAUSE "nanosleep.u32 0;"
#else
#define PAUSE ""
#endif

// A loop that never runs ends the basic block. Seeing only short chains before it, the compiler
// keeps their order and starts each read long before its use; otherwise it chases the longest
// chain.
#define GATHERED                                                              \
    _Pragma("unroll 1") for (int never = args.frame.pitch; FLAT && never < 0; \
                             never++) asm volatile(PAUSE : : : "memory")

template <int NEAR> METHOD void march(const Args &args, const hc_tile tile)
{
    extern __shared__ __align__(16) char shared[];
    [[maybe_unused]] int side = 0;
    // $totals

    for (int strip = tile.x0; strip < tile.x1; strip += STRIP) {
        const Lane lane(tile, strip);
        FeedSlots feeds{shared + 2 * SEAM_BYTES};
        RingSlots rings{feeds.unused + AHEAD * FEED_BYTES};
        // $windows
        if (!FLAT) await_requests<0>();
        _Pragma("unroll 1") for (int base = tile.z0 + FIRST; base < tile.z1 + LAST;
                                 base += UNROLLING)
        {
            UNROLL for (int turn = 0; turn < UNROLLING; turn++)
            {
                const int z = base + turn;
                feeds.turn = rings.turn = turn;
                if (!FLAT) await_requests<AHEAD - 1>();
                // $advance
                // $loops
            }
            feeds.move_head();
            rings.move_head();
        }
        if (!FLAT) await_requests<0>();
    }
    // $finish
}

// Left to choose the number of blocks, the compiler would spill for the sake of more.
extern "C" __global__ __launch_bounds__(32 * WARPS, GROUPS) void kernel(const Args args)
{
    const hc_tile tile = args.frame.tiles[blockIdx.x];
    await_turn();
    if constexpr (BY_AXIS) {
        if (tile.near <= 1) return march<1>(args, tile);
        if (tile.near == 2) return march<2>(args, tile);
        if constexpr (DIM == 3)
            if (tile.near == 4) return march<4>(args, tile);
    }
    march<7>(args, tile);
}
