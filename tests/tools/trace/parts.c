/* The tracer's reading of text, and captures that are wrong inside a right checksum. */
#include "base/file.h"
#include "base/wire.h"
#include "support/check.h"
#include "tools/trace/capture/capture.h"
#include "tools/trace/capture/source.h"
#include "tools/trace/functions.h"

#include <stdlib.h>
#include <string.h>

TEST(declarations_are_understood) {
    lw_describe_functions();
    const lw_function *map = &lw_functions[LW_clEnqueueMapBuffer], *free_svm = &lw_functions[LW_clEnqueueSVMFree];
    CHECK(map->role == LW_ROLE_TRANSFERS && map->blocking == 2 && map->size == 5 && map->event == 8);
    CHECK_STRING(map->parameters[7].type, "const cl_event *");
    CHECK(free_svm->parameter_count == 8 && free_svm->event == 7);
    CHECK_EQUAL(lw_functions[LW_clUnloadCompiler].parameter_count, 0);
    CHECK_EQUAL(lw_functions[LW_clEnqueueReadBufferRect].parameter_count, LW_MAX_FUNCTION_PARAMETERS);
}

TEST(any_white_space_parts_options) {
    lw_text path = {0}, options = {0}, result = {0};
    lw_text_format(&path, "%s/spaced.h", lw_test_folder());
    REQUIRE(lw_file_write(path.data, "int spaced;", strlen("int spaced;"), 0600));
    lw_text_format(&options, "-w\v-I\f\"%s\"", lw_test_folder());
    lw_inline_includes("#include <spaced.h>\n", options.data, NULL, 0, &result);
    CHECK_CONTAINS(result.data, "int spaced;");
    lw_text_free(&path);
    lw_text_free(&options);
    lw_text_free(&result);
}

TEST(no_field_leads_out_of_a_capture) {
    lw_text path = {0}, file = {0}, why = {0};
    lw_text_format(&path, "%s/capture", lw_test_folder());
    lw_saved_memory memory = {.type = CL_MEM_OBJECT_BUFFER, .before = {.data = "12345678", .size = 8}};
    lw_saved_argument argument = {.kind = LW_SAVED_MEMORY, .offset = 4, .size = 4};
    lw_capture original = {.range = {1, {8}, {0}},
                           .unit_count = 1,
                           .memory_count = 1,
                           .argument_count = 1,
                           .units = &(lw_saved_unit){0},
                           .memories = &memory,
                           .arguments = &argument};
    REQUIRE(lw_capture_save(&original, path.data, &why) && lw_file_read(path.data, 1 << 20, &file));
    lw_bytes fields = lw_bytes_of_text(&file);
    REQUIRE(lw_unseal(&fields));
    for (size_t i = 0; i < fields.size; i++) {
        lw_text changed = {0};
        lw_text_append(&changed, fields.data, fields.size);
        changed.data[i] ^= 0x41;
        lw_seal(&changed);
        REQUIRE(lw_file_write(path.data, changed.data, changed.size, 0600));
        lw_capture loaded = {0};
        why.size = 0;
        if (lw_capture_load(&loaded, path.data, &why))
            CHECK(loaded.range.dimensions == 1 && loaded.arguments->memory == 0 && loaded.arguments->offset == 4 &&
                  loaded.arguments->size == 4 && loaded.memories->before.size == 8);
        else
            CHECK_CONTAINS(why.data, path.data);
        lw_capture_free(&loaded);
        lw_text_free(&changed);
    }
    lw_text_free(&path);
    lw_text_free(&file);
    lw_text_free(&why);
}

TEST(a_view_lies_within_an_earlier_object) {
    static const struct {
        uint32_t owner, offset;
        bool loads;
    } cases[] = {{0, 4, true}, {0, 8, false}, {1, 0, false}, {2, 0, false}, {3, 0, false}, {4, 0, false}};
    const lw_text bytes = {.data = "12345678", .size = 8};
    const lw_saved_memory view = {CL_MEM_OBJECT_IMAGE2D, .before = bytes, .is_view = true, .row_pitch = 256};
    lw_saved_memory memories[] = {{CL_MEM_OBJECT_BUFFER, .before = bytes}, {LW_SVM_TYPE, .before = bytes}, view, view};
    lw_capture original = {
        .range = {1, {8}, {0}}, .unit_count = 1, .memory_count = 4, .units = &(lw_saved_unit){0}, .memories = memories};
    lw_text path = {0}, why = {0};
    lw_text_format(&path, "%s/views", lw_test_folder());
    for (size_t i = 0; i < LW_COUNT(cases); i++) {
        memories[3].owner = cases[i].owner;
        memories[3].offset = cases[i].offset;
        lw_capture loaded = {0};
        REQUIRE(lw_capture_save(&original, path.data, &why));
        if (CHECK_EQUAL(lw_capture_load(&loaded, path.data, &why), cases[i].loads) && cases[i].loads)
            CHECK(loaded.memories[3].is_view && loaded.memories[3].offset == 4 && loaded.memories[3].row_pitch == 256);
        lw_capture_free(&loaded);
    }
    lw_text_free(&path);
    lw_text_free(&why);
}
