// Marching on a GPU. A warp sweeps a strip along y. Each lane holds LANE_CELLS columns of every
// window in registers and gets its neighbours' by shuffle, so there is no shared memory and no
// barrier. The outer MARGIN columns go stale a step at a time, and other strips cover them.
//
// The flat driver is the same with no windows and no margin: taps read the arrays themselves.

// $settings
#include "cell.h"

struct Args {
    hc_frame frame;
    // $arguments
};

#define UNROLL _Pragma("unroll")
#define METHOD __device__ __forceinline__

constexpr int STRIP = 32 * LANE_CELLS - 2 * MARGIN;

template <class T> struct alignas(sizeof(T) * LANE_CELLS < 16 ? sizeof(T) * LANE_CELLS : 16) Row {
    T cells[LANE_CELLS];
    METHOD T &operator[](int x) { return cells[x]; }
};

// Indices are constants once loops are unrolled, so moving the rows along mostly costs nothing.
template <class T, int ROWS> struct Window {
    Row<T> rows[ROWS] = {};
    METHOD Row<T> &next()
    {
        UNROLL for (int age = ROWS - 1; age > 0; age--) rows[age] = rows[age - 1];
        return rows[0];
    }
};

// A lane's row, with LEFT and RIGHT cells of its neighbours'.
template <class T, int LEFT, int RIGHT> struct Tap {
    T cells[LEFT + LANE_CELLS + RIGHT];
    METHOD explicit Tap(Row<T> row)
    {
        UNROLL for (int x = -LEFT; x < LANE_CELLS + RIGHT; x++)
        {
            const int lanes = x >= 0 ? x / LANE_CELLS : -((LANE_CELLS - 1 - x) / LANE_CELLS);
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
    int x;       // its first column
    bool useful; // not in the margin

    METHOD Lane(hc_tile whole, int strip)
        : tile(whole), x(strip - MARGIN + threadIdx.x * LANE_CELLS)
    {
        useful = x >= strip && x < min(strip + STRIP, tile.x1);
        if (x >= tile.x1 + MARGIN) x = strip; // idle, but it must read something that exists
    }
    METHOD bool owns(int j) const
    {
        return useful & (unsigned(j - tile.y0) < unsigned(tile.y1 - tile.y0));
    }
    METHOD bool owns(int cell, int j) const { return owns(j) & (!RAGGED || x + cell < tile.x1); }
};

#define WINDOW(type, name, rows) Window<type, rows> name##_window

// Rows of an array are fetched AHEAD iterations before they enter its window.
#define FETCH(array, row, below, above) \
    *(const Row<real> *)(INPUT_ROW(array, row, below, above) + lane.x)
#define START_INPUT(array, lag, below, above)                 \
    Row<real> array##_ahead[AHEAD];                           \
    UNROLL for (int k = 0; k < AHEAD; k++) array##_ahead[k] = \
        FETCH(array, tile.y0 + FIRST + k - (lag), below, above)
#define NEXT_INPUT(array, lag, below, above)  \
    array##_window.next() = array##_ahead[k]; \
    array##_ahead[k] = FETCH(array, y + AHEAD - (lag), below, above)

// Every loop runs in every iteration: rows outside its extent are harmless, and branches are not.
#define LOOP(lag, left, right, below, above) [[maybe_unused]] const int j = y - (lag);
#define TAP(type, tap, name, age, left, right) \
    const Tap<type, left, right> tap(name##_window.rows[age])
#define TAP_INPUT(tap, array, dy, below, above) \
    const real *const tap = ARRAY_ROW(array, j + (dy)) + lane.x
#define NEW_ROW(type, name) Row<type> &name##_row = name##_window.next()
#define OUTPUT_ROW(array) Row<real> array##_row
#define STORE(array) \
    if (lane.owns(j)) *(Row<real> *)(ARRAY_ROW(array, j) + lane.x) = array##_row

#define FOR_CELLS UNROLL for (int x = 0; x < LANE_CELLS; x++)
#define i (lane.x + x)

// Adds a row to a total. Terms that the lane does not own may be anything, NaN included.
#define FOLD(type, name, combined)                            \
    {                                                         \
        type total = name##_total;                            \
        FOR_CELLS                                             \
        {                                                     \
            const type term = name##_row[x];                  \
            if (!RAGGED || lane.owns(x, j)) total = combined; \
        }                                                     \
        if (lane.owns(j)) name##_total = total;               \
    }

#define START_SUM(type, name) hc_sum name##_total = hc_sum_empty()
#define START_GREATEST(type, name) type name##_total = (type)MINUS_INFINITY
#define START_QUICK(type, name) type name##_total = 0
#define START_SQUARES START_QUICK
#define ADD_SUM(type, name) FOR_CELLS hc_sum_add(&name##_total, lane.owns(x, j) ? name##_row[x] : 0)
#define ADD_GREATEST(type, name) FOLD(type, name, hc_max_##type(total, term))
#define ADD_QUICK(type, name) FOLD(type, name, total + term)
#define ADD_SQUARES(type, name) FOLD(type, name, hc_fma_##type(term, term, total))

// The 1 keeps the compiler from spilling for the sake of more warps.
extern "C" __global__ __launch_bounds__(32, 1) void kernel(const Args args)
{
    const hc_tile tile = args.frame.tiles[blockIdx.x];
    // $totals

    for (int strip = tile.x0; strip < tile.x1; strip += STRIP) {
        const Lane lane(tile, strip);
        // $windows
        _Pragma("unroll 1") for (int base = tile.y0 + FIRST; base < tile.y1 + LAST; base += AHEAD)
        {
            UNROLL for (int k = 0; k < AHEAD; k++)
            {
                const int y = base + k;
                // $loops
            }
        }
    }
    // $finish
}
