/* The compile cache. A backend asks it before it runs a compiler, and gives it what came out. The key is made
 * here, from the source, its includes, the options, the device, the environment and the tools' files. */
#ifndef GPUC_COMPILE_CACHE_H
#define GPUC_COMPILE_CACHE_H

#include "include/backend.h"
#include "src/base/hash.h"
#include "src/base/log.h"
#include "src/os/file.h"

/* What all of one device's entries depend on. A backend keeps the copy that its `use_cache` slot is given.
 * Under a zeroed scope nothing is cached. */
typedef struct gpuc_cache_scope {
    gpuc_digest digest;
    char id[64]; /* of the device */
    bool trace;
} gpuc_cache_scope;

GPUC_INTERNAL gpuc_cache_scope gpuc_cache_scope_of(const gpuc_device_info *info, gpuc_digest origin,
                                                   bool trace);

/* One use of the cache always goes like this:
 *
 *     gpuc_cache_entry entry;
 *     if (!gpuc_cache_lookup(&entry, &device->cache, desc, "SPIR-V")) {
 *         status = compile(desc, &entry.code, &entry.notes.log);
 *         if (!status) gpuc_cache_save(&entry);
 *     }
 *     gpuc_cache_close(&entry, code, log);
 */
typedef struct {
    gpuc_text code;      /* any bytes */
    gpuc_names facts;    /* what else the build found out */
    gpuc_text_log notes; /* what the build logged */
    bool may_save;       /* false if saving is sure to fail, so that work for it can be spared */

    /* The rest is the cache's own. */
    gpuc_digest request; /* the scope and `what` */
    gpuc_digest key;
    const gpuc_program_desc *desc;
} gpuc_cache_entry;

/* Fills `entry` on a hit, and leaves it empty on a miss. The first line of `what` names the kind of entry,
 * and the rest holds all that it depends on beyond `desc`. `desc` may be NULL, and must outlast the entry. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED bool gpuc_cache_lookup(gpuc_cache_entry *entry,
                                                            const gpuc_cache_scope *scope,
                                                            const gpuc_program_desc *desc, const char *what);
/* Returns whether it was stored. Never save a refusal, whose cause may be temporary. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED bool gpuc_cache_save(const gpuc_cache_entry *entry);
/* Appends the entry's code to `code` and prints its notes to `log`, either of which may be NULL. Then empties
 * the entry, which may be filled and saved again. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED void gpuc_cache_close(gpuc_cache_entry *entry, gpuc_text *code,
                                                           gpuc_log *log);

/* A detour is driver work that is done only for the cache. If the driver dies in it, the test is not to blame
 * and runs again, so the backend must first save an entry that keeps the next run from trying again. */
GPUC_INTERNAL void gpuc_cache_watch_detours(void (*watcher)(bool is_on_detour));
/* Marks the start or end of one. False if nothing watches this process, which then must not take it. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED bool gpuc_cache_detour(bool is_on_detour);

/* An option that defines a macro with a new name, so that a driver's own cache cannot answer in place of its
 * compiler. Those caches notice neither a rebuilt driver nor most environment variables. Under --verbatim it
 * is empty. */
typedef struct {
    char option[48];
} gpuc_salt;
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED gpuc_salt gpuc_new_salt(void);

#endif
