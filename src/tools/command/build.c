/* `lanework build`: compiles a file as the driver would, and says what the compiler did with each kernel. */
#include "abi/binary.h"
#include "abi/client.h"
#include "abi/cpu_choice.h"
#include "abi/features.h"
#include "abi/spirv.h"
#include "base/file.h"
#include "base/text_file.h"
#include "base/why.h"
#include "tools/command/build_report.h"
#include "tools/command/cli.h"
#include "tools/command/values.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    lw_output output;
    bool is_of_kernels; /* rather than of the program */
    bool is_text;
} product;

static const product products[] = {
    {"ir", LW_OUTPUT_IR, true, true},
    {"asm", LW_OUTPUT_ASSEMBLY, true, true},
    {"ptx", LW_OUTPUT_ASSEMBLY, true, true},
    {"object", LW_OUTPUT_DEFAULT, true, false},
    {"portable-ir", LW_OUTPUT_IR, false, true},
    {"spirv", LW_OUTPUT_SPIRV, false, false},
    {"binary", LW_OUTPUT_DEFAULT, false, false},
};

static struct {
    const char *options, *kernel, *group_size, *isa, *emit, *print_after, *output;
    lw_option_list definitions, folders, fixed;
    long long width;
    bool json, may_alias, costs, quick;
} given;

typedef struct {
    const product *product; /* NULL for the report */
    lw_cpu_variant variant; /* with the sizes that were given, or zeros */
    uint32_t sm;            /* the GPU's compute capability, or 0 for the CPU */
    lw_text source, options, emitted;
    lw_outcome built;
    lw_binary binary;
    lw_build_report report;
} job;

/* In place of the report. */
static bool prints_insides(void) {
    return given.emit || given.print_after || given.costs;
}

static uint32_t largest_group(const job *job) {
    return job->sm ? LW_CUDA_MAX_GROUP_SIZE : LW_CPU_MAX_GROUP_SIZE;
}

static int choose_variant(job *job) {
    lw_cpu_variant *variant = &job->variant;
    variant->width = given.width ? (uint32_t)given.width : lw_cpu_wanted_width();
    variant->facts = LW_CPU_ZERO_OFFSET | LW_CPU_SMALL_RANGE | LW_CPU_SMALL_OBJECTS;
    variant->facts |= given.may_alias ? 0 : LW_CPU_DISTINCT_BUFFERS;
    if (given.width & (given.width - 1))
        return lw_cli_usage_error("--width takes a power of two, not %lld", given.width);
    if (given.width && job->sm)
        return lw_cli_usage_error("--width is for the CPU; a GPU runs %d work-items in step", LW_CUDA_WARP_SIZE);
    if (given.costs && job->sm)
        return lw_cli_usage_error("--costs is for the CPU; a GPU has no tiles");
    if (given.fixed.count && (job->sm || given.fixed.count > LW_MOST_VALUES))
        return lw_cli_usage_error("--fix is for the CPU, and for up to %d values", LW_MOST_VALUES);
    if (given.quick && job->sm)
        return lw_cli_usage_error("--quick is for the CPU; a GPU always gets the best code");
    if (given.group_size && !(variant->work_dim = lw_parse_extent(given.group_size, largest_group(job), variant->size)))
        return lw_cli_usage_error("--group-size takes up to three numbers, as in 16x16, with a product up to %u",
                                  largest_group(job));
    return LW_EXIT_FINE;
}

static int choose_machine(job *job) {
    bool wants_ptx = given.emit && strcmp(given.emit, "ptx") == 0;
    if (!given.isa)
        given.isa = wants_ptx ? "sm_90" : lw_cpu_isa_name(lw_cpu_usable_isa());
    for (job->variant.isa = 0; !wants_ptx && job->variant.isa < lw_instruction_set_count; job->variant.isa++)
        if (strcmp(given.isa, lw_cpu_isa_name(job->variant.isa)) == 0)
            return LW_EXIT_FINE;
    const char *rest = lw_starts_with(given.isa, "sm_") ? given.isa + strlen("sm_") : "";
    job->sm = lw_take_number(&rest, UINT32_MAX);
    if (job->sm >= LW_CUDA_OLDEST_SM && !*rest)
        return LW_EXIT_FINE;
    if (wants_ptx)
        return lw_cli_usage_error("--isa takes a GPU from sm_%d on, not '%s'", LW_CUDA_OLDEST_SM, given.isa);
    return lw_cli_usage_error("--isa takes %s or a GPU from sm_%d on, not '%s'", lw_instruction_set_list,
                              LW_CUDA_OLDEST_SM, given.isa);
}

