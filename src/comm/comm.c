// Starting MPI, communicators and collectives. On one rank a collective makes no MPI call.
#include "comm/private.h"

#include <assert.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include "base/box.h"

static bool started_here;

static bool mpi_has_started(void)
{
    int flag;
    MPI_Initialized(&flag);
    return flag;
}

bool hc_mpi_has_ended(void)
{
    int flag;
    MPI_Finalized(&flag);
    return flag;
}

// Under a foreign launcher every process believes that it is alone, and does the whole job.
hc_status hc_comm_check_launcher(hc_error *err)
{
    static const struct {
        const char *size_variable, *name;
    } launchers[] = {{"OMPI_COMM_WORLD_SIZE", "Open MPI's"}, {"PMI_SIZE", "an MPICH-style"}};

    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size > 1) return HC_OK;
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
        const char *value = getenv(launchers[i].size_variable);
        const long launched = value ? strtol(value, NULL, 10) : 1;
        if (launched > 1)
            return hc_fail(err, HC_INVALID,
                           "%s launcher started %ld ranks, but they cannot reach one another "
                           "because this program uses %s; start it with that MPI's own mpirun, or "
                           "rebuild it with -DMPI_C_COMPILER= naming the launcher's mpicc",
                           launchers[i].name, launched, hc_comm_library());
    }
    return HC_OK;
}

hc_status hc_comm_startup(hc_error *err)
{
    if (hc_mpi_has_ended())
        return hc_fail(err, HC_INVALID, "MPI has been finalised, and cannot be started again");
    if (mpi_has_started()) return hc_comm_check_launcher(err);

    int provided; // any of the program's threads may call us, one at a time
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
    started_here = true;
    const hc_status status = hc_comm_check_launcher(err);
    if (status) hc_comm_shutdown();
    return status;
}

void hc_comm_shutdown(void)
{
    if (started_here && !hc_mpi_has_ended()) MPI_Finalize();
    started_here = false;
}

static char library[MPI_MAX_LIBRARY_VERSION_STRING];

// MPI gives a paragraph of build details, which opens with the name and version.
static void name_library(void)
{
    int length;
    MPI_Get_library_version(library, &length);
    library[strcspn(library, ",\n")] = '\0';
    for (char *tab = library; (tab = strchr(tab, '\t'));) *tab = ' ';
}

const char *hc_comm_library(void)
{
    static once_flag once = ONCE_FLAG_INIT;
    call_once(&once, name_library);
    return library;
}

// MPICH gives a stack of calls, whose last line has the cause.
hc_mpi_text hc_mpi_reason(int code)
{
    hc_mpi_text reason;
    int length;
    MPI_Error_string(code, reason.text, &length);
    const char *last_break = strrchr(reason.text, '\n');
    if (last_break) memmove(reason.text, last_break + 1, strlen(last_break));
    return reason;
}

bool hc_comm_takes_gpu_memory(void)
{
    int yes = 0;
#if defined(OMPI_HAVE_MPI_EXT_CUDA)
    yes = MPIX_Query_cuda_support();
#elif defined(MPIX_GPU_SUPPORT_CUDA)
    MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &yes);
#endif
    return yes;
}

bool hc_comm_is_alone(void)
{
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return size == 1;
}

static hc_comm describe(MPI_Comm mpi, hc_comm *node)
{
    hc_comm comm = {.mpi = mpi, .node = node};
    MPI_Comm_rank(mpi, &comm.rank);
    MPI_Comm_size(mpi, &comm.size);
    return comm;
}

static int split_by_node(MPI_Comm parent, MPI_Comm *node)
{
    return MPI_Comm_split_type(parent, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, node);
}

