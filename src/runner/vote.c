#include "src/runner/vote.h"
#include "src/verify/whole.h"

#include <stdlib.h>
#include <string.h>

enum { GPUC_MOST_DISAGREEMENTS_SHOWN = 20 };

/* One device's part in one check. */
typedef struct {
    gpuc_voter *voter;
    const gpuc_kept_output *output;
    size_t twin;    /* the first ballot with the same bits and tolerance */
    size_t support; /* how many it agrees with, itself included */
} gpuc_ballot;

/* Whether `got` is within its tolerance of `want`. With no `want_name`, whether their bits are the same. */
static bool gpuc_outputs_match(const gpuc_kept_output *got, const gpuc_kept_output *want,
                               const char *want_name, gpuc_text *report)
{
    if (got->bytes != want->bytes) {
        if (want_name)
            gpuc_text_printf(report, "%s has %lld elements here and %lld on %s", got->name,
                             (long long)got->desc.count, (long long)want->desc.count, want_name);
        return false;
    }
    gpuc_comparison_desc desc =
        gpuc_describe_comparison(got->desc.element, got->desc.element, got->desc.tolerance, got->desc.count);
    desc.columns = got->desc.columns;
    desc.got_name = got->name;
    desc.want_name = want_name;
    const bool whole = want_name && GPUC_NEEDS_WHOLE(desc.tolerance);
    const uint64_t most = whole ? got->bytes : (GPUC_OUTPUT_WINDOW / desc.got.size + 1) * desc.got.size;
    const size_t window = (size_t)GPUC_MIN(most, got->bytes);
    char *ours = GPUC_NEW(char, window), *theirs = GPUC_NEW(char, window);
    gpuc_comparison *comparison = want_name && !whole ? gpuc_comparison_begin(&desc, report) : NULL;
    bool match = !want_name || whole || comparison;
    for (uint64_t at = 0; match && at < got->bytes; at += window) {
        const size_t size = (size_t)GPUC_MIN(window, got->bytes - at);
        match = gpuc_read_output(got, at, ours, size) && gpuc_read_output(want, at, theirs, size);
        if (!match) gpuc_text_put(report, "a temporary file could not be read\n");
        if (match && comparison) gpuc_comparison_feed(comparison, ours, theirs, size / desc.got.size);
        if (match && whole) match = !gpuc_compare_whole(&desc, ours, theirs, report).mismatches;
        if (match && !want_name) match = memcmp(ours, theirs, size) == 0;
    }
    if (comparison && gpuc_comparison_end(comparison, report).mismatches) match = false;
    free(ours);
    free(theirs);
    return match;
}

static const char *gpuc_ballot_device(const gpuc_ballot *ballot)
{
    return ballot->voter->result->device->info.id;
}

/* A tolerance need not be symmetric, so each output must be within it of the other. */
static bool gpuc_ballots_agree(const gpuc_ballot *a, const gpuc_ballot *b, gpuc_text *report)
{
    if (!gpuc_outputs_match(a->output, b->output, gpuc_ballot_device(b), report)) return false;
    if (a->output->desc.tolerance.kind <= GPUC_WITHIN_BITS &&
        a->output->desc.tolerance.kind == b->output->desc.tolerance.kind)
        return true;
    gpuc_text_printf(report, "on %s, ", gpuc_ballot_device(b));
    return gpuc_outputs_match(b->output, a->output, gpuc_ballot_device(a), report);
}

static bool gpuc_same_tolerance(const gpuc_tolerance *a, const gpuc_tolerance *b)
{
    const size_t at = offsetof(gpuc_tolerance, ulp);
    return a->kind == b->kind && memcmp((const char *)a + at, (const char *)b + at, sizeof *a - at) == 0;
}

/* Fills the table of who agrees with whom. Equal outputs, the usual case, are each read once. */
static void gpuc_count_ballots(gpuc_ballot *ballots, size_t count, bool *agree)
{
    for (size_t i = 0; i < count; i++) {
        gpuc_ballot *ballot = &ballots[i];
        size_t twin = 0;
        while (twin < i && !(ballots[twin].twin == twin &&
                             gpuc_same_tolerance(&ballot->output->desc.tolerance,
                                                 &ballots[twin].output->desc.tolerance) &&
                             gpuc_outputs_match(ballot->output, ballots[twin].output, NULL, NULL)))
            twin++;
        ballot->twin = twin;
        for (size_t k = 0; k <= i; k++) {
            const size_t other = ballots[k].twin;
            const bool same =
                other == twin || (twin == i && other == k ? gpuc_ballots_agree(ballot, &ballots[k], NULL)
                                                          : agree[twin * count + other]);
            agree[i * count + k] = agree[k * count + i] = same;
            ballot->support += same;
            ballots[k].support += same && k < i;
        }
    }
}

/* Returns whether more than half of the ballots agree, each of them with all the others. */
static bool gpuc_has_majority(const gpuc_ballot *ballots, size_t count, const bool *agree)
{
    size_t members = 0;
    bool united = true;
    for (size_t i = 0; i < count; i++) {
        if (2 * ballots[i].support <= count) continue;
        members++;
        for (size_t k = 0; k < i; k++)
            united &= 2 * ballots[k].support <= count || agree[i * count + k];
    }
    return united && 2 * members > count;
}

