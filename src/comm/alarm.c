#include "comm/alarm.h"

#include <stdlib.h>
#include <string.h>

#include "comm/private.h"

typedef struct {
    int64_t rolls; // that the sender had seen to their end
    hc_error failure;
} news;

struct hc_alarm {
    hc_comm *comm;
    MPI_Comm mpi; // apart from the collectives of `comm`, which a roll call may cross
    bool is_raised, was_raised_here;
    news news;
    int64_t rolls;    // that have ended
    MPI_Request roll; // the one that this rank has answered, if it is open
    int64_t least[3]; // of the answers: is_well, the token and its complement
};

hc_status hc_alarm_create(hc_comm *comm, hc_alarm **alarm, hc_error *err)
{
    hc_alarm *made = calloc(1, sizeof *made);
    hc_status status = hc_comm_agree(comm, made ? HC_OK : hc_fail_memory(err), err);
    if (!status && made) status = hc_mpi_duplicate(comm->mpi, &made->mpi, err);
    *alarm = status ? NULL : made;
    if (status || !made) {
        free(made);
        return status;
    }
    made->comm = comm;
    made->roll = MPI_REQUEST_NULL;
    return HC_OK;
}

static void answer_roll(hc_alarm *alarm, bool is_well, int64_t token)
{
    if (alarm->roll != MPI_REQUEST_NULL) return;
    memcpy(alarm->least, (int64_t[]){is_well, token, ~token}, sizeof alarm->least);
    MPI_Iallreduce(MPI_IN_PLACE, alarm->least, 3, MPI_INT64_T, MPI_MIN, alarm->mpi, &alarm->roll);
}

static void end_messages(hc_alarm *alarm)
{
    int64_t raised_and_open[] = {alarm->was_raised_here, alarm->roll != MPI_REQUEST_NULL};
    hc_comm_reduce_i64(alarm->comm, HC_COMM_SUM, raised_and_open, 2);
    if (raised_and_open[1]) answer_roll(alarm, false, 0);
    MPI_Wait(&alarm->roll, MPI_STATUS_IGNORE);
    if (raised_and_open[0]) {
        news unheard;
        for (int64_t left = raised_and_open[0] - alarm->is_raised; left > 0; left--)
            MPI_Recv(&unheard, sizeof unheard, MPI_BYTE, MPI_ANY_SOURCE, 0, alarm->mpi,
                     MPI_STATUS_IGNORE);
        MPI_Barrier(alarm->mpi); // after which this rank's own news has been taken
        // Messages that are adrift would turn up in whatever took a freed communicator's place.
        alarm->comm->is_tainted = true;
    }
    MPI_Comm_free(&alarm->mpi);
}

void hc_alarm_destroy(hc_alarm *alarm)
{
    if (alarm && !hc_mpi_has_ended()) end_messages(alarm);
    free(alarm);
}

void hc_alarm_raise(hc_alarm *alarm, const hc_error *failure)
{
    if (alarm->is_raised) return;
    alarm->is_raised = alarm->was_raised_here = true;
    alarm->news = (news){alarm->rolls, *failure};
    for (int rank = 0; rank < alarm->comm->size; rank++) {
        if (rank == alarm->comm->rank) continue;
        MPI_Request request;
        MPI_Isend(&alarm->news, sizeof alarm->news, MPI_BYTE, rank, 0, alarm->mpi, &request);
        MPI_Request_free(&request);
    }
}

bool hc_alarm_hear(hc_alarm *alarm, hc_error *failure)
{
    if (hc_mpi_has_ended()) {
        hc_error_set(failure, HC_INVALID, HC_MPI_HAS_ENDED);
        return alarm->is_raised = true;
    }
    int found;
    MPI_Status sender;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, alarm->mpi, &found, &sender);
    if (!found || alarm->is_raised) return false;
    MPI_Recv(&alarm->news, sizeof alarm->news, MPI_BYTE, sender.MPI_SOURCE, 0, alarm->mpi,
             MPI_STATUS_IGNORE);
    *failure = alarm->news.failure;
    return alarm->is_raised = true;
}

hc_roll_call hc_alarm_call_roll(hc_alarm *alarm, bool is_well, int64_t token)
{
    if (hc_mpi_has_ended()) return HC_SOME_UNWELL;
    // An alarm from a rank that is past this roll call is no reason to leave it.
    if (alarm->is_raised && alarm->news.rolls <= alarm->rolls) return HC_SOME_MISSING;
    answer_roll(alarm, is_well, token);
    int ended;
    MPI_Test(&alarm->roll, &ended, MPI_STATUS_IGNORE);
    alarm->rolls += ended;
    if (!ended) return HC_ROLL_OPEN;
    if (!alarm->least[0]) return HC_SOME_UNWELL;
    return alarm->least[1] == ~alarm->least[2] ? HC_ALL_WELL : HC_SOME_DIFFER;
}
