/* The processor that this process runs on. The folder that is named after its family, such as x86, implements this.
 * Any thread may call. */
#pragma once

#include <stdint.h>

typedef struct {
    const char *name;  /* for settings and options, such as "avx512" */
    const char *title; /* for people, such as "AVX-512" */
    unsigned vector_bytes;
} lw_instruction_set;

/* The family's, oldest first. Each includes those before it. */
extern const lw_instruction_set lw_instruction_sets[];
extern const unsigned lw_instruction_set_count;
/* For the table of settings: all their names with bars between them, and the last one. */
extern const char lw_instruction_set_names[], lw_last_instruction_set_name[];
/* For sentences: their names with commas between them. */
extern const char lw_instruction_set_list[];

typedef struct {
    char name[64], vendor[16];
    uint32_t vendor_id;          /* as on the PCI bus; 0 if unknown */
    unsigned instruction_set;    /* the index of the newest that both the processor and the system support */
    unsigned float_vector_bytes; /* of its widest vector of floats, which a set that it has only in part may offer */
} lw_processor;

const lw_processor *lw_host_processor(void);

/* For each turn of a loop that spins until another thread acts. */
void lw_pause(void);

/* Of Lanework's CPU device while it answers as a GPU. It spells "Lane", and is too large to be any PCI vendor's. */
enum { LW_CPU_AS_GPU_VENDOR_ID = 0x4c616e65 };
