// Between the input's order, on rank 0, and the order of each share, on its card. Shares pass
// through rank 0 one at a time.
#include <stdlib.h>
#include <string.h>

#include "sim/mesh_storage.h"

static int64_t length_of(const hc_mesh_share *share, const hc_mesh_array *array)
{
    return array->of_sides ? share->count.sides : share->count.owned;
}

// Between a share's card and `staged` on rank 0.
static void move(const hc_setup *setup, const hc_mesh_array *array, int share, char *staged,
                 bool to_card)
{
    const int card = share - setup->mesh->first_share, owner = setup->cards > 1 ? 0 : share;
    const size_t bytes =
        (size_t)length_of(&setup->mesh->shares[share], array) * array->element_bytes;
    if (owner && to_card) hc_comm_pass(setup->comm, 0, owner, staged, bytes);
    if (owner == hc_comm_rank(setup->comm)) {
        const hc_queue queue = hc_queue_on(card, HC_QUEUE_MAIN);
        void *memory = array->memory[card];
        hc_device_copy(setup->device, queue,
                       (hc_copy){to_card ? memory : staged, to_card ? staged : memory, bytes, 1});
        hc_device_wait(setup->device, queue);
    }
    if (owner && !to_card) hc_comm_pass(setup->comm, owner, 0, staged, bytes);
}

static void copy_element(char *to, const char *from, size_t bytes)
{
    if (bytes == sizeof(double))
        memcpy(to, from, sizeof(double));
    else
        memcpy(to, from, sizeof(float));
}

static void permute(const hc_setup *setup, const hc_mesh_array *array, const hc_mesh_share *share,
                    const hc_box *window, char *staged, const char *from, char *to)
{
    const int64_t *numbers = array->of_sides ? share->side_numbers : share->cell_numbers;
    const int64_t size = (int64_t)array->element_bytes, length = length_of(share, array);
#pragma omp parallel for num_threads(setup->mesh->threads) if (length > 100000)
    for (int64_t k = 0; k < length; k++) {
        if (numbers[k] < window->lo[0] || numbers[k] >= window->hi[0]) continue;
        const int64_t at = (numbers[k] - window->lo[0]) * size;
        copy_element(from ? staged + k * size : to + at, from ? from + at : staged + k * size,
                     array->element_bytes);
    }
}

hc_status hc_mesh_transfer(const hc_setup *setup, const hc_mesh_array *array, const hc_box *window,
                           const void *from, void *to, hc_error *err)
{
    const hc_sim_mesh *mesh = setup->mesh;
    const bool leads = mesh->first_share == 0;
    const int end = leads ? mesh->share_count : mesh->first_share + 1;
    int64_t longest = 0;
    for (int s = mesh->first_share; s < end; s++)
        longest = hc_greater(longest, length_of(&mesh->shares[s], array));
    hc_device_wait_all(setup->device); // before any rank waits for another with no lookout
    char *staged = malloc((size_t)(longest + 1) * array->element_bytes);
    const hc_status status = hc_comm_agree(setup->comm, staged ? HC_OK : hc_fail_memory(err), err);

    const int64_t all = array->of_sides ? mesh->layout.side_count : mesh->layout.cell_count;
    const bool keeps_some = !from || window->lo[0] > 0 || window->hi[0] < all;
    for (int s = mesh->first_share; s < end && staged && !status; s++) {
        if (keeps_some) move(setup, array, s, staged, false);
        if (leads) permute(setup, array, &mesh->shares[s], window, staged, from, to);
        if (from) move(setup, array, s, staged, true);
    }
    free(staged);
    return status;
}
