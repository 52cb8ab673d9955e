#include "detonator/run/pacing.h"

#include "capture/internet/role.h"
#include "common/clock.h"
#include "common/limits.h"

#define STEP (20 * MILLISECOND)

static void grant(const struct pacing *pacing, int64_t until, bool paced)
{
    frame_add(pacing->outbox, WIRE_GRANT, &(struct wire_grant){pacing->question.frames, until, paced},
              sizeof(struct wire_grant), NULL, 0);
}

static void allow(struct pacing *pacing, int64_t until)
{
    if (pacing->question.attended && until > (int64_t)pacing->question.time) {
        pacing->withheld = until;
        pacing->asked = clock_steady();
    } else {
        grant(pacing, until, false);
    }
}

void pacing_catch_up(struct pacing *pacing)
{
    int64_t until = (int64_t)pacing->question.time + clock_steady() - pacing->asked;

    if (pacing->withheld)
        grant(pacing, until < pacing->withheld ? until : pacing->withheld, true);
    pacing->withheld = 0;
}

static void tell_internet(const struct pacing *pacing, const struct wire_status *status, bool asks)
{
    struct error ignored;

    role_send(*pacing->internet, INTERNET_IDLE, &(struct internet_idleness){(int64_t)status->time, asks},
              sizeof(struct internet_idleness), &ignored);
}

/*
 * A question can overtake the last frame on its way out of the machine. So the first after a frame is turned
 * down, and by the time that the refusal has come back, the frame has arrived.
 */
static void answer(struct pacing *pacing, const struct wire_status *status)
{
    bool moved = status->frames != pacing->question.frames;

    pacing->question = *status;
    pacing->withheld = 0;
    if (moved) {
        pacing->last_change = clock_steady();
        grant(pacing, 0, false);
    } else if (*pacing->internet) {
        pacing->awaits_internet = true;
        tell_internet(pacing, status, true);
    } else if (net_mode_is_lab(pacing->mode) &&
               (status->connected || clock_steady() - pacing->last_change < LIMIT_REPLY_SECONDS * SECOND)) {
        pacing->answer_due = clock_steady() + STEP;
    } else {
        allow(pacing, INT64_MAX);
    }
}

/* The simulated internet greets a client once it is sure that the client is waiting. */
void pacing_take_status(struct pacing *pacing, const struct wire_status *status)
{
    if (status->asking && !pacing->awaits_internet && !pacing->answer_due)
        answer(pacing, status);
    else if (status->idle && *pacing->internet)
        tell_internet(pacing, status, false);
}

void pacing_take_silence(struct pacing *pacing, int64_t until)
{
    if (pacing->awaits_internet)
        allow(pacing, until);
    pacing->awaits_internet = false;
}

/* The emulator's clock all but stands while the gate is shut, so it is let catch up with the real one. */
void pacing_answer_late(struct pacing *pacing)
{
    pacing->answer_due = 0;
    grant(pacing, (int64_t)pacing->question.time + STEP, true);
}
