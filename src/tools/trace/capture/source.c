/* Reading edited sources, and making a source stand alone. */
#include "tools/trace/capture/source.h"

#include "base/map.h"
#include "base/text_file.h"
#include "base/why.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { MAX_SOURCE_SIZE = 64 << 20, MAX_DEPTH = 32 };

bool lw_read_source(const char *path, lw_text *source, lw_text *why) {
    if (!lw_file_read_text(path, MAX_SOURCE_SIZE, source))
        return lw_refuse(why, "cannot read %s: %s", path, errno == EILSEQ ? "it is not text" : strerror(errno));
    return source->size || lw_refuse(why, "%s is empty", path);
}

/* Appends the next of a build's options without its quotes, and returns what follows it; NULL at the end. */
static const char *next_option(const char *options, lw_text *option) {
    while (isspace((unsigned char)*options))
        options++;
    if (!*options)
        return NULL;
    for (bool quoted = false; *options && (quoted || !isspace((unsigned char)*options)); options++) {
        if (*options == '"')
            quoted = !quoted;
        else
            lw_text_append(option, options, 1);
    }
    return options;
}

typedef struct {
    const char *options;
    const lw_header *headers;
    size_t header_count;
    lw_text *result;
    uint64_t open[MAX_DEPTH]; /* the keys of the texts that are being copied */
    int depth;
} inliner;

typedef struct {
    lw_text folder, text;
} included_file;

static bool try_folder(const char *folder, const char *name, included_file *file) {
    file->folder.size = 0;
    lw_text_format(&file->folder, "%s/%s", *name == '/' ? "" : folder, name);
    bool found = !file->folder.failed && lw_file_read_text(file->folder.data, MAX_SOURCE_SIZE, &file->text);
    if (found)
        *strrchr(file->folder.data, '/') = '\0';
    return found;
}

static bool find_file(const inliner *inliner, const char *name, const char *own_folder, included_file *file) {
    for (size_t i = 0; i < inliner->header_count; i++) {
        if (strcmp(inliner->headers[i].name, name) == 0) {
            lw_text_add(&file->text, lw_text_string(&inliner->headers[i].source));
            return true;
        }
    }
    bool found = own_folder && *own_folder && try_folder(own_folder, name, file), is_folder = false;
    lw_text option = {0};
    for (const char *rest = inliner->options; !found && (rest = next_option(rest, &option)); lw_text_free(&option)) {
        const char *word = lw_text_string(&option);
        if (is_folder || (lw_starts_with(word, "-I") && word[2]))
            found = try_folder(is_folder ? word : word + 2, name, file);
        is_folder = strcmp(word, "-I") == 0;
    }
    return found || try_folder(".", name, file);
}

/* What follows the directive's name, or NULL if the line is no such directive. */
static const char *after_directive(const char *line, const char *directive) {
    line += strspn(line, " \t");
    if (*line++ != '#')
        return NULL;
    line += strspn(line, " \t");
    return lw_starts_with(line, directive) ? line + strlen(directive) + strspn(line + strlen(directive), " \t") : NULL;
}

static void copy_text(inliner *inliner, const char *text, const char *name, const char *folder);

/* A file that includes itself must have a guard, which would make the inner copy empty. */
static void copy_file(inliner *inliner, const included_file *file, const char *name) {
    uint64_t key = lw_key_of_string(lw_text_string(&file->text));
    for (int i = 0; i < inliner->depth; i++)
        if (inliner->open[i] == key)
            return;
    inliner->open[inliner->depth++] = key;
    lw_text_format(inliner->result, "#ifndef LW_ONCE_%" PRIx64 "\n#line 1 \"%s\"\n", key, name);
    copy_text(inliner, lw_text_string(&file->text), name, lw_text_string(&file->folder));
    lw_text_add(inliner->result, "\n#endif\n");
    inliner->depth--;
}

static bool try_include(inliner *inliner, const char *line, const char *folder) {
    const char *quote = after_directive(line, "include");
    if (!quote || (*quote != '"' && *quote != '<') || inliner->depth == MAX_DEPTH ||
        inliner->result->size > MAX_SOURCE_SIZE)
        return false;
    lw_text name = {0};
    included_file file = {0};
    lw_text_append(&name, quote + 1, strcspn(quote + 1, "\">\n"));
    bool found = find_file(inliner, lw_text_string(&name), *quote == '"' ? folder : NULL, &file);
    if (found)
        copy_file(inliner, &file, lw_text_string(&name));
    lw_text_free(&name);
    lw_text_free(&file.folder);
    lw_text_free(&file.text);
    return found;
}

static bool ends_in_comment(const char *line, const char *end, bool in_comment) {
    for (const char *at = line; at + 1 < end; at++) {
        if (!in_comment && lw_starts_with(at, "//"))
            break;
        if (lw_starts_with(at, in_comment ? "*/" : "/*")) {
            in_comment = !in_comment;
            at++;
        }
    }
    return in_comment;
}

static void copy_text(inliner *inliner, const char *text, const char *name, const char *folder) {
    bool in_comment = false;
    for (unsigned number = 1; *text; number++) {
        const char *end = strchrnul(text, '\n'), *pragma = after_directive(text, "pragma");
        end += *end == '\n';
        bool starts_in_comment = in_comment;
        in_comment = ends_in_comment(text, end, in_comment);
        bool is_code = !starts_in_comment && !in_comment;
        if (is_code && try_include(inliner, text, folder))
            lw_text_format(inliner->result, "#line %u \"%s\"\n", number + 1, name);
        else if (is_code && inliner->depth && pragma && lw_starts_with(pragma, "once"))
            lw_text_format(inliner->result, "#define LW_ONCE_%" PRIx64 "\n", inliner->open[inliner->depth - 1]);
        else
            lw_text_append(inliner->result, text, end - text);
        text = end;
    }
}

void lw_inline_includes(const char *source, const char *options, const lw_header *headers, size_t header_count,
                        lw_text *result) {
    inliner inliner = {.options = options, .headers = headers, .header_count = header_count, .result = result};
    copy_text(&inliner, source, "source", NULL);
}
