/* What the assembler must be told differently for each system's object files. Names and texts are strings.
 *
 *     LW_ASSEMBLE_CONSTANTS(text)        assembles the text among the constants
 *     LW_ASSEMBLE_FUNCTION(name, text)   assembles it as a function that no library exports
 *     LW_LABEL(name)                     within a text, a label that C may use, and that no library exports
 */
#pragma once

/* The build names assembly.h in the target system's folder. */
#include LW_SYSTEM_ASSEMBLY

/* Defines `name` as a string that holds the file. Declare it as `extern const char name[]`. */
#define LW_EMBED_TEXT(name, path) LW_ASSEMBLE_CONSTANTS(LW_LABEL(#name) ".incbin \"" path "\"\n.byte 0")