// MPI has only so many communicators, about 2000 in MPICH, and running out must not end the job.
static hc_status derive(int (*make)(MPI_Comm, MPI_Comm *), MPI_Comm parent, MPI_Comm *child,
                        hc_error *err)
{
    MPI_Errhandler handler;
    MPI_Comm_get_errhandler(parent, &handler);
    MPI_Comm_set_errhandler(parent, MPI_ERRORS_RETURN);
    const int code = make(parent, child);
    MPI_Comm_set_errhandler(parent, handler);
    MPI_Errhandler_free(&handler);
    if (code != MPI_SUCCESS) {
        *child = MPI_COMM_NULL;
        return hc_fail(err, HC_FAILED,
                       "MPI cannot make another communicator (%s); destroy the simulations and "
                       "contexts that are no longer needed",
                       hc_mpi_reason(code).text);
    }
    MPI_Comm_set_errhandler(*child, MPI_ERRORS_ARE_FATAL);
    return HC_OK;
}

hc_status hc_mpi_duplicate(MPI_Comm parent, MPI_Comm *copy, hc_error *err)
{
    return derive(MPI_Comm_dup, parent, copy, err);
}

hc_status hc_comm_create(const void *communicator, hc_comm **comm, hc_error *err)
{
    *comm = NULL;
    if (!mpi_has_started() || hc_mpi_has_ended())
        return hc_fail(err, HC_INVALID,
                       "MPI is not running; call hc_init() or MPI_Init() first, and finalise last");
    MPI_Comm parent = communicator ? *(const MPI_Comm *)communicator : MPI_COMM_WORLD;
    if (parent == MPI_COMM_NULL)
        return hc_fail(err, HC_INVALID, "the communicator is MPI_COMM_NULL");
    int has_two_groups;
    MPI_Comm_test_inter(parent, &has_two_groups);
    if (has_two_groups)
        return hc_fail(err, HC_INVALID,
                       "the communicator is an intercommunicator; give one of its groups, or join "
                       "them with MPI_Intercomm_merge()");

    MPI_Comm all, node;
    HC_TRY(hc_mpi_duplicate(parent, &all, err));
    hc_comm *pair = malloc(2 * sizeof *pair); // the communicator, then its node
    hc_comm early = describe(all, NULL);
    hc_status status = hc_comm_agree(&early, pair ? HC_OK : hc_fail_memory(err), err);
    if (!status) status = derive(split_by_node, all, &node, err);
    if (status || !pair) {
        MPI_Comm_free(&all);
        free(pair);
        return status;
    }
    pair[0] = describe(all, &pair[1]);
    pair[1] = describe(node, &pair[1]);
    *comm = pair;
    return HC_OK;
}

#ifdef OPEN_MPI
static int free_tainted(MPI_Comm self, int key, void *handle, void *unused)
{
    (void)self, (void)key, (void)unused;
    MPI_Comm tainted = MPI_Comm_f2c((MPI_Fint)(intptr_t)handle);
    return MPI_Comm_free(&tainted);
}

// MPI_Finalize() begins by deleting the attributes of MPI_COMM_SELF.
static void free_when_mpi_ends(MPI_Comm mpi)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_tainted, &key, NULL);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it needs no memory, which may have run out
    MPI_Comm_set_attr(MPI_COMM_SELF, key, (void *)(intptr_t)MPI_Comm_c2f(mpi));
    MPI_Comm_free_keyval(&key);
}
#else
// MPICH 5 ends the job if a communicator is freed with messages in it, whatever its handler.
static void free_when_mpi_ends(MPI_Comm mpi) { (void)mpi; }
#endif

void hc_comm_destroy(hc_comm *comm)
{
    if (comm && !hc_mpi_has_ended()) {
        MPI_Comm_free(&comm->node->mpi);
        if (comm->is_tainted)
            free_when_mpi_ends(comm->mpi);
        else
            MPI_Comm_free(&comm->mpi);
    }
    free(comm);
}

const void *hc_comm_handle(const hc_comm *comm) { return &comm->mpi; }
int hc_comm_rank(const hc_comm *comm) { return comm->rank; }
int hc_comm_size(const hc_comm *comm) { return comm->size; }
hc_comm *hc_comm_node(hc_comm *comm) { return comm->node; }

