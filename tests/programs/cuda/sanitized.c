/* Prints what compute-sanitizer 2025.3 prints of faulty kernels, when tests/drivers/compute-sanitizer runs
 * it. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void report(const char *tool, const char *lines)
{
    static long printed;
    const char *running = getenv("STAND_IN_TOOL"), *limit = getenv("STAND_IN_LIMIT");
    GPUC_EXPECT(GPUC_BUFFER(int, 4) != NULL);
    if (!running || !limit || strcmp(running, tool) != 0 || printed++ >= strtol(limit, NULL, 10)) return;
    for (; *lines; lines += strcspn(lines, "\n") + 1)
        printf("%s %.*s\n", getenv("STAND_IN_PREFIX"), (int)strcspn(lines, "\n"), lines);
    printf("%s \n", getenv("STAND_IN_PREFIX"));
}

static void race(void)
{
    report("racecheck", "Warning: Race reported between Write access at sum(int *)+0x290 in sum.cu:12\n"
                        "    and Read access at sum(int *)+0x2c0 in sum.cu:13 [128 hazards]\n");
}

static void flood(void)
{
    for (int i = 0; i < 4000; i++)
        printf("========= line %d of what this test has to say\n", i);
}

GPUC_TEST(found, stray_read)
{
    report("memcheck", "Invalid __global__ read of size 4 bytes\n"
                       "    at shift(int *)+0xc0 in shift.cu:10\n"
                       "    by thread (231,0,0) in block (3,0,0)\n");
}

GPUC_TEST(found, unset)
{
    report("initcheck", "Uninitialized __global__ memory read of size 4 bytes\n"
                        "    at add(int *)+0x60 in add.cu:8\n");
}

/* These are more than the tool prints in one process. */
GPUC_TEST_GRID(found, race, "n = 1, 2, 3, 4, 5")
{
    race();
}

GPUC_TEST(found, amid_a_flood)
{
    flood();
    race();
    flood();
}

GPUC_TEST(found, wrong_answer)
{
    const char *tool = getenv("STAND_IN_TOOL");
    gpuc_buffer *y = GPUC_BUFFER(int, 4);
    GPUC_FILL(y, i, tool && strcmp(tool, "synccheck") == 0 ? 0 : i);
    GPUC_EXPECT_EACH(y, i, i);
}

GPUC_TEST(sound, talkative)
{
    flood();
    report("", "");
}

GPUC_TEST(sound, untracked)
{
    report("synccheck", "Internal Sanitizer Error: The Sanitizer encountered an error while launching sum\n");
}

GPUC_TEST(sound, allows_races)
{
    GPUC_ALLOW_RACES();
    if (!gpuc_stopped()) race();
}
