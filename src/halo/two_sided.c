#include "halo/two_sided.h"

enum { TESTS_PER_LOOK = 64 };

hc_status hc_mailboxes_init(hc_mailboxes *boxes, hc_channel *channel, hc_error *err)
{
    const hc_traffic *traffic = channel->traffic;
    HC_TRY(hc_device_alloc(channel->network->device, 0, traffic->sends.bytes, &boxes->outbox, err));
    HC_TRY(
        hc_device_alloc(channel->network->device, 0, traffic->receives.bytes, &boxes->inbox, err));
    hc_place_messages(traffic->sends, boxes->outbox, traffic->outbox);
    hc_place_messages(traffic->receives, boxes->inbox, traffic->inbox);
    return HC_OK;
}

void hc_mailboxes_free(hc_mailboxes *boxes, hc_device *device)
{
    hc_device_free(device, boxes->outbox);
    hc_device_free(device, boxes->inbox);
}

void hc_wait_for_courier(hc_courier *courier, hc_device *device)
{
    for (unsigned tests = 1; !hc_courier_is_done(courier); tests++)
        if (tests % TESTS_PER_LOOK == 0 && !hc_device_look_out(device)) hc_courier_abandon(courier);
}
