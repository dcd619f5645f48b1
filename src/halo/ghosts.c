// Each rank asks the owners of its ghosts for them by id. If the owners are not given, a directory
// names them first: an id has a home rank, which its owner registers with and others ask.
//
// Homes are ranges of ids, so a mesh that is numbered with some locality meets few of them.
#include "halo/ghosts.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/box.h"
#include "comm/post.h"

enum { WORD = sizeof(int64_t), NOBODY = -1 };

typedef struct {
    int64_t key, value;
} entry;

typedef struct {
    entry *entries; // sorted
    int64_t count;
} table;

/// Ids on their way to other ranks, and the cells that they came from.
typedef struct {
    hc_cells_by_rank cells;
    int64_t *ids;
} parcel;

typedef struct {
    hc_comm *comm;
    const hc_cell_ids *lists;
    hc_arena *arena;
    hc_error *err;
    int64_t home_range;
    const int *owners;
    parcel claims, questions, requests;
    hc_delivery claimed, asked, requested;
    int64_t *answers;
    hc_cells_by_rank wanted;
} linker;

static int compare_entries(const void *first, const void *second)
{
    const entry *a = first, *b = second;
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

// Gives the first of two entries with one key, if there are any.
static const entry *sort(table *t)
{
    qsort(t->entries, (size_t)t->count, sizeof(entry), compare_entries);
    for (int64_t i = 1; i < t->count; i++)
        if (t->entries[i - 1].key == t->entries[i].key) return &t->entries[i - 1];
    return NULL;
}

static int compare_keys(const void *key, const void *item)
{
    const int64_t a = *(const int64_t *)key, b = ((const entry *)item)->key;
    return (a > b) - (a < b);
}

static int64_t look_up(const table *t, int64_t key)
{
    const entry *found = bsearch(&key, t->entries, (size_t)t->count, sizeof(entry), compare_keys);
    return found ? found->value : NOBODY;
}

static table new_table(const linker *l, int64_t count)
{
    return (table){HC_NEW(l->arena, entry, (size_t)count), count};
}

// Addresses the ids of `count` cells from `first` on to `ranks`, or to their homes if that is NULL.
static parcel make_parcel(const linker *l, int64_t first, int64_t count, const int *ranks)
{
    const int64_t *ids = l->lists->ids;
    table by_rank = new_table(l, count);
    for (int64_t i = 0; i < count; i++) {
        const int64_t rank =
            ranks ? ranks[i] : hc_wrap(ids[first + i] / l->home_range, hc_comm_size(l->comm));
        by_rank.entries[i] = (entry){rank, first + i};
    }
    sort(&by_rank);

    parcel made = {.cells.cells = HC_NEW(l->arena, long long, (size_t)count),
                   .ids = HC_NEW(l->arena, int64_t, (size_t)count)};
    HC_LIST(hc_message) runs = {0};
    for (int64_t i = 0; i < count; i++) {
        const entry *next = &by_rank.entries[i];
        if (!i || next->key != next[-1].key)
            HC_PUSH(l->arena, runs, (hc_message){(int)next->key, (size_t)i * WORD});
        runs.items[runs.count - 1].bytes += WORD;
        made.cells.cells[i] = next->value;
        made.ids[i] = ids[next->value];
    }
    made.cells.runs = (hc_message_list){runs.items, runs.count, (size_t)count * WORD};
    return made;
}

static int sender_of(const hc_delivery *delivery, int64_t word, int *message)
{
    const hc_message *messages = delivery->list.messages;
    while ((size_t)word * WORD >= messages[*message].offset + messages[*message].bytes) ++*message;
    return messages[*message].rank;
}

static void address_directory(linker *l)
{
    l->claims = make_parcel(l, 0, l->lists->owned, NULL);
    l->questions = make_parcel(l, l->lists->owned, l->lists->ghosts, NULL);
    l->answers = HC_NEW(l->arena, int64_t, (size_t)l->lists->ghosts);
}

// Puts the owner of each id that has been asked about in its place.
static void answer(linker *l)
{
    table owners = new_table(l, (int64_t)(l->claimed.list.bytes / WORD));
    int message = 0;
    for (int64_t i = 0; i < owners.count; i++)
        owners.entries[i] =
            (entry){((int64_t *)l->claimed.bytes)[i], sender_of(&l->claimed, i, &message)};
    const entry *twice = sort(&owners);
    if (twice)
        hc_raise(l->arena, HC_INVALID,
                 "the id %" PRId64 " is owned twice, by rank %" PRId64 " and by rank %" PRId64,
                 twice->key, twice[0].value, twice[1].value);
    int64_t *asked = l->asked.bytes;
    for (size_t i = 0; i < l->asked.list.bytes / WORD; i++) asked[i] = look_up(&owners, asked[i]);
}

static void take_answers(linker *l)
{
    int *owners = HC_NEW(l->arena, int, (size_t)l->lists->ghosts);
    for (int64_t i = 0; i < l->lists->ghosts; i++) {
        if (l->answers[i] == NOBODY)
            hc_raise(l->arena, HC_INVALID,
                     "rank %d has a ghost of id %" PRId64 ", which no rank owns",
                     hc_comm_rank(l->comm), l->questions.ids[i]);
        owners[l->questions.cells.cells[i] - l->lists->owned] = (int)l->answers[i];
    }
    l->owners = owners;
}

static void address_requests(linker *l)
{
    for (int64_t i = 0; i < l->lists->ghosts; i++)
        if (l->owners[i] < 0 || l->owners[i] >= hc_comm_size(l->comm))
            hc_raise(l->arena, HC_INVALID,
                     "ghost %" PRId64 " of rank %d has the owner %d, but there is no such rank", i,
                     hc_comm_rank(l->comm), l->owners[i]);
    l->requests = make_parcel(l, l->lists->owned, l->lists->ghosts, l->owners);
}

static void find_wanted(linker *l)
{
    const int rank = hc_comm_rank(l->comm);
    table cells = new_table(l, l->lists->owned);
    for (int64_t i = 0; i < cells.count; i++) cells.entries[i] = (entry){l->lists->ids[i], i};
    const entry *twice = sort(&cells);
    if (twice)
        hc_raise(l->arena, HC_INVALID,
                 "cells %" PRId64 " and %" PRId64 " of rank %d have the same id, %" PRId64,
                 twice[0].value, twice[1].value, rank, twice->key);

    const hc_message_list runs = l->requested.list;
    hc_message *messages = HC_NEW(l->arena, hc_message, (size_t)runs.count);
    for (int i = 0; i < runs.count; i++) messages[i] = runs.messages[i];
    l->wanted = (hc_cells_by_rank){{messages, runs.count, runs.bytes},
                                   HC_NEW(l->arena, long long, runs.bytes / WORD)};
    int message = 0;
    for (int64_t i = 0; i < (int64_t)(runs.bytes / WORD); i++) {
        const int64_t id = ((int64_t *)l->requested.bytes)[i];
        if ((l->wanted.cells[i] = look_up(&cells, id)) == NOBODY)
            hc_raise(l->arena, HC_INVALID,
                     "rank %d has a ghost of id %" PRId64 " from rank %d, which does not own it",
                     sender_of(&l->requested, i, &message), id, rank);
    }
}

static hc_status catching(linker *l, void (*work)(linker *))
{
    HC_CATCH(l->arena, l->err);
    work(l);
    return HC_OK;
}

static hc_status on_all_ranks(linker *l, void (*work)(linker *))
{
    return hc_comm_agree(l->comm, catching(l, work), l->err);
}

static hc_status post(const linker *l, const parcel *sent, hc_delivery *delivery)
{
    return hc_comm_post(l->comm, sent->cells.runs, sent->ids, delivery, l->err);
}

static hc_status ask_directory(linker *l, int64_t all_cells)
{
    // Odd, so that ids with a stride of a power of two spread out as well as dense ones.
    l->home_range = hc_ceil_div(all_cells, hc_comm_size(l->comm)) | 1;
    HC_TRY(on_all_ranks(l, address_directory));
    HC_TRY(post(l, &l->claims, &l->claimed));
    HC_TRY(post(l, &l->questions, &l->asked));
    HC_TRY(on_all_ranks(l, answer));
    HC_TRY(hc_comm_trade(l->comm, l->asked.list, l->asked.bytes, l->questions.cells.runs,
                         l->answers, l->err));
    return on_all_ranks(l, take_answers);
}

static hc_status link_all(linker *l)
{
    int64_t sums[] = {l->lists->ghosts && !l->owners, l->lists->owned};
    hc_comm_reduce_i64(l->comm, HC_COMM_SUM, sums, 2);
    if (sums[0]) HC_TRY(ask_directory(l, sums[1]));
    HC_TRY(on_all_ranks(l, address_requests));
    HC_TRY(post(l, &l->requests, &l->requested));
    return on_all_ranks(l, find_wanted);
}

hc_status hc_link_ghosts(hc_comm *comm, const hc_cell_ids *lists, hc_arena *arena,
                         hc_ghost_links *links, hc_error *err)
{
    linker l = {comm, lists, arena, err, .owners = lists->owners};
    const hc_status status = link_all(&l);
    *links = (hc_ghost_links){l.requests.cells, l.wanted};
    hc_delivery_free(&l.claimed);
    hc_delivery_free(&l.asked);
    hc_delivery_free(&l.requested);
    return status;
}
