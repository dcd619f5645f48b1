// Marching on a GPU. A thread block sweeps a strip along z. Each lane holds LANE_ROWS rows of
// LANE_CELLS columns of every window in registers. Its neighbours in x come by shuffle. Those in y
// come through shared memory, at one barrier a plane; a 2D grid has none, and one warp to a block.
// The strip's margins go stale a step at a time, and other strips cover them.
//
// The flat driver is the same with no windows and no margins: taps read the arrays themselves, and
// the L1 cache holds their planes.

// $settings
#include "lane.cu"

struct Args {
    hc_frame frame;
    // $arguments
};

#define SEAM(type, name, age, below, above) Seam<type, below, above> name##_##age
struct Seams {
    // $seams
};

#define WINDOW(type, name, planes) Window<type, planes> name##_window
#define ADVANCE(name) name##_window.advance()
#define PUBLISH(name, age) seams[side].name##_##age.publish(name##_window.planes[age])

// Planes of an array are fetched AHEAD iterations before they enter its window.
#define FETCH(array, turn, z, below, above, back, front)                          \
    FOR_ROWS array##_ahead[(turn) % AHEAD].rows[r] =                              \
        *(const Row<real> *)(ARRAY_ROW(array, NEAR_ROW(lane.y + r, below, above), \
                                       NEAR_PLANE(z, back, front)) +              \
                             lane.x)
#define START_INPUT(array, lag, ...)                \
    Plane<real> array##_ahead[AHEAD];               \
    UNROLL for (int turn = 0; turn < AHEAD; turn++) \
        FETCH(array, turn, tile.z0 + FIRST + turn - (lag), __VA_ARGS__)
#define NEXT_INPUT(array, lag, ...)                         \
    array##_window.planes[0] = array##_ahead[turn % AHEAD]; \
    FETCH(array, turn, z + AHEAD - (lag), __VA_ARGS__)

// Every loop runs in every iteration: planes outside its reach are harmless, and branches are not.
#define LOOP(lag, left, right, below, above, back, front) \
    [[maybe_unused]] const int plane = z - (lag);         \
    FOR_ROWS
#define BEGIN_ROW [[maybe_unused]] const int row = FLAT ? NEAR_ROW(lane.y, 0, 0) : lane.y + r
#define column (lane.x + x)

#define TAP(type, tap, name, age, dy, left, right) \
    const Tap<type, left, right> tap(name##_window.planes[age].rows[r])
#define TAP_SEAM(type, tap, name, age, dy, left, right) \
    const Tap<type, left, right> tap(                   \
        seams[side].name##_##age.read(name##_window.planes[age], r + (dy)))
#define NEW_ROW(type, name) Row<type> &name##_row = name##_window.planes[0].rows[r]
#define OUTPUT_ROW(array) Row<real> array##_row

// A row of an array, read in place. What is touched only once is marked as streaming, which leaves
// the cache to stencils.
#define TAP_INPUT(tap, array, y, z, left, right) \
    const auto tap = read_row<left, right>(ARRAY_ROW(array, y, z) + lane.x)
#define TAP_ONCE(tap, array, y, z, left, right) \
    Row<real> tap = read_once(ARRAY_ROW(array, y, z) + lane.x)

// Nothing else brings an array's next plane from memory before the flat driver needs it.
#define PREFETCH(array, front)                                                                     \
    prefetch(ARRAY_ROW(array, NEAR_ROW(lane.y, 0, 0), NEAR_PLANE(z + (front) + AHEAD, 0, front)) + \
             lane.x)

// A loop that never runs ends the basic block. Seeing only short chains before it, the compiler
// keeps their order and starts each read long before its use; otherwise it chases the longest
// chain.
#define GATHERED                                                              \
    _Pragma("unroll 1") for (int never = args.frame.pitch; FLAT && never < 0; \
                             never++) asm volatile("nanosleep.u32 0;" : : : "memory")

#define STORE(array) \
    if (lane.owns(lane.y + r, plane)) store(ARRAY_ROW(array, row, plane) + lane.x, array##_row)

#define SAMPLE(name, set) FOR_CELLS if (lane.owns(x, lane.y + r, plane)) TAKE_SAMPLE(name, set)

// Adds a row to a total. Terms that the lane does not own may be anything, NaN included.
#define FOLD(type, name, combined)                                            \
    {                                                                         \
        type total = name##_total;                                            \
        FOR_CELLS                                                             \
        {                                                                     \
            const type term = name##_row[x];                                  \
            if (!RAGGED || lane.owns(x, lane.y + r, plane)) total = combined; \
        }                                                                     \
        if (lane.owns(lane.y + r, plane)) name##_total = total;               \
    }

#define START_SUM(type, name) hc_sum name##_total = hc_sum_empty()
#define START_GREATEST(type, name) type name##_total = (type)MINUS_INFINITY
#define START_QUICK(type, name) type name##_total = 0
#define START_SQUARES START_QUICK
#define ADD_SUM(type, name) \
    FOR_CELLS hc_sum_add(&name##_total, lane.owns(x, lane.y + r, plane) ? name##_row[x] : 0)
#define ADD_GREATEST(type, name) FOLD(type, name, hc_max_##type(total, term))
#define ADD_QUICK(type, name) FOLD(type, name, total + term)
#define ADD_SQUARES(type, name) FOLD(type, name, hc_fma_##type(term, term, total))

// Whether a place that tests the index along these axes can be within reach.
#define IS_NEAR(axes) (((axes) & ~NEAR) == 0)

template <int NEAR> METHOD void march(const Args &args, const hc_tile tile)
{
    extern __shared__ Seams seams[]; // two, so that a warp can publish while another still reads
    [[maybe_unused]] int side = 0;
    // $totals

    for (int strip = tile.x0; strip < tile.x1; strip += STRIP) {
        const Lane lane(tile, strip);
        // $windows
        _Pragma("unroll 1") for (int base = tile.z0 + FIRST; base < tile.z1 + LAST;
                                 base += UNROLLING)
        {
            UNROLL for (int turn = 0; turn < UNROLLING; turn++, side ^= 1)
            {
                const int z = base + turn;
                // $advance
                // $loops
            }
        }
    }
    // $finish
}

// Left to choose the number of blocks, the compiler would spill for the sake of more.
extern "C" __global__ __launch_bounds__(32 * WARPS, GROUPS) void kernel(const Args args)
{
    const hc_tile tile = args.frame.tiles[blockIdx.x];
    if constexpr (BY_AXIS) {
        if (tile.near <= 1) return march<1>(args, tile);
        if (tile.near == 2) return march<2>(args, tile);
        if constexpr (DIM == 3)
            if (tile.near == 4) return march<4>(args, tile);
    }
    march<7>(args, tile);
}