static void gpuc_put_ballot(gpuc_text *to, const char *before, const gpuc_ballot *ballot)
{
    const gpuc_device_info *info = &ballot->voter->result->device->info;
    gpuc_text_printf(to, "%s%s (%s, driver %s)", before, info->id, info->name, info->driver_version);
}

static void gpuc_fail_ballot(const gpuc_ballot *ballots, size_t count, size_t own, const bool *agrees,
                             bool has_majority)
{
    const gpuc_ballot *ballot = &ballots[own], *against = NULL;
    gpuc_voter *voter = ballot->voter;
    gpuc_text text = gpuc_new_text("%s%s: ", ballot->output->place, ballot->output->name);
    gpuc_text detail = GPUC_ZEROED, devices = GPUC_ZEROED;
    if (has_majority)
        gpuc_put_ballot(&text, "the odd one out is ", ballot);
    else
        gpuc_text_put(&text, count == 2
                                 ? "the two devices disagree, and it takes a third to tell which is wrong"
                                 : "the devices disagree, and there is no majority");
    for (size_t i = 0; i < count; i++) {
        gpuc_text_printf(&devices, "%s%s", i ? "," : "", gpuc_ballot_device(&ballots[i]));
        if (i == own || (has_majority && 2 * ballots[i].support <= count)) continue;
        const char *relation = agrees[i] ? "\n  agrees with " : "\n  differs from ";
        gpuc_put_ballot(&text, has_majority ? "\n  in the majority: " : relation, &ballots[i]);
        if (!against && !agrees[i]) against = &ballots[i];
    }
    if (against) gpuc_ballots_agree(ballot, against, &detail);
    for (const char *line = gpuc_text_string(&detail); *line; line += strcspn(line, "\n"), line += *line != 0)
        gpuc_text_printf(&text, "\n  %.*s", (int)strcspn(line, "\n"), line);
    gpuc_result_add(voter->result, GPUC_VERDICT_FAILED, text.data);
    voter->is_split |= !has_majority;
    if (has_majority && against && !voter->majority) {
        voter->majority = against->output;
        voter->outvoted_at = ballot->output->desc.number;
    }
    if (!voter->result->replay_devices) voter->result->replay_devices = gpuc_copy_string(devices.data);
    gpuc_text_free(&text);
    gpuc_text_free(&detail);
    gpuc_text_free(&devices);
}

static void gpuc_judge_ballots(gpuc_ballot *ballots, size_t count)
{
    bool *agree = GPUC_NEW(bool, count *count);
    gpuc_count_ballots(ballots, count, agree);
    const bool has_majority = gpuc_has_majority(ballots, count, agree);
    size_t witnesses = 0;
    for (size_t i = 0; i < count; i++)
        witnesses += !ballots[i].voter->skipped;
    for (size_t i = 0; i < count; i++) {
        gpuc_voter *voter = ballots[i].voter;
        if (!has_majority || 2 * ballots[i].support <= count) {
            if (voter->disagreements++ < GPUC_MOST_DISAGREEMENTS_SHOWN)
                gpuc_fail_ballot(ballots, count, i, agree + i * count, has_majority);
            else
                voter->result->messages_left_out++;
        } else if (witnesses < 2 && !voter->skipped && !voter->is_alone) {
            voter->is_alone = true;
            gpuc_result_say(voter->result, GPUC_VERDICT_SKIPPED,
                            "%s%s: there is no other device to agree with", ballots[i].output->place,
                            ballots[i].output->name);
        }
    }
    free(agree);
}

/* Devices may take different paths through a test, so outputs are paired by their line and type, in order. */
static gpuc_kept_output *gpuc_take_output(gpuc_voter *voter, const gpuc_kept_output *like)
{
    gpuc_kept_outputs *outputs = &voter->outputs;
    while (voter->unjudged < outputs->count && outputs->items[voter->unjudged].is_judged)
        voter->unjudged++;
    for (size_t i = voter->unjudged; i < outputs->count; i++) {
        gpuc_kept_output *output = &outputs->items[i];
        if (output->is_judged || output->desc.element.type != like->desc.element.type ||
            output->desc.element.size != like->desc.element.size || strcmp(output->place, like->place) != 0)
            continue;
        output->is_judged = true;
        return output;
    }
    return NULL;
}

void gpuc_hold_vote(gpuc_voter *const *voters, size_t count)
{
    gpuc_ballot *ballots = GPUC_NEW(gpuc_ballot, count);
    for (size_t i = 0; i < count; i++)
        voters[i]->skipped = voters[i]->result->verdict == GPUC_VERDICT_SKIPPED;
    for (size_t first = 0; first < count; first++) {
        for (size_t i = 0; i < voters[first]->outputs.count; i++) {
            const gpuc_kept_output *check = &voters[first]->outputs.items[i];
            if (check->is_judged) continue;
            size_t cast = 0;
            for (size_t k = first; k < count; k++) {
                const gpuc_ballot ballot = {voters[k], gpuc_take_output(voters[k], check), 0, 0};
                if (!ballot.output || ballot.output->is_void) continue;
                if (ballot.output->received == ballot.output->bytes)
                    ballots[cast++] = ballot;
                else if (voters[k]->result->verdict < GPUC_VERDICT_FAILED)
                    gpuc_result_say(voters[k]->result, GPUC_VERDICT_FAILED, "%spart of %s was lost",
                                    check->place, check->name);
            }
            gpuc_judge_ballots(ballots, cast);
        }
    }
    free(ballots);
}
