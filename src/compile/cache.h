/* The compile cache. A backend asks it before it runs a compiler, and gives it what came out. The key is made
 * here, from the source, its includes, the options, the device, the environment and the tools' files. */
#ifndef GPUC_COMPILE_CACHE_H
#define GPUC_COMPILE_CACHE_H

#include "include/backend.h"
#include "src/base/hash.h"
#include "src/base/text.h"

/* What is the same for all of a session's entries. */
typedef struct {
    gpuc_digest digest;
    const char *id; /* NULL while the session is being opened, when nothing is cached */
    bool trace;
} gpuc_cache_scope;

GPUC_INTERNAL gpuc_cache_scope gpuc_cache_scope_of(const gpuc_device_info *info, gpuc_digest origin,
                                                   bool trace);
/* The device layer calls it before it calls the backend. */
GPUC_INTERNAL void gpuc_cache_enter(const gpuc_cache_scope *scope);

/* For a backend that compiles through another, and keeps the result itself. */
GPUC_INTERNAL void gpuc_cache_suspend(bool is_suspended);

/* Its pointers must last from the search to the keeping. */
typedef struct {
    const char *what;
    const gpuc_program_desc *desc;
    gpuc_digest key;
    bool may_keep;
} gpuc_cache_ticket;

/* `what` names the kind of entry, and holds all that it depends on beyond `desc`, which may be NULL. A hit
 * replaces `entry`. */
GPUC_INTERNAL bool gpuc_cache_find(gpuc_cache_ticket *ticket, const char *what, const gpuc_program_desc *desc,
                                   gpuc_text *entry);
/* Only for what a compiler has just made: never for a refusal, which may have a passing cause. */
GPUC_INTERNAL bool gpuc_cache_keep(const gpuc_cache_ticket *ticket, const gpuc_text *entry);

/* A detour is work for the cache alone. If the driver dies in it, the test is not to blame and runs again, so
 * the backend first keeps an entry that steers it clear. Only a process with a watcher may take one. */
GPUC_INTERNAL void gpuc_cache_watch_detours(void (*watcher)(bool is_on_detour));
/* Returns whether there is a watcher. */
GPUC_INTERNAL bool gpuc_cache_detour(bool is_on_detour);

/* An option that defines a macro and was never seen before, so that a driver's own cache cannot answer for
 * its compiler: those know neither of a rebuilt driver nor of most variables. */
typedef struct {
    char option[48];
} gpuc_salt;
GPUC_INTERNAL gpuc_salt gpuc_new_salt(void);
GPUC_INTERNAL gpuc_salt gpuc_salt_of(const char *option);

/* A copy whose strings lie in `storage`, which starts empty. */
GPUC_INTERNAL gpuc_program_desc gpuc_copy_desc(const gpuc_program_desc *desc, gpuc_text *storage);

/* An entry may start with strings, each with its NUL. */
GPUC_INTERNAL void gpuc_entry_put(gpuc_text *entry, const char *string);
GPUC_INTERNAL const char *gpuc_entry_take(const char **at);

#endif
