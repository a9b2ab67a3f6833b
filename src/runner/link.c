#include "src/runner/link.h"
#include "src/base/hash.h"
#include "src/os/system.h"

#include <stdlib.h>
#include <string.h>

#define GPUC_LINK_SECOND INT64_C(1000000000)
#define GPUC_KEPT_OUTPUT ((size_t)16384) /* at each end */
enum { GPUC_TICK_MILLISECONDS = 25 };

static struct {
    GPUC_LIST(gpuc_link *) all;
    int64_t clock, last_read, next_check;
} gpuc_links;

int64_t gpuc_link_clock(void)
{
    return gpuc_links.clock;
}

int64_t gpuc_start_limit(const gpuc_options *options)
{
    return options->timeout ? GPUC_MAX(options->timeout, 3 * GPUC_LINK_SECOND) : 0;
}

/* gpucheck's two variables are always set, so that neither is inherited from a test that ran this program. */
static gpuc_child *gpuc_start_variant(const gpuc_variant *variant, gpuc_text *why)
{
    gpuc_names settings = GPUC_ZEROED;
    for (size_t i = 0; i < variant->variables.count; i++)
        *GPUC_PUSH(char *, settings) = gpuc_copy_string(variant->variables.items[i]);
    *GPUC_PUSH(char *, settings) =
        gpuc_new_text(GPUC_LIBRARY_VARIABLE "=%s", variant->library ? variant->library : "").data;
    *GPUC_PUSH(char *, settings) =
        gpuc_new_text(GPUC_TOOL_VARIABLE "=%s", variant->tool ? variant->tool : "").data;
    gpuc_child *child = gpuc_os_start_child(&settings, &variant->wrapper, why);
    gpuc_names_free(&settings);
    return child;
}

gpuc_link *gpuc_link_start(const gpuc_variant *variant)
{
    static const gpuc_variant usual = GPUC_ZEROED;
    gpuc_link *link = GPUC_NEW(gpuc_link, 1);
    *GPUC_PUSH(gpuc_link *, gpuc_links.all) = link;
    /* The marker starts with a byte that UTF-8 never holds, whatever the byte order. */
    link->marker = gpuc_mix((uint64_t)gpuc_os_nanoseconds()) | UINT64_C(0xfe000000000000fe);
    gpuc_text_put(&link->how_it_ended, "could not be started: ");
    link->child = gpuc_start_variant(variant ? variant : &usual, &link->how_it_ended);
    link->is_wrapped = variant && variant->wrapper.count;
    if (link->child) gpuc_text_truncate(&link->how_it_ended, 0);
    link->ended = !link->child;
    return link;
}

void gpuc_link_send(gpuc_link *link, gpuc_command command, const void *payload, size_t size, int64_t limit)
{
    gpuc_text message = GPUC_ZEROED;
    command.marker = link->marker;
    command.cases = gpuc_hash_of_cases();
    command.size = (uint32_t)size;
    gpuc_text_append(&message, &command, sizeof command);
    gpuc_text_append(&message, payload, size);
    if (!link->ended) gpuc_os_tell_child(link->child, message.data, message.size);
    gpuc_text_free(&message);
    link->since = gpuc_links.clock;
    link->limit = limit;
}

void gpuc_link_kill(gpuc_link *link, gpuc_ending ending, const char *how)
{
    if (link->killed) return;
    if (link->child)
        (ending == GPUC_ENDED_BY_TIMEOUT ? gpuc_os_interrupt_child : gpuc_os_kill_child)(link->child);
    link->killed = true;
    link->killed_at = gpuc_links.clock;
    link->ending = ending;
    gpuc_text_truncate(&link->how_it_ended, 0);
    gpuc_text_put(&link->how_it_ended, how);
}

static void gpuc_link_listen(gpuc_link *link)
{
    if (link->parsed) {
        memmove(link->stream.data, link->stream.data + link->parsed, link->stream.size - link->parsed);
        gpuc_text_truncate(&link->stream, link->stream.size - link->parsed);
        link->parsed = 0;
    }
    const bool has_written = gpuc_os_hear_child(link->child, &link->stream);
    if (has_written) link->heard_at = gpuc_links.clock;
    /* Output shows that the worker is alive, unless a child process wrote it. So even a worker that writes is
     * checked from time to time. */
    if (has_written && gpuc_links.clock < gpuc_links.next_check) return;
    const gpuc_child_state state =
        gpuc_os_child_state(link->child, link->killed ? NULL : &link->how_it_ended);
    if (state == GPUC_CHILD_ALIVE) return;
    link->ended = true;
    if (!link->killed && state == GPUC_CHILD_SUCCEEDED) link->ending = GPUC_ENDED_WELL;
    /* Its last output is read too, but not without end, since a process that it started may still write. */
    for (int reads = 0; reads < 32 && gpuc_os_hear_child(link->child, &link->stream); reads++) {
    }
}

