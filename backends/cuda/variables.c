/* Carries the values of a program's variables from one of its modules to another. */
#include "backends/cuda/program.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    void *from, *to;
    size_t size;
} gpuc_cu_move;
typedef GPUC_LIST(gpuc_cu_move) gpuc_cu_moves;

static gpuc_status gpuc_cu_plan_moves(const gpuc_cu_program *program, void *to, gpuc_cu_moves *moves,
                                      gpuc_log *log)
{
    const gpuc_cu_driver *driver = program->context->driver;
    const gpuc_names *variables = &program->module.info.variables;
    for (size_t i = 0; i < variables->count; i++) {
        gpuc_cu_move *move = GPUC_PUSH(gpuc_cu_move, *moves);
        size_t size = 0;
        int result =
            driver->calls.variable(&move->from, &move->size, program->module.handle, variables->items[i]);
        if (result == 0) result = driver->calls.variable(&move->to, &size, to, variables->items[i]);
        if (result != 0 && result != GPUC_CU_NOT_FOUND) return GPUC_CU_CHECK(driver, variable, result, log);
        if (result == 0 && size == move->size) continue;
        log->print(
            log, "the value of %s would be lost: name each instance of a template before the first launch\n",
            variables->items[i]);
        return GPUC_REJECTED;
    }
    return GPUC_OK;
}

/* Moves each pointer into one of the old module's variables to the same place in the new module's. */
static void gpuc_cu_relocate(char *bytes, size_t size, const gpuc_cu_moves *moves)
{
    for (size_t at = 0; at + sizeof(uintptr_t) <= size; at += sizeof(uintptr_t)) {
        uintptr_t word;
        memcpy(&word, bytes + at, sizeof word);
        for (size_t i = 0; i < moves->count; i++) {
            const uintptr_t offset = word - (uintptr_t)moves->items[i].from;
            const uintptr_t moved = (uintptr_t)moves->items[i].to + offset;
            if (offset < moves->items[i].size) memcpy(bytes + at, &moved, sizeof moved);
        }
    }
}

gpuc_status gpuc_cu_move_variables(const gpuc_cu_program *program, void *to, gpuc_log *log)
{
    const gpuc_cu_driver *driver = program->context->driver;
    gpuc_cu_moves moves = GPUC_ZEROED;
    gpuc_status status = gpuc_cu_plan_moves(program, to, &moves, log);
    if (!status) status = GPUC_CU_CALL(driver, wait_for_device, (), log);
    for (size_t i = 0; i < moves.count && !status; i++) {
        const gpuc_cu_move *move = &moves.items[i];
        char *bytes = GPUC_NEW(char, move->size + 1);
        status = GPUC_CU_CALL(driver, to_host, (bytes, move->from, move->size, NULL), log);
        if (!status) status = GPUC_CU_CALL(driver, wait_for_device, (), log);
        gpuc_cu_relocate(bytes, move->size, &moves);
        if (!status) status = GPUC_CU_CALL(driver, to_device, (move->to, bytes, move->size, NULL), log);
        if (!status) status = GPUC_CU_CALL(driver, wait_for_device, (), log);
        free(bytes);
    }
    free(moves.items);
    return status;
}