static int choose_product(job *job) {
    for (size_t i = 0; given.emit && i < LW_COUNT(products); i++)
        if (strcmp(given.emit, products[i].name) == 0)
            job->product = &products[i];
    if (given.emit && !job->product)
        return lw_cli_usage_error("--emit does not know '%s'", given.emit);
    if (given.print_after && !*given.print_after)
        return lw_cli_usage_error("--print-after needs the name of a pass, or all");
    if (given.output && strcmp(given.output, "-") == 0)
        given.output = NULL;
    if (job->product && !job->product->is_text && !given.output)
        return lw_cli_usage_error("--emit %s needs --output and a file", given.emit);
    if (job->product && given.print_after && !(job->product->is_of_kernels && job->product->is_text))
        return lw_cli_usage_error("--print-after does not go with --emit %s", given.emit);
    if (job->product && given.kernel && !job->product->is_of_kernels)
        return lw_cli_usage_error("--emit %s is of the whole program, and takes no --kernel", given.emit);
    if (given.costs && (given.emit || given.print_after))
        return lw_cli_usage_error("--costs goes with neither --emit nor --print-after");
    if (given.output && !prints_insides())
        return lw_cli_usage_error("--output needs --emit or --print-after, or else --costs");
    return LW_EXIT_FINE;
}

