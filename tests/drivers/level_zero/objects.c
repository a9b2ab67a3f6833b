/* Who is alive, and whose child each is. */
#include "stand_in.h"

#include <stdio.h>

object *live_objects;

void breach(const char *function, const char *text)
{
    fprintf(stderr, "the Level Zero stand-in, in %s, requires %s\n", function, text);
    abort();
}

bool is_told_to_fail(const char *function)
{
    const char *chosen = getenv("STAND_IN_FAIL");
    return chosen && strcmp(chosen, function) == 0;
}

void *create(object_kind kind, void *parent, size_t size)
{
    object *made = calloc(1, size);
    REQUIRE(made);
    *made = (object){.kind = kind, .parent = parent, .next = live_objects};
    return live_objects = made;
}

void *live(object_kind kind, void *handle)
{
    object *found = live_objects;
    while (found && found != handle)
        found = found->next;
    REQUIRE(found && found->kind == kind);
    return found;
}

void destroy(object *doomed)
{
    REQUIRE(!doomed->used_by);
    for (object **link = &live_objects; *link;) {
        REQUIRE((*link)->parent != doomed);
        if (*link == doomed)
            *link = doomed->next;
        else
            link = &(*link)->next;
    }
    free(doomed);
}

cl_context context_of(const object *thing)
{
    return thing->kind == CONTEXT ? ((const device_context *)thing)->context : context_of(thing->parent);
}

allocation *allocation_at(const void *address)
{
    for (object *thing = live_objects; thing; thing = thing->next) {
        allocation *memory = (allocation *)thing;
        if (thing->kind == MEMORY && (uintptr_t)address - (uintptr_t)memory->start < memory->size)
            return memory;
    }
    return NULL;
}

void add_allocation(void *parent, void *start, size_t size)
{
    allocation *memory = create(MEMORY, parent, sizeof *memory);
    memory->start = start;
    memory->size = size;
}
