// Watches the allocations of our own code, and makes chosen ones fail. The linker sends our calls
// here, but not those of MPI, HDF5 or the C library itself.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

int64_t allocations_made(void);

/// Those that have not been freed.
int64_t allocations_alive(void);

/// Prints where each of those was made.
void print_allocations_alive(void);

/// Asked before each allocation, by one thread at a time. `arena` is NULL for the heap.
typedef bool allocation_doom(const void *caller, const hc_arena *arena);

/// NULL lets all succeed.
void fail_allocations_if(allocation_doom *is_doomed);

/// Makes the heap allocation after the next `count` fail, and no other.
void fail_allocation_after(int64_t count);

/// Whether it has come to that. Later ones succeed either way.
bool has_allocation_failed(void);
