#include "src/runner/outputs.h"
#include "src/os/system.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Outputs share a file up to this size, which needs few descriptors and still frees room after votes. */
enum { GPUC_SPOOL_BYTES = 64 << 20 };

struct gpuc_spool {
    FILE *file; /* NULL if none could be made */
    uint64_t size;
    size_t users;
};

static gpuc_spool *gpuc_newest_spool;

static bool gpuc_seek_output(const gpuc_kept_output *output, uint64_t offset)
{
    if (output->offset + offset > LONG_MAX) errno = EFBIG;
    return output->spool->file && output->offset + offset <= LONG_MAX &&
           fseek(output->spool->file, (long)(output->offset + offset), SEEK_SET) == 0;
}

static void gpuc_start_output(gpuc_kept_output *output, const char *bytes, size_t size)
{
    memset(output, 0, sizeof *output);
    memcpy(&output->desc, bytes, sizeof output->desc);
    output->place = gpuc_copy_bytes(bytes + sizeof output->desc, size - sizeof output->desc);
    output->name = output->place + strlen(output->place) + 1;
    output->bytes = (uint64_t)output->desc.count * output->desc.element.size;
    if (!gpuc_newest_spool || !gpuc_newest_spool->file || gpuc_newest_spool->size > GPUC_SPOOL_BYTES) {
        gpuc_newest_spool = GPUC_NEW(gpuc_spool, 1);
        gpuc_newest_spool->file = gpuc_os_temporary_file();
    }
    output->spool = gpuc_newest_spool;
    output->spool->users++;
    output->offset = output->spool->size;
    output->spool->size += output->bytes;
}

void gpuc_keep_output(gpuc_kept_outputs *outputs, gpuc_test_result *result, gpuc_event kind,
                      const void *bytes, size_t size)
{
    gpuc_kept_output *last = outputs->count ? &outputs->items[outputs->count - 1] : NULL;
    uint64_t number = 0;
    if (result->device && result->device->variant.tool) return; /* a tool is no independent witness */
    if (kind == GPUC_EVENT_OUTPUT_VOID && size == sizeof number) {
        memcpy(&number, bytes, size);
        if (number < outputs->count) outputs->items[number].is_void = true;
        return;
    }
    bool kept;
    if (kind == GPUC_EVENT_OUTPUT_START && size > sizeof(gpuc_output)) {
        last = GPUC_PUSH(gpuc_kept_output, *outputs);
        gpuc_start_output(last, (const char *)bytes, size);
        kept = last->spool->file != NULL;
    } else {
        if (!last || last->is_void || size > last->bytes - last->received) return;
        kept = gpuc_seek_output(last, last->received) && fwrite(bytes, 1, size, last->spool->file) == size &&
               fflush(last->spool->file) == 0;
        last->received += size;
    }
    last->is_void = !kept;
    if (kept) return;
    const char *cause = strerror(errno), *folder = gpuc_os_variable(GPUC_OS_TEMPORARY_VARIABLE);
    gpuc_result_say(result, GPUC_VERDICT_FAILED,
                    "%s%s cannot be kept in a temporary file in %s: %s; set %s to a folder with room",
                    last->place, last->name, folder && *folder ? folder : "the system's folder", cause,
                    GPUC_OS_TEMPORARY_VARIABLE);
}

bool gpuc_read_output(const gpuc_kept_output *output, uint64_t offset, void *to, size_t size)
{
    return gpuc_seek_output(output, offset) && gpuc_os_read_bytes(output->spool->file, to, size) == size;
}

void gpuc_drop_outputs(gpuc_kept_outputs *outputs)
{
    for (size_t i = 0; i < outputs->count; i++) {
        gpuc_spool *spool = outputs->items[i].spool;
        free(outputs->items[i].place);
        if (--spool->users) continue;
        if (spool == gpuc_newest_spool) gpuc_newest_spool = NULL;
        if (spool->file) fclose(spool->file);
        free(spool);
    }
    free(outputs->items);
    memset(outputs, 0, sizeof *outputs);
}
