#include "interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_bool has_come; // any thread may take the signal

static void note(int number)
{
    (void)number;
    has_come = true;
}

void catch_interrupts(void)
{
    // Batch systems and launchers repeat their signals, but a second Ctrl-C is meant.
    struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESTART};
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGUSR1, &action, NULL);
    action.sa_flags |= SA_RESETHAND;
    sigaction(SIGINT, &action, NULL);
}

bool is_interrupted(void *user)
{
    (void)user;
    return has_come;
}
