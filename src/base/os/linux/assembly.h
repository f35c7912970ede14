/* ELF's directives. */
#pragma once

#define LW_ASSEMBLE_CONSTANTS(text) __asm__(".pushsection .rodata\n" text "\n.popsection")
#define LW_ASSEMBLE_FUNCTION(name, text)                                                     \
    __asm__(".pushsection .text\n.balign 4\n.type " name ", %function\n" LW_LABEL(name) text \
            "\n.size " name ", . - " name "\n.popsection")
#define LW_LABEL(name) ".globl " name "\n.hidden " name "\n" name ":\n"
