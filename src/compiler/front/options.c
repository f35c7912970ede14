/* The options of clBuildProgram, clCompileProgram and clLinkProgram. */
#include "compiler/front/front.h"
#include "compiler/ir/reply.h"

#include <ctype.h>
#include <string.h>

typedef enum {
    PASS_ON,
    PASS_ON_WITH_VALUE, /* joined to it, or the next word */
    KEEP,               /* from Clang */
    SOURCE_PATH,
    STANDARD,
    UNIFORM_GROUPS,
    CREATE_LIBRARY,
    ENABLE_LINK_OPTIONS,
} action;

typedef struct {
    const char *name; /* a final '*' stands for any text */
    action action;
    uint32_t flag; /* the lw_binary_flag that it sets */
} option;

static const option known_options[] = {
    {"-D*", PASS_ON_WITH_VALUE, 0},
    {"-U*", PASS_ON_WITH_VALUE, 0},
    {"-I*", PASS_ON_WITH_VALUE, 0},
    {"-include", PASS_ON_WITH_VALUE, 0},
    {"-w", PASS_ON, 0},
    {"-W*", PASS_ON, 0},
    {"-cl-std=*", STANDARD, 0},
    {"-cl-single-precision-constant", PASS_ON, 0},
    {"-cl-fp32-correctly-rounded-divide-sqrt", PASS_ON, LW_BINARY_DIVIDES_EXACTLY},
    {"-cl-mad-enable", PASS_ON, 0},
    {"-cl-no-signed-zeros", PASS_ON, 0},
    {"-cl-unsafe-math-optimizations", PASS_ON, 0},
    {"-cl-finite-math-only", PASS_ON, 0},
    {"-cl-fast-relaxed-math", PASS_ON, 0},
    {"-cl-uniform-work-group-size", UNIFORM_GROUPS, 0},
    {"-cl-denorms-are-zero", KEEP, LW_BINARY_FLUSHES_DENORMALS},
    {"-cl-opt-disable", KEEP, LW_BINARY_UNOPTIMIZED},
    {"-g", KEEP, LW_BINARY_DEBUG},
    {"-s", SOURCE_PATH, 0},           /* as Intel has it: the file that a debugger shows as the source */
    {"-cl-kernel-arg-info", KEEP, 0}, /* the driver looks for it */
    {"-create-library", CREATE_LIBRARY, 0},
    {"-enable-link-options", ENABLE_LINK_OPTIONS, 0},
    /* These allow what we have no use for, or ask for what we always do. */
    {"-cl-no-subgroup-ifp", KEEP, 0},
    {"-cl-strict-aliasing", KEEP, 0},
    {"-fno-strict-aliasing", KEEP, 0},
    /* Hints to other vendors' compilers, which programs often pass to all. */
    {"-O*", KEEP, 0},
    {"-cl-nv-*", KEEP, 0}, /* the PTX target reads -cl-nv-maxrregcount */
    {"-cl-intel-*", KEEP, 0},
};

static const char *const standards[] = {"CL1.0", "CL1.1", "CL1.2",    "CL2.0",    "CL3.0",
                                        "CL3.1", "CLC++", "CLC++1.0", "CLC++2021"};

#define refuse(...) (lw_error(NULL, __VA_ARGS__), lw_send_failure(LW_REPLY_BAD_OPTIONS))

/* Quotes group a word and are dropped, as in a shell. Single ones inside a definition stay, for -DCOMMA=','. A
 * backslash escapes only a quote, a space or itself, so that it can also stand in a path or a string. */
static const char *read_word(const char *text, char *word) {
    char quote = 0, *end = word;
    bool keeps_quote = false;
    for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
        if (*text == '\\' && text[1] && strchr(quote == '\'' ? "" : "\"' \\", text[1])) {
            *end++ = *++text;
        } else if (quote ? *text == quote : *text == '"' || (*text == '\'' && strchr(text + 1, '\''))) {
            keeps_quote = quote ? keeps_quote : *text == '\'' && strchr(word, '=');
            quote = quote ? '\0' : *text;
            if (keeps_quote)
                *end++ = *text;
        } else {
            *end++ = *text;
        }
    }
    if (quote)
        refuse("a quotation mark in the options is never closed");
    return text;
}

static lw_list split(const char *text) {
    lw_list words = {0};
    char *word = lw_new(char, strlen(text) + 1);
    while (*(text += strspn(text, " \t\n\r\f\v"))) {
        text = read_word(text, word);
        lw_push(&words, word);
        word += strlen(word) + 1;
    }
    return words;
}

static const option *find_option(const char *word) {
    for (const option *candidate = known_options; candidate < known_options + LW_COUNT(known_options); candidate++) {
        size_t length = strcspn(candidate->name, "*");
        if (strncmp(word, candidate->name, length) == 0 && (candidate->name[length] || !word[length]))
            return candidate;
    }
    refuse("unknown option '%s'%s", word, word[0] == '-' ? "" : "; put quotation marks around a value with spaces");
}

static const char *find_standard(const char *name) {
    for (size_t i = 0; i < LW_COUNT(standards); i++)
        if (strcasecmp(name, standards[i]) == 0)
            return standards[i];
    refuse("-cl-std=%s is none of CL1.0, CL1.1, CL1.2, CL2.0, CL3.0, CL3.1, CLC++1.0 and CLC++2021", name);
}

/* Returns how many words it took. */
static size_t take_value(lw_options *options, const option *known, char **words, size_t count) {
    size_t length = strcspn(known->name, "*");
    bool is_joined = words[0][length] != '\0';
    if (!is_joined && count < 2)
        refuse("the option %s needs a value", words[0]);
    char *value = is_joined ? words[0] + length : words[1];
    if (known->action == SOURCE_PATH) {
        options->source_path = value;
    } else {
        lw_push(&options->clang, lw_format("%.*s", (int)length, known->name));
        lw_push(&options->clang, value);
    }
    return is_joined ? 1 : 2;
}

static size_t take_option(lw_options *options, char **words, size_t count) {
    const option *known = find_option(words[0]);
    if (known->action == PASS_ON_WITH_VALUE || known->action == SOURCE_PATH)
        return take_value(options, known, words, count);
    if (known->action == PASS_ON || known->action == UNIFORM_GROUPS)
        lw_push(&options->clang, words[0]);
    if (known->action == STANDARD)
        options->standard = find_standard(strchr(words[0], '=') + 1);
    options->flags |= known->flag;
    options->uniform_groups |= known->action == UNIFORM_GROUPS;
    options->create_library |= known->action == CREATE_LIBRARY;
    options->enable_link_options |= known->action == ENABLE_LINK_OPTIONS;
    return 1;
}

lw_options lw_parse_build_options(const char *text, lw_request_kind kind) {
    lw_options options = {.standard = "CL1.2"};
    lw_list words = split(text);
    for (size_t i = 0; i < words.count;)
        i += take_option(&options, (char **)words.items + i, words.count - i);
    if (options.create_library && kind != LW_REQUEST_LINK)
        refuse("-create-library is an option of clLinkProgram");
    if (options.enable_link_options && !options.create_library)
        refuse("-enable-link-options needs -create-library");
    return options;
}