void gpuc_links_wait(void)
{
    static GPUC_LIST(gpuc_child *) alive;
    alive.count = 0;
    for (size_t i = 0; i < gpuc_links.all.count; i++)
        if (!gpuc_links.all.items[i]->ended) *GPUC_PUSH(gpuc_child *, alive) = gpuc_links.all.items[i]->child;
    if (alive.count) gpuc_os_await_children(alive.items, alive.count, GPUC_TICK_MILLISECONDS);
    /* A long gap means that this process was stopped or stuck, and does not count. */
    const int64_t now = gpuc_os_nanoseconds();
    if (gpuc_links.last_read) gpuc_links.clock += GPUC_MIN(now - gpuc_links.last_read, GPUC_LINK_SECOND / 4);
    gpuc_links.last_read = now;
    for (size_t i = 0; i < gpuc_links.all.count; i++)
        if (!gpuc_links.all.items[i]->ended) gpuc_link_listen(gpuc_links.all.items[i]);
    if (gpuc_links.clock >= gpuc_links.next_check)
        gpuc_links.next_check = gpuc_links.clock + GPUC_LINK_SECOND / 20;
}

bool gpuc_link_has_sanitizer_report(const gpuc_link *link)
{
    static const char *const openings[] = {": runtime error: ", "WARNING: ThreadSanitizer",
                                           "WARNING: MemorySanitizer", "ERROR: AddressSanitizer",
                                           "ERROR: LeakSanitizer"};
    const gpuc_text *output = &link->output;
    if (link->is_wrapped && gpuc_read_tool_output(output, NULL)) return true;
    for (size_t at = 0; at < output->size; at += strlen(output->data + at) + 1)
        for (size_t i = 0; i < GPUC_COUNT_OF(openings); i++)
            if (strstr(output->data + at, openings[i])) return gpuc_os_has_sanitizer();
    return link->dropped_sanitizer_report;
}

static void gpuc_link_trim_output(gpuc_link *link)
{
    gpuc_text *output = &link->output;
    if (output->size <= 2 * GPUC_KEPT_OUTPUT) return;
    link->dropped_sanitizer_report = gpuc_link_has_sanitizer_report(link);
    if (link->is_wrapped && !link->dropped_finding.size &&
        gpuc_read_tool_output(output, &link->dropped_finding) != GPUC_TOOL_HAS_FINDING)
        gpuc_text_free(&link->dropped_finding);
    link->dropped += output->size - 2 * GPUC_KEPT_OUTPUT;
    memmove(output->data + GPUC_KEPT_OUTPUT, output->data + output->size - GPUC_KEPT_OUTPUT,
            GPUC_KEPT_OUTPUT);
    gpuc_text_truncate(output, 2 * GPUC_KEPT_OUTPUT);
}

/* Moves text from the stream to the output, up to the next marker or what may be the start of one. */
static void gpuc_link_skip_output(gpuc_link *link)
{
    const char *first = gpuc_text_string(&link->stream) + link->parsed;
    const char *end = first + (link->stream.size - link->parsed), *at = first;
    while ((at = (const char *)memchr(at, *(const unsigned char *)&link->marker, (size_t)(end - at))) !=
               NULL &&
           memcmp(at, &link->marker, GPUC_MIN((size_t)(end - at), sizeof link->marker)) != 0)
        at++;
    const size_t size = (size_t)((at ? at : end) - first);
    if (!size) return;
    gpuc_text_append(&link->output, first, size);
    link->parsed += size;
    if (link->output.size > 8 * GPUC_KEPT_OUTPUT) gpuc_link_trim_output(link);
}

static bool gpuc_link_parse(gpuc_link *link, gpuc_frame *frame)
{
    do {
        gpuc_link_skip_output(link);
        const size_t left = link->stream.size - link->parsed;
        if (left < sizeof *frame) return false;
        memcpy(frame, link->stream.data + link->parsed, sizeof *frame);
        if (left < sizeof *frame + frame->size) return false;
        if (link->text_is_whole) gpuc_text_truncate(&link->text, 0);
        gpuc_text_append(&link->text, link->stream.data + link->parsed + sizeof *frame, frame->size);
        link->parsed += sizeof *frame + frame->size;
        link->text_is_whole = frame->kind != GPUC_FRAME_PIECE;
        if (frame->kind == GPUC_FRAME_WORKAROUND) gpuc_note_workaround(link->place, link->text.data);
    } while (frame->kind == GPUC_FRAME_WORKAROUND || !link->text_is_whole || link->killed ||
             frame->kind >= GPUC_FRAME_GONE);
    return true;
}

static void gpuc_link_time_out(gpuc_link *link)
{
    gpuc_text how = gpuc_new_text("timed out after ");
    gpuc_text_real(&how, (long double)link->limit / GPUC_LINK_SECOND, 10);
    gpuc_text_put(&how, " s");
    gpuc_link_kill(link, GPUC_ENDED_BY_TIMEOUT, how.data);
    gpuc_text_free(&how);
}

