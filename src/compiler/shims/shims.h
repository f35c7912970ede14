/* The little that Clang and LLVM offer in C++ only. */
#pragma once

#include <llvm-c/TargetMachine.h>
#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    int error; /* an errno, and then nothing else counts */
    bool is_folder;
    uint64_t device, inode; /* equal for two paths to one file */
    const char *text;       /* followed by a NUL */
    size_t size;
} lw_source_file;

typedef struct {
    const char *const *arguments; /* of `clang -cc1` */
    size_t count;
    /* Clang sees no files but those that this gives it. */
    const lw_source_file *(*find)(const char *path);
    /* Leaves out the functions that no kernel needs, which halves the time for sources that include large libraries. */
    bool is_whole_program;
    /* A pointer or an array parameter that names no address space is generic, whatever the language's version. */
    bool has_generic_pointers;
    /* For a run whose log nobody will read if it fails. */
    bool stops_at_first_error;
    /* The IR of a longer source says only the line that it comes from. 0 for no limit. */
    size_t most_tokens_with_columns;
    /* Names that start so have not been declared, and the run stops at the first. Or NULL. */
    const char *undeclared_prefix;
} lw_clang_job;

typedef struct {
    LLVMModuleRef module; /* NULL after an error */
    const char *log;
    unsigned error_count;
    bool lacks_declarations; /* it stopped at such a name */
} lw_clang_result;

/* Runs Clang's front end. */
lw_clang_result lw_run_clang(LLVMContextRef context, const lw_clang_job *job);

/* Gives everything the types that `map` chooses. Functions and variables may be replaced by others of their names. */
void lw_retype_module(LLVMModuleRef module, LLVMTypeRef (*map)(LLVMTypeRef type));

/* For a function or a variable, whose uses stay as they are. */
void lw_move_global(LLVMValueRef global, LLVMModuleRef module);
/* Leaves a declaration of the function or the variable. */
void lw_drop_definition(LLVMValueRef global);
/* As opposed to none, or lines alone. */
bool lw_has_full_debugging_information(LLVMModuleRef module);
/* Like LLVMLinkModules2 for each in turn, but without going through all of `module` each time. Returns success. */
bool lw_link_modules(LLVMModuleRef module, LLVMModuleRef *others, size_t count);

typedef struct {
    LLVMValueRef address;
    LLVMMetadataRef variable, location;
} lw_declaration;

/* Removes one of the #dbg_declare records that stand before the instruction. Returns false if none is left. */
bool lw_take_declaration(LLVMValueRef instruction, lw_declaration *taken);

/* Clears the flags `nnan` and `ninf` of a floating-point instruction. */
void lw_allow_nan_and_infinity(LLVMValueRef instruction);
/* Clears all its flags. */
void lw_clear_fast_math(LLVMValueRef instruction);

/* The copy joins the same module. */
LLVMValueRef lw_clone_function(LLVMValueRef function);
/* Whatever the function's attributes say. */
void lw_inline_call(LLVMValueRef call);

/* Hears of one loop. Either count is 0 where it is not known. */
typedef void lw_rounds_listener(void *context, LLVMBasicBlockRef header, unsigned fixed_rounds, unsigned most_rounds);
void lw_count_rounds(LLVMValueRef function, lw_rounds_listener *listener, void *context);

/* Objects get a section .stack_sizes, with the size of each function's frame. */
void lw_emit_stack_sizes(LLVMTargetMachineRef machine);

/* Calls `handler`, which does not return, when LLVM or Clang runs out of memory. */
void lw_on_failed_allocation(void (*handler)(void));

#ifdef __cplusplus
}
#endif
