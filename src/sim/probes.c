// Handing the probes' records to whoever listens.
#include "sim/private.h"

void hc_sim_listen(hc_sim *sim, hc_probe_listener *listener, void *user)
{
    sim->listener = listener;
    sim->listeners_data = user;
}
