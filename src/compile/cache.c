#include "src/compile/cache.h"
#include "src/compile/includes.h"
#include "src/compile/options.h"
#include "src/compile/store.h"
#include "src/compile/toolchain.h"
#include "src/compile/workarounds.h"
#include "src/os/cache_dir.h"
#include "src/os/process.h"

#include <stdio.h>
#include <string.h>

static void (*gpuc_detour_watcher)(bool is_on_detour);

/* What shells, terminals, build tools and CI change from run to run. docs/cache.md has the same list. */
static bool gpuc_is_noise(const char *entry)
{
    // clang-format off
    static const char *const starts[] = {
        "_=", "PWD=", "OLDPWD=", "SHLVL=", "COLUMNS=", "LINES=", "TERM=", "TERM_", "COLORTERM=", "NO_COLOR=",
        "WINDOWID=", "STY=", "TMUX", "SSH_", "VSCODE_", "XDG_SESSION_", "DBUS_", "MAKEFLAGS=", "MAKELEVEL=",
        "MAKE_TERM", "MFLAGS=", "CI_", "GITHUB_", "RUNNER_", "CTEST_", "GTEST_", "PYTEST_", "TMPDIR=", "TMP=",
        "TEMP=", "TEMPDIR=", "MAKEOVERRIDES=", "MALLOC_PERTURB_=", "MESON_TEST_", "HARNESS_", "TAP_VERSION=",
        "GITLAB_", "ACTIONS_", "JENKINS_", "HUDSON_", "BUILD_", "BUILDKITE", "JOB_", "RUN_", "GIT_",
        "EXECUTOR_NUMBER=", "SLURM", "SUDO_", "INVOCATION_ID=", "JOURNAL_STREAM=", "SYSTEMD_EXEC_PID=",
        "GNOME_TERMINAL_", "KONSOLE_", "KITTY_", "WT_", "GPG_TTY=", "NVIDIA-PROCESS-TRACKING", "NV_SANITIZER_",
        "HOSTNAME=", "HOST=", "CONTAINER_", "KUBERNETES_", "NVIDIA_VISIBLE_DEVICES=", "STATS_", "MEMORY_PRESSURE_",
        "CIRCLE_", "TRAVIS_", "BITBUCKET_", "DRONE_", "AGENT_", "SYSTEM_", "NODE_", "WORKSPACE", "BRANCH_NAME=",
        "CHANGE_", "STAGE_NAME=", "TEST_", "TESTBRIDGE_", "XML_OUTPUT_FILE=", "XDG_CACHE_HOME=", "GPUCHECK_"};
    // clang-format on
    for (size_t i = 0; i < GPUC_COUNT_OF(starts); i++)
        if (*entry == *starts[i] && gpuc_starts_with(entry, starts[i])) return true;
    /* Where a cache lies changes nothing that is compiled. */
    const char *cache = strstr(entry, "_CACHE_");
    return cache && !memchr(entry, '=', (size_t)(cache - entry)) &&
           (gpuc_starts_with(cache, "_CACHE_DIR=") || gpuc_starts_with(cache, "_CACHE_PATH="));
}

static void gpuc_digest_environment(gpuc_digest *digest)
{
    gpuc_digest all = GPUC_ZEROED;
    for (char *const *entry = gpuc_os_environment(); *entry; entry++) {
        gpuc_digest one = GPUC_ZEROED;
        if (!gpuc_is_noise(*entry)) gpuc_digest_put(&one, *entry);
        gpuc_digest_join(&all, one);
    }
    gpuc_digest_add(digest, &all, sizeof all);
}

gpuc_cache_scope gpuc_cache_scope_of(const gpuc_device_info *info, gpuc_digest origin, bool trace)
{
    gpuc_cache_scope scope = {origin, "", trace};
    snprintf(scope.id, sizeof scope.id, "%s", info->id);
    const char *const facts[] = {GPUC_CODE_SUM,  info->id,          info->name,           info->vendor,
                                 info->platform, info->api_version, info->driver_version, info->extensions};
    for (size_t i = 0; i < GPUC_COUNT_OF(facts); i++)
        gpuc_digest_put(&scope.digest, facts[i]);
    gpuc_toolchain_name(&scope.digest);
    gpuc_digest_environment(&scope.digest);
    return scope;
}

