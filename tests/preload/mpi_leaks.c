// Keeps MPI's own leaks out of LeakSanitizer's report. Without the sanitizer this changes nothing.
#include <dlfcn.h>
#include <mpi.h>
#include <stdbool.h>

__attribute__((weak)) void __lsan_disable(void);
__attribute__((weak)) void __lsan_enable(void);

static _Thread_local bool is_overlooking;

static void overlook_leaks(bool from_now)
{
    if (!__lsan_disable) return;
    is_overlooking = from_now;
    (from_now ? __lsan_disable : __lsan_enable)();
}

// It loses memory in these calls, in more functions than leaks.supp could name.
#define OVERLOOK(name, parameters, arguments)      \
    int name parameters                            \
    {                                              \
        __typeof__(name) *real;                    \
        *(void **)&real = dlsym(RTLD_NEXT, #name); \
        overlook_leaks(true);                      \
        const int result = real arguments;         \
        overlook_leaks(false);                     \
        return result;                             \
    }
OVERLOOK(MPI_Init, (int *argc, char ***argv), (argc, argv))
OVERLOOK(MPI_Init_thread, (int *argc, char ***argv, int wanted, int *given),
         (argc, argv, wanted, given))
OVERLOOK(MPI_Finalize, (void), ())
OVERLOOK(MPI_Intercomm_create,
         (MPI_Comm ours, int leader, MPI_Comm bridge, int other, int tag, MPI_Comm *made),
         (ours, leader, bridge, other, tag, made))

// Its plug-ins must stay, so that leaks.supp can name their functions.
int dlclose(void *handle)
{
    __typeof__(dlclose) *real;
    *(void **)&real = dlsym(RTLD_NEXT, "dlclose");
    return is_overlooking ? 0 : real(handle);
}