int hc_comm_next_tag(hc_comm *comm)
{
    int *largest, found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &largest, &found);
    comm->last_tag = comm->last_tag % *largest + 1;
    return comm->last_tag;
}

hc_status hc_comm_agree(hc_comm *comm, hc_status status, hc_error *err)
{
    if (hc_mpi_has_ended()) return hc_fail(err, HC_INVALID, HC_MPI_HAS_ENDED);
    int64_t first_failed = status ? comm->rank : comm->size;
    hc_comm_reduce_i64(comm, HC_COMM_MIN, &first_failed, 1);
    if (first_failed == comm->size) return HC_OK;
    err->status = status;
    hc_comm_broadcast(comm, (int)first_failed, err, sizeof *err);
    return err->status;
}

static void reduce(hc_comm *comm, hc_comm_op op, MPI_Datatype type, void *values, size_t count)
{
    enum { VALUE_BYTES = 8, PIECE = HC_COMM_PIECE_BYTES / VALUE_BYTES };
    if (comm->size == 1) return;
    const MPI_Op ops[] = {
        [HC_COMM_SUM] = MPI_SUM, [HC_COMM_MIN] = MPI_MIN, [HC_COMM_MAX] = MPI_MAX};
    for (size_t done = 0; done < count; done += PIECE)
        MPI_Allreduce(MPI_IN_PLACE, (char *)values + done * VALUE_BYTES,
                      (int)hc_lesser((int64_t)(count - done), PIECE), type, ops[op], comm->mpi);
}

void hc_comm_reduce_i64(hc_comm *comm, hc_comm_op op, int64_t *values, size_t count)
{
    // Unsigned addition gives the same bits, and is defined when it wraps, as checksums do.
    reduce(comm, op, op == HC_COMM_SUM ? MPI_UINT64_T : MPI_INT64_T, values, count);
}

void hc_comm_reduce_f64(hc_comm *comm, hc_comm_op op, double *values, size_t count)
{
    reduce(comm, op, MPI_DOUBLE, values, count);
}

void hc_comm_broadcast(hc_comm *comm, int root, void *data, size_t bytes)
{
    if (comm->size == 1) return;
    for (size_t done = 0; done < bytes; done += HC_COMM_PIECE_BYTES)
        MPI_Bcast((char *)data + done, (int)hc_lesser((int64_t)(bytes - done), HC_COMM_PIECE_BYTES),
                  MPI_BYTE, root, comm->mpi);
}

void hc_comm_pass(hc_comm *comm, int from, int to, void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes && from != to; done += HC_COMM_PIECE_BYTES) {
        const int piece = (int)hc_lesser((int64_t)(bytes - done), HC_COMM_PIECE_BYTES);
        if (comm->rank == from) MPI_Send((char *)data + done, piece, MPI_BYTE, to, 0, comm->mpi);
        if (comm->rank == to)
            MPI_Recv((char *)data + done, piece, MPI_BYTE, from, 0, comm->mpi, MPI_STATUS_IGNORE);
    }
}

bool hc_comm_all(hc_comm *comm, bool holds)
{
    return !hc_mpi_has_ended() && !hc_comm_any(comm, !holds);
}

bool hc_comm_all_equal(hc_comm *comm, uint64_t value)
{
    int64_t both[] = {(int64_t)value, (int64_t)~value};
    hc_comm_reduce_i64(comm, HC_COMM_MAX, both, 2);
    return both[0] == ~both[1];
}

void hc_comm_gather_all(hc_comm *comm, const void *mine, void *all, size_t bytes)
{
    assert(bytes <= INT_MAX);
    memmove((char *)all + (size_t)comm->rank * bytes, mine, bytes);
    if (comm->size == 1) return;
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all, (int)bytes, MPI_BYTE, comm->mpi);
}
