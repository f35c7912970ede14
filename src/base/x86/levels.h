/* The four levels of x86-64. They index lw_instruction_sets, and the compiler's table of what each offers. */
#pragma once

enum { LW_X86_SSE2, LW_X86_SSE42, LW_X86_AVX2, LW_X86_AVX512 };
