# Writes OUTPUT, a C file that embeds the bitcode files MODULES and lists the functions that NM finds in them.
set(number 0)
foreach(module IN LISTS MODULES)
    # The hash lets a compiler cache see that the included file has changed.
    file(SHA256 ${module} hash)
    file(SIZE ${module} size)
    string(APPEND data "EMBED(module_${number}, \"${module}\", \"${hash}\");\n")
    string(APPEND module_rows "    {module_${number}, ${size}},\n")

    execute_process(COMMAND ${NM} --defined-only --extern-only --just-symbol-name ${module}
                    OUTPUT_VARIABLE symbols OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    string(REPLACE "\n" ";" symbols "${symbols}")
    foreach(symbol IN LISTS symbols)
        if(DEFINED home_of_${symbol})
            message(FATAL_ERROR "${symbol} is defined in both ${home_of_${symbol}} and ${module}")
        endif()
        set(home_of_${symbol} ${module})
        list(APPEND symbol_rows "    {\"${symbol}\", ${number}},\n")
    endforeach()
    math(EXPR number "${number} + 1")
endforeach()

list(SORT symbol_rows)
list(LENGTH symbol_rows symbol_count)
list(JOIN symbol_rows "" symbol_rows)
file(WRITE ${OUTPUT} "/* Made by embed.cmake. */
#include \"base/os/assembly.h\"
#include \"compiler/library/library.h\"

#define EMBED(name, path, hash) \\
    LW_ASSEMBLE_CONSTANTS(\".balign 8\\n\" #name \": .incbin \\\"\" path \"\\\" /* \" hash \" */\"); \\
    extern const char name[] __attribute__((visibility(\"hidden\")))

${data}
const lw_library_module lw_library_modules[] = {
${module_rows}};
const size_t lw_library_module_count = ${number};

const lw_library_symbol lw_library_symbols[] = {
${symbol_rows}};
const size_t lw_library_symbol_count = ${symbol_count};
")
