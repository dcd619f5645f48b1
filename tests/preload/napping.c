// A rank that waits gives up its core. The tests start more ranks than there are cores, where
// polling would starve the very rank or compiler that is waited for.
#include <dlfcn.h>
#include <sched.h>
#include <time.h>

#include "base/clock.h"

/// A gap between two polls that is longer than this shows that the rank has had work to do.
static const double BUSY_SECONDS = 20e-6;
enum { SHORTEST_NAP_NS = 10000, LONGEST_NAP_NS = 1000000 };

/// Open MPI calls this when it finds nothing to do, and so do we.
int sched_yield(void)
{
    static _Thread_local double woke;
    static _Thread_local long nap;
    if (hc_clock() - woke > BUSY_SECONDS) nap = SHORTEST_NAP_NS;
    if (nap < LONGEST_NAP_NS) nap += nap / 8;
    nanosleep(&(struct timespec){.tv_nsec = nap}, NULL);
    woke = hc_clock();
    return 0;
}

/// MPICH never yields, but polls UCX, which returns a count of what it did.
unsigned ucp_worker_progress(void *worker)
{
    enum { POLLS_BEFORE_NAP = 16 };
    static unsigned (*progress)(void *);
    static _Thread_local unsigned idle_polls;
    if (!progress) *(void **)&progress = dlsym(RTLD_NEXT, "ucp_worker_progress");
    const unsigned events = progress(worker);
    if (!events && ++idle_polls % POLLS_BEFORE_NAP == 0) sched_yield();
    return events;
}