static void add_quoted_options(lw_text *options, const char *name, const lw_option_list *values) {
    for (size_t i = 0; i < values->count; i++) {
        lw_text_format(options, " %s \"", name);
        for (const char *at = values->items[i]; *at; at++)
            lw_text_format(options, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
        lw_text_add(options, "\"");
    }
}

static bool ask(const lw_request *request, lw_outcome *outcome, lw_text *log) {
    lw_ask_compiler(request, outcome);
    lw_text_append(log, outcome->log.data, outcome->log.size);
    return outcome->reply.status == LW_REPLY_DONE;
}

static bool build_program(job *job, const char *path, lw_output output, lw_outcome *outcome) {
    lw_input input = {path, lw_bytes_of_text(&job->source)};
    lw_request request = {
        .kind = lw_looks_like_binary(input.bytes) ? LW_REQUEST_LINK : LW_REQUEST_BUILD,
        .target = job->sm ? LW_TARGET_CUDA : LW_TARGET_CPU,
        .output = output,
        .input_count = 1,
        .inputs = &input,
        .options = lw_text_string(&job->options),
    };
    if (request.kind == LW_REQUEST_BUILD && lw_ends_with(path, ".clcpp") && !strstr(request.options, "-cl-std=")) {
        lw_text_add(&job->options, " -cl-std=CLC++2021");
        request.options = lw_text_string(&job->options);
    }
    return ask(&request, outcome, &job->report.log);
}

/* The variant that a launch of this kernel would ask for. */
static lw_cpu_variant variant_for(const job *job, const lw_kernel_info *kernel) {
    lw_cpu_variant variant = job->variant;
    if (kernel->required_group_size[0]) {
        memcpy(variant.size, kernel->required_group_size, sizeof variant.size);
        variant.work_dim = variant.size[2] > 1 ? 3 : variant.size[1] > 1 ? 2 : 1;
    }
    variant.work_dim = variant.work_dim ? variant.work_dim : 1;
    for (uint32_t i = 0; i < 3 && !job->sm && !(kernel->flags & LW_KERNEL_OBSERVES_GROUP); i++)
        variant.size[i] = lw_cpu_extent_class(i < variant.work_dim ? UINT32_MAX : 1);
    return variant;
}

static lw_cuda_variant for_gpu(const job *job, lw_cpu_variant variant) {
    return (lw_cuda_variant){
        .sm = job->sm,
        .facts = LW_CUDA_PLAIN_RANGE | (given.may_alias ? 0 : LW_CUDA_DISTINCT_BUFFERS),
        .work_dim = variant.work_dim,
        .size = {variant.size[0], variant.size[1], variant.size[2]},
    };
}

static void check_required_group(job *job, const lw_kernel_info *kernel) {
    const uint32_t *size = kernel->required_group_size;
    if ((double)size[0] * size[1] * size[2] > largest_group(job))
        lw_text_format(&job->report.log,
                       "warning: no launch of '%s' can succeed: it requires groups of over %u work-items\n",
                       kernel->name, largest_group(job));
}

/* A value is taken as the driver's log names it. */
static bool fix_value(const lw_kernel_info *kernel, const char *assignment, lw_alternative *alternative) {
    for (uint32_t number = 0; number < LW_VALUE_ARGUMENTS + kernel->argument_count; number++) {
        if (number >= LW_VALUE_ARGUMENTS &&
            !(kernel->arguments[number - LW_VALUE_ARGUMENTS].flags & LW_ARGUMENT_INTEGER))
            continue;
        lw_text start = {0};
        lw_name_value(number, kernel, &start);
        lw_text_add(&start, "=");
        const char *digits = lw_starts_with(assignment, lw_text_string(&start)) ? assignment + start.size : NULL;
        lw_text_free(&start);
        if (!digits)
            continue;
        char *end;
        alternative->fixed[alternative->fixed_count++] = (lw_fixed_value){number, strtoull(digits, &end, 0)};
        return end > digits && !*end;
    }
    return false;
}

static bool fix_values(job *job, const lw_kernel_info *kernel, lw_alternative *alternative) {
    for (size_t i = 0; i < given.fixed.count; i++)
        if (!fix_value(kernel, given.fixed.items[i], alternative))
            return lw_refuse(&job->report.log, "error: --fix %s gives no integer argument of '%s' a whole number\n",
                             given.fixed.items[i], kernel->name);
    return true;
}

static bool compile_kernel(job *job, const lw_kernel_info *kernel) {
    check_required_group(job, kernel);
    bool emits = job->product && job->product->is_of_kernels;
    lw_text excerpt = {0};
    lw_binary_write_excerpt(&job->binary, kernel, &excerpt);
    lw_request request = {
        .kind = LW_REQUEST_CODE,
        .target = job->binary.target,
        .output = emits ? job->product->output : LW_OUTPUT_DEFAULT,
        .input_count = 1,
        .inputs = &(lw_input){"the program", excerpt.failed ? job->built.reply.output : lw_bytes_of_text(&excerpt)},
        .kernel = kernel->name,
        .variant = variant_for(job, kernel),
        .cuda_variant = for_gpu(job, variant_for(job, kernel)),
        .allows_quick = given.quick ? LW_QUICK_ALWAYS : LW_QUICK_OFF,
        .prints_costs = given.costs,
        .print_after = given.print_after,
    };
    lw_apply_settings(&request);
    lw_outcome outcome = {0};
    bool done = fix_values(job, kernel, &request.alternative) && ask(&request, &outcome, &job->report.log);
    if (done) {
        lw_text_add(&job->emitted, outcome.reply.printed);
        lw_text_append(&job->emitted, outcome.reply.output.data, emits ? outcome.reply.output.size : 0);
        lw_report_kernel(&job->report, kernel, &outcome.reply);
    }
    lw_outcome_free(&outcome);
    lw_text_free(&excerpt);
    return done;
}

static bool refuse_kernel_name(job *job) {
    lw_text_format(&job->report.log, "error: no kernel is named '%s'", given.kernel);
    for (uint32_t i = 0; i < job->binary.kernel_count; i++)
        lw_text_format(&job->report.log, "%s%s", i ? ", " : "; choose from ", job->binary.kernels[i].name);
    lw_text_add(&job->report.log, "\n");
    return false;
}

static bool compile_kernels(job *job) {
    const char *flaw = lw_binary_read(job->built.reply.output, &job->binary);
    if (!flaw && given.kernel && !lw_binary_find_kernel(&job->binary, given.kernel))
        return refuse_kernel_name(job);
    if (!flaw && job->product && !job->product->is_text && !given.kernel && job->binary.kernel_count != 1)
        flaw = job->binary.kernel_count ? "an object holds one kernel: name it with --kernel"
                                        : "the file has no kernel to make an object of";
    if (!flaw && prints_insides() && job->binary.kernel_count == 0)
        lw_text_add(&job->report.log, "warning: the file has no kernel; --emit portable-ir shows its functions\n");
    if (flaw)
        lw_text_format(&job->report.log, "error: %s\n", flaw);
    bool done = !flaw;
    for (uint32_t i = 0; done && i < job->binary.kernel_count; i++)
        if (!given.kernel || strcmp(given.kernel, job->binary.kernels[i].name) == 0)
            done = compile_kernel(job, &job->binary.kernels[i]);
    return done;
}

/* A damaged binary is left to the compiler. */
static bool is_for_other_device(const job *job, lw_bytes source) {
    lw_binary binary = {0};
    bool differs = !lw_binary_read(source, &binary) && (binary.target == LW_TARGET_CUDA) != (job->sm != 0);
    lw_binary_free(&binary);
    return differs;
}

static bool compile(job *job, const char *path) {
    bool is_of_program = job->product && !job->product->is_of_kernels;
    lw_bytes source = lw_bytes_of_text(&job->source);
    bool is_compiled = lw_is_spirv(source) || lw_looks_like_binary(source);
    /* Clang would complain of each byte of a foreign binary. */
    if (!is_compiled && !lw_is_padded_text(source.data, source.size))
        return lw_refuse(&job->report.log, "error: %s is neither text, nor SPIR-V, nor a binary of Lanework's\n", path);
    if (lw_looks_like_binary(source) && is_for_other_device(job, source))
        return lw_refuse(&job->report.log, "error: %s is a binary for %s\n", path,
                         job->sm ? "the CPU, and not for a GPU" : "a GPU: name one with --isa, as in sm_90");
    if (is_compiled && is_of_program && job->product->output == LW_OUTPUT_SPIRV)
        return lw_refuse(&job->report.log, "error: SPIR-V is made from source only\n");
    if (!build_program(job, path, is_of_program ? job->product->output : LW_OUTPUT_DEFAULT, &job->built))
        return false;
    if (!is_of_program)
        return compile_kernels(job);
    lw_text_append(&job->emitted, job->built.reply.output.data, job->built.reply.output.size);
    return true;
}

static int deliver(job *job, bool built) {
    bool emits = prints_insides();
    if (built && given.output && !lw_file_write(given.output, job->emitted.data, job->emitted.size, 0666))
        return lw_cli_fail("cannot write %s: %s", given.output, strerror(errno));
    const char *emitted = built && emits && !given.output ? lw_text_string(&job->emitted) : NULL;
    if (given.json) {
        lw_text json = lw_finish_json_report(&job->report, built, emitted);
        return lw_cli_print(&json) || !built ? LW_EXIT_FAILED : LW_EXIT_FINE;
    }
    fputs(lw_text_string(&job->report.log), stderr);
    if (!built)
        return LW_EXIT_FAILED;
    if (!emits && job->binary.kernel_count == 0)
        lw_text_add(&job->report.text, "The file builds, but has no kernel.\n");
    return lw_cli_print(emitted ? &job->emitted : &job->report.text);
}

static int run(int count, char **operands) {
    (void)count;
    static job job;
    int status = choose_product(&job);
    status = status ? status : choose_machine(&job);
    status = status ? status : choose_variant(&job);
    if (status)
        return status;
    bool is_piped = strcmp(operands[0], "-") == 0;
    if (!lw_file_read(lw_cli_input_path(operands[0]), LW_MAX_SOURCE_SIZE, &job.source))
        return errno == EFBIG
                   ? lw_cli_fail("%s is larger than the limit of %zu MiB", operands[0], LW_MAX_SOURCE_SIZE >> 20)
                   : lw_cli_fail("cannot read %s: %s", operands[0], strerror(errno));
    add_quoted_options(&job.options, "-D", &given.definitions);
    add_quoted_options(&job.options, "-I", &given.folders);
    lw_text_format(&job.options, " %s", given.options ? given.options : "");
    lw_start_report(&job.report, operands[0], given.isa);
    return deliver(&job, compile(&job, is_piped ? "<source>" : operands[0]));
}

const lw_subcommand lw_build_subcommand = {
    .name = "build",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "compile a file of kernels, and say what the compiler did with each",
    .details = "FILE is OpenCL C, C++ for OpenCL (.clcpp), SPIR-V or a program binary; - reads standard input.\n"
               "For each kernel it prints how many work-items run in step, and the lines that cost gathers or\n"
               "stayed scalar, with the reason. Code is made for a large launch with no offset, of as many\n"
               "dimensions as --group-size has.",
    .options =
        (const lw_option[]){
            {"options", 0, "TEXT", "build options, as for clBuildProgram", .string = &given.options},
            {"define", 'D', "NAME[=VALUE]", "define a macro", .list = &given.definitions},
            {"include", 'I', "FOLDER", "look for headers there", .list = &given.folders},
            {"kernel", 'k', "NAME", "only this kernel", .string = &given.kernel},
            {"group-size", 0, "SIZE", "for groups of 64, 16x16, ... (default: any, in one dimension)",
             .string = &given.group_size},
            {"width", 0, "N", "work-items in step (default: the compiler chooses)", .integer = &given.width, .least = 1,
             .most = 64},
            {"isa", 0, "NAME", ", or a GPU as in sm_90 (default: this CPU's)", .help_start = lw_instruction_set_list,
             .string = &given.isa},
            {"fix", 0, "NAME=VALUE", "take an integer argument for a constant", .list = &given.fixed},
            {"may-alias", .help = "for a launch whose buffers may overlap", .flag = &given.may_alias},
            {"quick", .help = "the quick code that a first launch may get, and not the best", .flag = &given.quick},
            {"emit", 0, "WHAT", "ir, asm, ptx or object of each kernel; portable-ir, spirv or binary of the program",
             .string = &given.emit},
            {"print-after", 0, "PASS", "print the IR after this pass, or after all", .string = &given.print_after},
            {"costs", .help = "print the tiles that the compiler weighed, with their costs", .flag = &given.costs},
            {"output", 'o', "FILE", "write what is emitted there", .string = &given.output,
             .writes = LW_WRITES_FILE_OR_STREAM},
            {"json", .help = "report as JSON", .flag = &given.json},
            {0},
        },
    .run = run,
};
