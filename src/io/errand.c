#include "io/errand.h"

#include <string.h>

static void *run(void *argument)
{
    hc_errand *errand = argument;
    errand->outcome.status = errand->work(errand->data, &errand->outcome);
    errand->is_busy = false;
    return NULL;
}

void hc_errand_start(hc_errand *errand, hc_errand_work *work, void *data)
{
    errand->work = work;
    errand->data = data;
    errand->is_busy = true;
    const int number = pthread_create(&errand->thread, NULL, run, errand);
    errand->is_out = !number;
    if (!number) return;
    errand->is_busy = false;
    hc_error_set(&errand->outcome, HC_FAILED, "cannot start a thread: %s", strerror(number));
}

hc_status hc_errand_await(hc_errand *errand, hc_error *err)
{
    if (errand->is_out) pthread_join(errand->thread, NULL);
    errand->is_out = false;
    if (errand->outcome.status) *err = errand->outcome;
    return errand->outcome.status;
}
