/* x86-64 objects, as the psABI describes them. */
#include "driver/cpu/machine_code.h"

#include <string.h>

const lw_code_format lw_host_code_format = {
    .name = "x86-64",
    .elf_machine = 62,
    .jump_size = 8,
    .frame_extras = 256, /* the return address and the red zone */
};

/* The psABI's names, less R_X86_64_. */
enum {
    ABSOLUTE_64 = 1,
    PC32 = 2,
    PLT32 = 4,
    GOTPCREL = 9,
    PC64 = 24,
    GOTOFF64 = 25,
    GOTPC32 = 26,
    GOTPCRELX = 41,
    REX_GOTPCRELX = 42,
};

void lw_write_jump(char *jump, const uintptr_t *slot) {
    static const unsigned char opcode[] = {0xff, 0x25}; /* jmp *distance(%rip) */
    const char *next_instruction = jump + sizeof opcode + sizeof(int32_t);
    int32_t distance = (int32_t)((const char *)slot - next_instruction);
    memcpy(jump, opcode, sizeof opcode);
    memcpy(jump + sizeof opcode, &distance, sizeof distance);
}

/* Stores how far the target, plus the addend, lies from the origin. */
static bool patch(const lw_relocation *relocation, uintptr_t target, uintptr_t origin, size_t size) {
    uint64_t distance = target + relocation->addend - origin;
    bool fits = size == sizeof distance || (int64_t)distance == (int32_t)distance;
    if (!fits || size > relocation->room)
        return false;
    memcpy(relocation->place, &distance, size);
    return true;
}

bool lw_apply_relocation(const lw_relocation *relocation) {
    uintptr_t place = (uintptr_t)relocation->place;
    switch (relocation->type) {
    case ABSOLUTE_64:
        return patch(relocation, relocation->symbol, 0, 8);
    case PC64:
        return patch(relocation, relocation->symbol, place, 8);
    case PC32:
        return patch(relocation, relocation->symbol, place, 4);
    case PLT32:
        return patch(relocation, relocation->callee, place, 4);
    case GOTPCREL:
    case GOTPCRELX:
    case REX_GOTPCRELX:
        return patch(relocation, relocation->slot, place, 4);
    case GOTPC32:
        return patch(relocation, relocation->table, place, 4);
    case GOTOFF64:
        return patch(relocation, relocation->symbol, relocation->table, 8);
    default:
        return false;
    }
}
