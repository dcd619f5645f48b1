// Marching on a GPU. A thread block sweeps a strip along z. Each lane holds LANE_ROWS rows of
// LANE_CELLS columns of every window in registers. Its neighbours in x come by shuffle. Those in y
// come through shared memory, at one barrier a plane; a 2D grid has none, and one warp to a block.
// The strip's margins go stale a step at a time, and other strips cover them.
//
// The flat driver is the same with no windows and no margins: taps read the arrays themselves, and
// the L1 cache holds their planes.

// $settings
#include "cell.h"

struct Args {
    hc_frame frame;
    // $arguments
};

#define UNROLL _Pragma("unroll")
#define METHOD __device__ __forceinline__
#define FOR_ROWS UNROLL for (int r = 0; r < LANE_ROWS; r++)
#define FOR_CELLS UNROLL for (int x = 0; x < LANE_CELLS; x++)

constexpr int STRIP = 32 * LANE_CELLS - 2 * MARGIN_X;

METHOD int lane_index() { return WARPS == 1 ? threadIdx.x : threadIdx.x % 32; }
METHOD int warp_index() { return WARPS == 1 ? 0 : threadIdx.x / 32; }
METHOD constexpr int floor_div(int a, int b) { return a >= 0 ? a / b : -((b - 1 - a) / b); }

template <class T> struct alignas(sizeof(T) * LANE_CELLS < 16 ? sizeof(T) * LANE_CELLS : 16) Row {
    T cells[LANE_CELLS];
    METHOD T &operator[](int x) { return cells[x]; }
};

template <class T> struct Plane {
    Row<T> rows[LANE_ROWS];
};

// Indices are constants once loops are unrolled, so moving the planes along mostly costs nothing.
template <class T, int PLANES> struct Window {
    Plane<T> planes[PLANES] = {};
    METHOD void advance()
    {
        UNROLL for (int age = PLANES - 1; age > 0; age--) planes[age] = planes[age - 1];
    }
};

// The rows of a plane that other warps read: each warp's lowest ABOVE, and its highest BELOW.
template <class T, int BELOW, int ABOVE> struct Seam {
    static constexpr int ROWS = BELOW + ABOVE < LANE_ROWS ? BELOW + ABOVE : LANE_ROWS;
    Row<T> rows[WARPS][ROWS][32];

    METHOD static int slot(int r) { return r < ABOVE ? r : r - (LANE_ROWS - ROWS); }
    METHOD void publish(const Plane<T> &plane)
    {
        FOR_ROWS if (r < ABOVE || r >= LANE_ROWS - BELOW)
            rows[warp_index()][slot(r)][lane_index()] = plane.rows[r];
    }
    METHOD Row<T> read(const Plane<T> &plane, int r) const
    {
        const int warps = floor_div(r, LANE_ROWS);
        if (!warps) return plane.rows[r];
        return rows[clamped(warp_index() + warps, 0, WARPS - 1)][slot(r - warps * LANE_ROWS)]
                   [lane_index()];
    }
};

#define SEAM(type, name, age, below, above) Seam<type, below, above> name##_##age
struct Seams {
    // $seams
};

// A lane's row, with LEFT and RIGHT cells of its neighbours'.
template <class T, int LEFT, int RIGHT> struct Tap {
    T cells[LEFT + LANE_CELLS + RIGHT];
    METHOD explicit Tap(Row<T> row)
    {
        UNROLL for (int x = -LEFT; x < LANE_CELLS + RIGHT; x++)
        {
            const int lanes = floor_div(x, LANE_CELLS);
            const T mine = row[x - lanes * LANE_CELLS];
            cells[LEFT + x] = lanes < 0   ? __shfl_up_sync(~0U, mine, -lanes)
                              : lanes > 0 ? __shfl_down_sync(~0U, mine, lanes)
                                          : mine;
        }
    }
    METHOD T operator[](int x) const { return cells[LEFT + x]; }
};

struct Lane {
    hc_tile tile;
    int x, y;    // its first column and row
    bool useful; // not in the margin

    METHOD Lane(hc_tile whole, int strip)
        : tile(whole), x(strip - MARGIN_X + lane_index() * LANE_CELLS),
          y(DIM == 3 ? tile.y0 - MARGIN_Y + warp_index() * LANE_ROWS : 0)
    {
        useful = x >= strip && x < min(strip + STRIP, tile.x1);
        if (x >= tile.x1 + MARGIN_X) x = strip; // idle, but it must read something that exists
    }
    METHOD static bool within(int index, int first, int end)
    {
        return unsigned(index - first) < unsigned(end - first);
    }
    METHOD bool owns(int row, int plane) const
    {
        return useful & (DIM < 3 || within(row, tile.y0, tile.y1)) &
               within(plane, tile.z0, tile.z1);
    }
    METHOD bool owns(int cell, int row, int plane) const
    {
        return owns(row, plane) & (!RAGGED || x + cell < tile.x1);
    }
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

// What the flat driver touches only once is marked as streaming, which leaves the cache to
// stencils.
#define TAP_INPUT(tap, array, y, z) const real *const tap = ARRAY_ROW(array, y, z) + lane.x
#define TAP_ONCE(tap, array, y, z) const real tap[] = {__ldcs(ARRAY_ROW(array, y, z) + lane.x)}
#define STORE(array) \
    if (lane.owns(lane.y + r, plane)) store(ARRAY_ROW(array, row, plane) + lane.x, array##_row)

METHOD void store(real *to, Row<real> values)
{
    if (FLAT)
        __stcs(to, values[0]);
    else
        *(Row<real> *)to = values;
}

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

// The 1 keeps the compiler from spilling for the sake of more warps.
extern "C" __global__ __launch_bounds__(32 * WARPS, 1) void kernel(const Args args)
{
    extern __shared__ Seams seams[]; // two, so that a warp can publish while another still reads
    [[maybe_unused]] int side = 0;
    const hc_tile tile = args.frame.tiles[blockIdx.x];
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
