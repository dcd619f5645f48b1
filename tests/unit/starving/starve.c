#include "starving/starve.h"

#include <dirent.h>
#include <execinfo.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "starving/allocations.h"
#include "testing.h"

// The first frames of a backtrace may be those of this folder, and of a sanitizer.
enum { OWN_FRAMES = 4, MOST_FRAMES = OWN_FRAMES + 64, SLOTS = 1 << 20, PATIENCE_SECONDS = 40 };

static uint64_t results;
static uint64_t places_tried[SLOTS];
static void *place[MOST_FRAMES]; ///< of this run's failure
static int place_length, calls, ranks, failed_runs;
static bool is_famine;

void note_result(const void *bytes, uint64_t count) { results += XXH3_64bits(bytes, count); }

static bool is_new(uint64_t hash)
{
    uint64_t slot = hash % SLOTS;
    while (places_tried[slot] && places_tried[slot] != hash) slot = (slot + 1) % SLOTS;
    if (places_tried[slot]) return false;
    places_tried[slot] = hash;
    return true;
}

// All that an arena raises under one HC_CATCH looks the same to the other ranks.
static bool is_first_since_catch(const hc_arena *arena)
{
    static uint64_t previous;
    const uint64_t escape = XXH3_64bits(arena->escape, sizeof arena->escape);
    const bool is_first = escape != previous;
    previous = escape;
    return is_first;
}

static uint64_t hash_chain(const void *caller, int length)
{
    if (length == 1) return XXH3_64bits((const void *)&caller, sizeof caller); // unwinding is slow
    const int found = backtrace(place, OWN_FRAMES + length);
    int first = 0;
    while (first < found && place[first] != caller) first++;
    if (length > found - first) length = found - first;
    return XXH3_64bits((const void *)(place + first), length * sizeof *place);
}

static bool is_first_new_place(const void *caller, const hc_arena *arena)
{
    if (place_length) return is_famine;
    if (arena && ranks > 1 && !is_first_since_catch(arena)) return false;
    if (is_new(hash_chain(caller, arena && ranks == 1 ? (calls + 2) / 3 : calls)))
        place_length = backtrace(place, MOST_FRAMES);
    return place_length;
}

// NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): it allocates nothing
static void print_place(void) { backtrace_symbols_fd(place, place_length, STDERR_FILENO); }

static void report_hang(int signal)
{
    (void)signal;
    print_place();
    abort();
}

static int count_open_files(void)
{
    DIR *listing = opendir("/proc/self/fd");
    int count = 0;
    while (listing && readdir(listing)) count++;
    if (listing) closedir(listing);
    return count;
}

typedef struct {
    hc_status status;
    hc_error err;
    uint64_t results;
    int64_t allocations, files;
} outcome;

static outcome attempt(starved_work *work, bool starving)
{
    outcome made = {0};
    results = 0;
    place_length = 0;
    alarm(starving ? PATIENCE_SECONDS : 0);
    fail_allocations_if(starving ? is_first_new_place : NULL);
    made.status = work(&made.err);
    fail_allocations_if(NULL);
    made.results = results;
    made.allocations = allocations_alive();
    made.files = count_open_files();
    return made;
}

static const char *find_fault(const outcome *now, const outcome *usual)
{
    outcome first = *now;
    MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, MPI_COMM_WORLD);
    if (now->status != first.status ||
        (now->status && strcmp(now->err.message, first.err.message) != 0))
        return "the ranks disagree";
    if (!now->status && now->results != usual->results) return "other results";
    if (now->status && (now->status != HC_FAILED || now->err.status != HC_FAILED))
        return "the wrong status";
    if (now->status && !strstr(now->err.message, "memory")) return "the wrong message";
    if (now->allocations > usual->allocations) {
        print_allocations_alive();
        return "a leak";
    }
    return now->files > usual->files ? "a file left open" : NULL;
}

void assert_survives_starving(starved_work *work)
{
    const char *chain = getenv("HC_TEST_CALLS");
    calls = chain ? (int)strtol(chain, NULL, 10) : 3;
    assert_in_range(calls, 1, MOST_FRAMES - OWN_FRAMES);
    is_famine = getenv("HC_TEST_FAMINE");
    signal(SIGALRM, report_hang);
    int rank, faults = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    const int64_t before = allocations_alive();
    outcome usual = attempt(work, false);
    assert_ok(usual.status, usual.err);
    assert_int_equal(usual.allocations, before);
    for (int starved = 0; starved < ranks;) {
        const outcome now = attempt(work, rank == starved);
        const char *fault = find_fault(&now, &usual);
        if (fault) {
            fprintf(stderr, "Starving rank %d gave %s on rank %d: %s\n", starved, fault, rank,
                    now.status ? now.err.message : "no error");
            faults++;
        }
        usual.allocations = now.allocations;
        usual.files = now.files;
        int any[2] = {fault != NULL, place_length};
        MPI_Allreduce(MPI_IN_PLACE, any, 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
        if (any[0]) print_place();
        starved += !any[1];
        failed_runs += now.status != HC_OK;
    }
    alarm(0);
    assert_int_equal(faults, 0);
    assert_true(failed_runs > 0); // of all works so far, as a later one may reach no new place
}
