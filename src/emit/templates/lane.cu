// What a GPU lane holds, and how it trades with its neighbours and with memory.
#include "cell.h"

#define UNROLL _Pragma("unroll")
#define METHOD __device__ __forceinline__
#define FOR_ROWS UNROLL for (int r = 0; r < LANE_ROWS; r++)
#define FOR_CELLS UNROLL for (int x = 0; x < LANE_CELLS; x++)

constexpr int STRIP = 32 * LANE_CELLS - 2 * MARGIN_X;
constexpr bool STACKED = DIM == 3 || PATCH; // lanes hold several rows, and warps lie above others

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
    METHOD Plane<T> &newest() { return planes[0]; }
    METHOD Row<T> at(int age, int r) const { return planes[age].rows[r]; }
    METHOD void advance()
    {
        UNROLL for (int age = PLANES - 1; age > 0; age--) planes[age] = planes[age - 1];
    }
};

template <class T> METHOD T &take(char *&unused)
{
    unused += sizeof(T);
    return ((T *)unused)[-1];
}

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

template <class T> METHOD T from_lane(int away, T value)
{
    if constexpr (CIRCLE > 0)
        return __shfl_sync(
            ~0U, value, unsigned(lane_index() + away - floor_div(away, CIRCLE) * CIRCLE) % CIRCLE);
    else
        return away < 0 ? __shfl_up_sync(~0U, value, -away) : __shfl_down_sync(~0U, value, away);
}

// A lane's row, with LEFT and RIGHT cells of its neighbours'.
template <class T, int LEFT, int RIGHT> struct Tap {
    T cells[LEFT + LANE_CELLS + RIGHT];
    METHOD explicit Tap(Row<T> row)
    {
        UNROLL for (int x = -LEFT; x < LANE_CELLS + RIGHT; x++)
        {
            const int lanes = floor_div(x, LANE_CELLS);
            const T mine = row[x - lanes * LANE_CELLS];
            cells[LEFT + x] = lanes ? from_lane(lanes, mine) : mine;
        }
    }
    METHOD T operator[](int x) const { return cells[LEFT + x]; }
};

struct Lane {
    hc_tile tile;
    int x, y;    // its first column and row
    bool useful; // not in the margin

    METHOD Lane(hc_tile whole, int strip)
        : tile(whole), x((ONE_STRIP ? 0 : strip) - MARGIN_X + lane_index() * LANE_CELLS),
          y(STACKED ? tile.y0 - MARGIN_Y + warp_index() * LANE_ROWS : 0)
    {
        useful = x >= strip && x < min(strip + STRIP, tile.x1);
        const bool is_idle = CIRCLE ? lane_index() >= CIRCLE : x >= tile.x1 + MARGIN_X;
        if (is_idle) x = ONE_STRIP ? 0 : strip; // it must read something that exists
    }
    METHOD static bool within(int index, int first, int end)
    {
        return unsigned(index - first) < unsigned(end - first);
    }
    METHOD bool owns(int row, int plane) const
    {
        return useful & (!STACKED || within(row, tile.y0, tile.y1)) &
               within(plane, tile.z0, tile.z1);
    }
    METHOD bool owns(int cell, int row, int plane) const
    {
        return owns(row, plane) & (!RAGGED || x + cell < tile.x1);
    }
};

// The widest value that one instruction moves.
template <class T, int BYTES> struct Widest {
    using Type = T;
};
// clang-format off
template <> struct Widest<float, 8> { using Type = float2; };
template <> struct Widest<float, 16> { using Type = float4; };
template <> struct Widest<double, 16> { using Type = double2; };
// clang-format on
using Piece = Widest<real, alignof(Row<real>)>::Type;

// Spelt out, or the compiler would store cell by cell, and end its basic block with a branch.
#define STORE_IF(kind, values, ...)                \
    if constexpr (FLAT)                            \
        STORE_AS(".cs" kind, values, __VA_ARGS__); \
    else                                           \
        STORE_AS(kind, values, __VA_ARGS__)
#define STORE_AS(kind, values, ...)                                                             \
    asm volatile("{.reg .pred p; setp.ne.u32 p, %0, 0; @p st.global" kind " [%1], " values ";}" \
                 :                                                                              \
                 : "r"((unsigned)is_wanted), "l"(to + x), __VA_ARGS__                           \
                 : "memory")

template <class T> METHOD void store_if(bool is_wanted, T *to, Row<T> row)
{
    constexpr int CELLS = sizeof(Piece) / sizeof(T);
    UNROLL for (int x = 0; x < LANE_CELLS; x += CELLS)
    {
        if constexpr (CELLS == 4) {
            STORE_IF(".v4.f32", "{%2, %3, %4, %5}", "f"(row[x]), "f"(row[x + 1]), "f"(row[x + 2]),
                     "f"(row[x + 3]));
        } else if constexpr (sizeof(T) == 4 && CELLS == 2) {
            STORE_IF(".v2.f32", "{%2, %3}", "f"(row[x]), "f"(row[x + 1]));
        } else if constexpr (sizeof(T) == 4) {
            STORE_IF(".f32", "%2", "f"(row[x]));
        } else if constexpr (CELLS == 2) {
            STORE_IF(".v2.f64", "{%2, %3}", "d"(row[x]), "d"(row[x + 1]));
        } else {
            STORE_IF(".f64", "%2", "d"(row[x]));
        }
    }
}

METHOD Row<real> read_once(const real *from)
{
    Row<real> row;
    *(Piece *)row.cells = __ldcs((const Piece *)from);
    return row;
}

template <int BEFORE, int AFTER> struct Rows {
    Piece pieces[BEFORE + 1 + AFTER];
    METHOD real operator[](int x) const { return ((const real *)pieces)[BEFORE * LANE_CELLS + x]; }
};

// Single cells are read where they are used, which keeps the order of a long loop.
template <int LEFT, int RIGHT, class Way> METHOD auto read_row(const real *from, Way way_to)
{
    if constexpr (LANE_CELLS == 1) {
        return from;
    } else {
        constexpr int BEFORE = -floor_div(-LEFT, LANE_CELLS),
                      AFTER = -floor_div(-RIGHT, LANE_CELLS);
        Rows<BEFORE, AFTER> rows;
        UNROLL for (int n = -BEFORE; n <= AFTER; n++) rows.pieces[BEFORE + n] =
            __ldca((const Piece *)(from + (n ? way_to(n * LANE_CELLS) : 0)));
        return rows;
    }
}

METHOD void prefetch(const real *address)
{
    asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}
