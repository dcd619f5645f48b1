// What the module needs of MPI's header, whose constants differ from one MPI to the next.
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "../cli/launcher.h"

static pid_t starter;

bool hc_python_mpi_has_launcher(void) { return launcher_rank() != NULL; }

int hc_python_world_size(void)
{
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return size;
}

bool hc_python_mpi_has_started(void)
{
    int flag;
    MPI_Initialized(&flag);
    return flag;
}

bool hc_python_mpi_has_ended(void)
{
    int flag;
    MPI_Finalized(&flag);
    return flag;
}

bool hc_python_mpi_allows_threads(void)
{
    int provided;
    MPI_Query_thread(&provided);
    return provided == MPI_THREAD_MULTIPLE;
}

// A rank that fails does not wait for the others, so that its launcher ends them.
static void end_mpi(int exit_status, void *unused)
{
    (void)unused;
    if (getpid() != starter || hc_python_mpi_has_ended()) return;
    if (exit_status == 0 || hc_python_world_size() == 1) MPI_Finalize();
}

// Unlike hc_init(), this allows for mpi4py, which may be imported later and is called from other
// threads and until the interpreter has gone.
void hc_python_start_mpi(void)
{
    if (!launcher_rank()) keep_mpi_local();
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    starter = getpid();
    on_exit(end_mpi, NULL);
}
