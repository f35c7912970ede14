/* The processor that this process runs on. The folder that is named after its family, such as x86, implements this.
 * Any thread may call. */
#pragma once

#include <stdint.h>

typedef struct {
    const char *name;  /* for settings and options, such as "avx512" */
    const char *title; /* for people, such as "AVX-512" */
    unsigned vector_bytes;
} lw_instruction_set;

/* The family's, in the order of lw_cpu_isa. Each includes those before it. */
extern const lw_instruction_set lw_instruction_sets[];
extern const unsigned lw_instruction_set_count;
/* For the table of settings: all their names with bars between them, and the last one. */
extern const char lw_instruction_set_names[], lw_last_instruction_set_name[];

typedef struct {
    char name[64], vendor[16];
    uint32_t vendor_id;       /* as on the PCI bus; 0 if unknown */
    unsigned instruction_set; /* the index of the newest that both the processor and the system support */
} lw_processor;

const lw_processor *lw_host_processor(void);

/* For each turn of a loop that spins until another thread acts. */
void lw_pause(void);
