// Planes that a marching lane keeps in shared memory: those on their way from the arrays, and those
// of long windows. Each lane has cells of its own there, so it needs no barrier.
#include "lane.cu"

// SLOTS planes of several values, used in turn. A slot holds a plane of each, so one address serves
// them all. The head moves only after the unrolled turns, which therefore share addresses too.
template <int SLOTS, int BYTES> struct Carousel {
    char *unused;
    unsigned head = 0;
    int turn = 0;
    METHOD unsigned offset(int age) const
    {
        const int slots = turn - age - floor_div(turn - age, SLOTS) * SLOTS;
        if (UNROLLING % SLOTS == 0) return slots * BYTES;
        const unsigned beyond = head + slots * BYTES;
        return beyond < SLOTS * BYTES ? beyond : beyond - SLOTS * BYTES;
    }
    METHOD void move_head() { head = offset(-1); }
};

// One value's place in those slots.
template <class T, class Slots> struct Shelf {
    static constexpr int PIECES = sizeof(Row<T>) / alignof(Row<T>);
    struct alignas(Row<T>) Piece {
        T cells[LANE_CELLS / PIECES];
    };
    const Slots &slots;
    Piece *mine;

    METHOD explicit Shelf(Slots &all)
        : slots(all), mine(take<Piece[LANE_ROWS * PIECES * 32 * WARPS]>(all.unused) + threadIdx.x)
    {
    }
    METHOD Piece &piece(int age, int r, int n) const
    {
        return ((Piece *)((char *)mine + slots.offset(age)))[(r * PIECES + n) * 32 * WARPS];
    }
    METHOD Row<T> get(int age, int r) const
    {
        Row<T> row;
        UNROLL for (int n = 0; n < PIECES; n++)((Piece *)&row)[n] = piece(age, r, n);
        return row;
    }
    METHOD void put(int age, int r, Row<T> row) const
    {
        UNROLL for (int n = 0; n < PIECES; n++) piece(age, r, n) = ((Piece *)&row)[n];
    }
    // Loads into registers would share one scoreboard, and a wait for the oldest be one for all.
    METHOD void request(int age, int r, const T *from) const
    {
        UNROLL for (int n = 0; n < PIECES; n++)
        {
#if __CUDA_ARCH__ >= 800
            const unsigned to = __cvta_generic_to_shared(&piece(age, r, n));
            if constexpr (sizeof(Row<T>) == 16)
                asm volatile("cp.async.cg.shared.global [%0], [%1], 16;"
                             :
                             : "r"(to), "l"((const Piece *)from + n)
                             : "memory");
            else
                asm volatile("cp.async.ca.shared.global [%0], [%1], %2;"
                             :
                             : "r"(to), "l"((const Piece *)from + n), "n"(sizeof(Piece))
                             : "memory");
#else
            piece(age, r, n) = ((const Piece *)from)[n];
#endif
        }
    }
};

// Ends a batch of requests, and waits for all but the last PENDING batches.
template <int PENDING> METHOD void await_requests()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group; cp.async.wait_group %0;" : : "n"(PENDING) : "memory");
#endif
}

using FeedSlots = Carousel<AHEAD, FEED_BYTES>;
using RingSlots = Carousel<RING_SLOTS, RING_BYTES>;

// A window whose newest plane alone is in registers.
template <class T> struct Ring {
    Shelf<T, RingSlots> shelf;
    Plane<T> plane = {};
    METHOD explicit Ring(RingSlots &slots) : shelf(slots)
    {
        // The first iterations may take what they find for an index.
        UNROLL for (int age = 0; age < RING_SLOTS; age++) FOR_ROWS shelf.put(age, r, {});
    }
    METHOD Plane<T> &newest() { return plane; }
    METHOD Row<T> at(int age, int r) const { return age ? shelf.get(age, r) : plane.rows[r]; }
    METHOD void advance() { FOR_ROWS shelf.put(1, r, plane.rows[r]); }
};
