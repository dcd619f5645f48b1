// Starting MPI with or without a launcher. The Python module does it the same way.
#pragma once

#include <stdlib.h>

// The rank that an MPI launcher gave this process, as text, or NULL if none started it.
static inline const char *launcher_rank(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PMI_ID"};
    for (size_t n = 0; n < sizeof names / sizeof *names; n++) {
        const char *rank = getenv(names[n]);
        if (rank) return rank;
    }
    return NULL;
}

// Open MPI would start a daemon and search for networks even for a lone process, which takes
// 0.4 s and fails where ssh is missing. The user's own choices stand.
static inline void keep_mpi_local(void)
{
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    // All processes without a daemon would share one such folder, and remove it under each other.
    setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
    setenv("OMPI_MCA_pml", "ob1", 0);
}
