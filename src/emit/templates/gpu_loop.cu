// What the generated loops use under each of a GPU's drivers. A driver says which `row` and `plane`
// a lane's row r is in, and where other warps' rows are to be found.
#include "base/kernel_divide.h"
#include "gpu_totals.cu"

#define column (lane.x + x)

// A block that spans a periodic axis finds its ghosts among its own cells, and needs no exchange.
#define HOME(axis, index, wraps) \
    wrapped(index, args.frame.size[axis], WRAPPED_AXES >> (axis)&1 ? (wraps) : 0)
#define HOME_COLUMN(x) HOME(0, x, CIRCLE ? 0 : WRAPS_X)
#define HOME_ROW(y) (DIM == 3 ? HOME(1, y, WRAPS_Y) : 0)
#define HOME_PLANE(z) (DIM == 3 ? HOME(2, z, WRAPS_Z) : HOME(1, z, WRAPS_Y))

// A kernel may be started while the one before it ends, which saves a microsecond or two.
METHOD void await_turn()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" : : : "memory");
#endif
}

#define WINDOW(type, name, planes) Window<type, planes> name##_window
#define TAP(type, tap, name, age, dy, left, right) \
    const Tap<type, left, right> tap(name##_window.at(age, r))
#define TAP_SEAM(type, tap, name, age, dy, left, right) \
    const Tap<type, left, right> tap(name##_seam##age.read(name##_window.planes[age], r + (dy)))
#define NEW_ROW(type, name) Row<type> &name##_row = name##_window.newest().rows[r]
#define OUTPUT_ROW(array) Row<real> array##_row

// Seams take the two halves of their memory in turn, so a warp can publish while another still
// reads.
#define BEGIN_SEAMS char *unused = shared + (side ^= 1) * SEAM_BYTES
#define SEAM(type, name, age, below, above)                          \
    auto &name##_seam##age = take<Seam<type, below, above>>(unused); \
    name##_seam##age.publish(name##_window.planes[age])

// A rim may be compiled for one axis alone, which is then NEAR. `idle` has a bit for each such
// axis.
#define IS_NEAR(axes) (((axes) & ~NEAR) == 0)
#define IS_NEEDED(idle) (NEAR == 7 || !((idle)&NEAR))

#define STORE(array, idle) \
    if (IS_NEEDED(idle))   \
    store_if(lane.owns(lane.y + r, plane), ARRAY_ROW(array, row, plane) + lane.x, array##_row)

#define SAMPLE(name, set) FOR_CELLS if (lane.owns(x, lane.y + r, plane)) TAKE_SAMPLE(name, set)

// A row is worked out with quick divisions, and again in the rare case that one of them gave up.
#define DIVIDING          \
    bool unusual = false; \
    UNROLL for (int again = 0; again < 2; again++) if (!again || __builtin_expect(unusual, 0))
#define DIVIDE(a, b) divide(a, b, again, unusual)

template <class T> METHOD T divide(T a, T b, bool again, bool &unusual)
{
    return again ? a / b : hc_quick_divide(a, b, unusual);
}