bool gpuc_link_next(gpuc_link *link, gpuc_frame *frame)
{
    if (link->reported_gone) return false;
    if (gpuc_link_parse(link, frame)) {
        /* A wrapper prints only so many findings, so the next test needs a new one. */
        if (frame->kind == GPUC_FRAME_END && link->is_wrapped && gpuc_link_has_sanitizer_report(link))
            frame->flags |= GPUC_END_SPENT | GPUC_END_LAST;
        return true;
    }
    if (!link->ended && !link->killed) {
        if (link->limit && gpuc_links.clock - link->since > link->limit) gpuc_link_time_out(link);
        return false;
    }
    if (!link->ended && gpuc_links.clock - link->killed_at > GPUC_LINK_SECOND)
        gpuc_os_kill_child(link->child);
    /* A process that is stuck inside a driver may never die. */
    if (!link->ended && gpuc_links.clock - link->killed_at < 10 * GPUC_LINK_SECOND) return false;
    const gpuc_frame gone = {0, link->ending, GPUC_NO_JOB, GPUC_FRAME_GONE, 0, 0};
    *frame = gone;
    gpuc_text_truncate(&link->text, 0);
    gpuc_text_put(&link->text, gpuc_text_string(&link->how_it_ended));
    link->reported_gone = true;
    return true;
}

/* The size of a line such as "1 warning and 2 errors generated.", or 0. */
static size_t gpuc_size_of_tally(const char *line)
{
    const char *at = line;
    do {
        if (*at < '1' || *at > '9') return 0;
        at += strspn(at, "0123456789");
        if (!gpuc_skip_prefix(&at, " error") && !gpuc_skip_prefix(&at, " warning")) return 0;
        gpuc_skip_prefix(&at, "s");
    } while (gpuc_skip_prefix(&at, " and "));
    return gpuc_skip_prefix(&at, " generated.\n") ? (size_t)(at - line) : 0;
}

/* The compiler in a driver prints such lines beside its log, even for builds that are expected to fail. */
static void gpuc_drop_tallies(gpuc_text *output)
{
    size_t kept = 0;
    for (size_t at = 0; at < output->size;) {
        const size_t tally =
            !kept || output->data[kept - 1] == '\n' ? gpuc_size_of_tally(output->data + at) : 0;
        at += tally;
        if (!tally) output->data[kept++] = output->data[at++];
    }
    gpuc_text_truncate(output, kept);
}

gpuc_text gpuc_link_take_output(gpuc_link *link)
{
    gpuc_text taken = GPUC_ZEROED;
    if (!link->output.size) return taken;
    gpuc_link_trim_output(link);
    const size_t head = link->dropped ? GPUC_KEPT_OUTPUT : link->output.size;
    gpuc_text_append(&taken, link->output.data, head);
    if (link->dropped)
        gpuc_text_printf(&taken, "\n[%llu bytes left out]\n", (unsigned long long)link->dropped);
    if (link->dropped_finding.size) gpuc_text_printf(&taken, "%s\n", link->dropped_finding.data);
    gpuc_text_free(&link->dropped_finding);
    gpuc_text_append(&taken, link->output.data + head, link->output.size - head);
    gpuc_drop_tallies(&taken);
    gpuc_text_truncate(&link->output, 0);
    link->dropped = 0;
    link->dropped_sanitizer_report = false;
    return taken;
}

void gpuc_link_put_output(gpuc_link *link, gpuc_text *to)
{
    gpuc_text output = gpuc_link_take_output(link);
    if (output.size) gpuc_text_put(to, "\noutput:\n  ");
    gpuc_put_printable(to, gpuc_text_string(&output), output.size, "  ");
    gpuc_text_free(&output);
}

void gpuc_link_free(gpuc_link *link)
{
    size_t at = 0;
    while (gpuc_links.all.items[at] != link)
        at++;
    gpuc_links.all.items[at] = gpuc_links.all.items[--gpuc_links.all.count];
    if (link->child) gpuc_os_free_child(link->child);
    gpuc_text_free(&link->text);
    gpuc_text_free(&link->stream);
    gpuc_text_free(&link->output);
    gpuc_text_free(&link->dropped_finding);
    gpuc_text_free(&link->how_it_ended);
    free(link);
}

void gpuc_links_close(void)
{
    for (size_t i = 0; i < gpuc_links.all.count; i++)
        gpuc_link_kill(gpuc_links.all.items[i], GPUC_ENDED_BY_KILL, "");
    while (gpuc_links.all.count) {
        gpuc_links_wait();
        gpuc_frame frame;
        for (size_t i = gpuc_links.all.count; i-- > 0;) {
            gpuc_link *link = gpuc_links.all.items[i];
            if (link->reported_gone || gpuc_link_next(link, &frame)) gpuc_link_free(link);
        }
    }
}