/* False if the result of a compile may depend on more than a key can hold. */
static bool gpuc_make_cache_key(const gpuc_cache_entry *entry, gpuc_digest *key)
{
    const gpuc_program_desc *desc = entry->desc;
    *key = entry->request;
    gpuc_digest_environment(key); /* the scope has it too, but a test may have changed it since */
    if (!desc) return true;
    gpuc_digest_add(key, &desc->language, sizeof desc->language);
    gpuc_digest_add(key, desc->code, desc->size);
    gpuc_digest_put(key, desc->options);
    return gpuc_digest_includes(key, desc);
}

/* A stored entry is the state of the toolchain, the number of facts, the facts, the notes and the code. The
 * store's checksum vouches for that layout. */
static void gpuc_unpack_cache_entry(gpuc_cache_entry *entry, const char *at, const char *end)
{
    size_t count;
    memcpy(&count, at, sizeof count);
    for (at += sizeof count; entry->facts.count < count; at += strlen(at) + 1)
        gpuc_add_word(&entry->facts, at);
    gpuc_text_put(&entry->notes.text, at);
    at += strlen(at) + 1;
    gpuc_text_append(&entry->code, at, (size_t)(end - at));
}

bool gpuc_cache_lookup(gpuc_cache_entry *entry, const gpuc_cache_scope *scope, const gpuc_program_desc *desc,
                       const char *what)
{
    memset(entry, 0, sizeof *entry);
    entry->notes = gpuc_new_text_log();
    entry->desc = desc;
    entry->request = scope->digest;
    gpuc_digest_put(&entry->request, what);
    entry->may_save =
        *scope->id && gpuc_store_is_on() && !gpuc_is_verbatim() && gpuc_make_cache_key(entry, &entry->key);

    gpuc_text stored = GPUC_ZEROED;
    const bool is_stored = entry->may_save && gpuc_store_read(entry->key, &stored);
    const size_t toolchain_size = is_stored ? gpuc_toolchain_check(stored.data) : 0;
    if (toolchain_size)
        gpuc_unpack_cache_entry(entry, stored.data + toolchain_size, stored.data + stored.size);
    else
        gpuc_store_expect_growth();
    gpuc_text_free(&stored);
    const char *outcome = toolchain_size ? "hit" : is_stored ? "stale" : entry->may_save ? "miss" : "unused";
    if (scope->trace)
        fprintf(stderr, "%s:   cache %s: %.*s\n", scope->id, outcome, (int)strcspn(what, "\n"), what);
    return toolchain_size > 0;
}

bool gpuc_cache_save(const gpuc_cache_entry *entry)
{
    gpuc_text stored = GPUC_ZEROED;
    gpuc_digest key;
    /* The key is made again, since an included file may have been edited while the compiler ran. */
    if (!entry->may_save || !gpuc_make_cache_key(entry, &key) || !gpuc_digest_equal(key, entry->key) ||
        !gpuc_toolchain_describe(&stored)) {
        gpuc_text_free(&stored);
        return false;
    }
    gpuc_text_append(&stored, &entry->facts.count, sizeof entry->facts.count);
    for (size_t i = 0; i < entry->facts.count; i++)
        gpuc_text_printf(&stored, "%s%c", entry->facts.items[i], 0);
    gpuc_text_printf(&stored, "%s%c", gpuc_text_string(&entry->notes.text), 0);
    gpuc_text_append(&stored, gpuc_text_string(&entry->code), entry->code.size);
    return gpuc_store_write(key, &stored);
}

void gpuc_cache_close(gpuc_cache_entry *entry, gpuc_text *code, gpuc_log *log)
{
    if (code) gpuc_text_append(code, gpuc_text_string(&entry->code), entry->code.size);
    if (log) log->print(log, "%s", gpuc_text_string(&entry->notes.text));
    gpuc_text_free(&entry->code);
    gpuc_text_free(&entry->notes.text);
    gpuc_names_free(&entry->facts);
}

void gpuc_cache_watch_detours(void (*watcher)(bool is_on_detour))
{
    gpuc_detour_watcher = watcher;
}

bool gpuc_cache_detour(bool is_on_detour)
{
    if (gpuc_detour_watcher) gpuc_detour_watcher(is_on_detour);
    return gpuc_detour_watcher != NULL;
}

gpuc_salt gpuc_new_salt(void)
{
    static uint64_t count;
    gpuc_salt salt = GPUC_ZEROED;
    if (gpuc_is_verbatim()) return salt;
    const uint64_t bits =
        gpuc_mix(gpuc_os_process_id() << 32 ^ count++) ^ (uint64_t)gpuc_os_calendar_nanoseconds();
    snprintf(salt.option, sizeof salt.option, "-DGPUC_BUILD_%016llx", (unsigned long long)bits);
    return salt;
}
