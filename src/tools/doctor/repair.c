/* A repair is a few steps. They are recorded before they are taken, and taking back a step that was never taken does
 * nothing, so --undo is right even after a run that was cut short. */
#include "tools/doctor/journal.h"
#include "tools/doctor/system.h"

#include <string.h>

static lw_pool_list plan(const lw_repair *repair) {
    lw_pool_list steps = {0};
    if (repair->set_aside)
        lw_pool_list_add(&steps, LW_NEW(lw_step, LW_STEP_MOVE, *repair->set_aside, lw_place_aside(repair->set_aside)));
    if (!repair->create)
        return steps;
    lw_pool_list folders = lw_missing_folders(repair->create);
    lw_each_item (const lw_icd_place, folder, folders)
        lw_pool_list_add(&steps, LW_NEW(lw_step, LW_STEP_CREATE, *folder, {.name = ""}));
    lw_pool_list_add(&steps, LW_NEW(lw_step, LW_STEP_CREATE, *repair->create, {.name = repair->library}));
    return steps;
}

static const char *describe(const lw_step *step) {
    const char *place = lw_describe_place(&step->place);
    if (step->kind == LW_STEP_MOVE)
        return lw_phrase("move %s to %s", place, lw_describe_place(&step->other));
    if (*step->other.name)
        return lw_phrase("create %s, which registers %s", place, step->other.name);
    return lw_phrase("make the folder %s", place);
}

static const char *take(const lw_step *step) {
    if (step->kind == LW_STEP_MOVE)
        return lw_move_place(&step->place, &step->other);
    return lw_create_place(&step->place, step->other.name);
}

/* What someone has rewritten or removed since is their doing. */
static bool is_in_effect(const lw_step *step) {
    if (step->kind == LW_STEP_MOVE)
        return lw_place_exists(&step->other);
    return lw_place_is_as_created(&step->place, step->other.name);
}

static const char *take_back(const lw_step *step) {
    if (step->kind == LW_STEP_CREATE)
        return lw_remove_place(&step->place);
    if (lw_place_exists(&step->place))
        return lw_phrase("%s has been written since; move it away and try again", lw_describe_place(&step->place));
    return lw_move_place(&step->other, &step->place);
}

/* Returns the steps that could not be taken back, in their order. */
static lw_pool_list take_all_back(lw_pool_list steps, FILE *stream, lw_pool_list *changes) {
    lw_pool_list stuck = {0}, ordered = {0};
    for (size_t i = steps.count; i-- > 0;) {
        const lw_step *step = steps.items[i];
        const char *what = describe(step), *failure;
        if (!is_in_effect(step)) {
            fprintf(stream, "Left alone, for it has changed since: %s\n", lw_visible(what));
        } else if ((failure = take_back(step))) {
            fprintf(stream, "Cannot undo: %s: %s\n", lw_visible(what), lw_visible(failure));
            lw_pool_list_add(&stuck, step);
        } else {
            fprintf(stream, "Undone: %s\n", lw_visible(what));
            lw_pool_list_add(changes, lw_phrase("undo: %s", what));
        }
    }
    for (size_t i = stuck.count; i-- > 0;)
        lw_pool_list_add(&ordered, stuck.items[i]);
    return ordered;
}

static const char *record(lw_pool_list earlier, lw_pool_list steps) {
    lw_pool_list all = {0};
    lw_pool_list_extend(&all, earlier);
    lw_pool_list_extend(&all, steps);
    return lw_write_journal(all);
}

/* Takes all the steps or none. */
static const char *take_all(lw_pool_list steps, lw_dialogue *dialogue) {
    lw_pool_list earlier = {0}, taken = {0};
    const char *failure = lw_read_journal(&earlier);
    if (failure || (failure = record(earlier, steps)))
        return failure;
    lw_each_item (const lw_step, step, steps) {
        if ((failure = take(step))) {
            record(earlier, take_all_back(taken, dialogue->stream, &(lw_pool_list){0}));
            return failure;
        }
        lw_pool_list_add(&taken, step);
    }
    return NULL;
}

static bool user_agrees(const lw_dialogue *dialogue) {
    if (!dialogue->asks)
        return true;
    fputs("Make this change? [y/N] ", dialogue->stream);
    fflush(dialogue->stream);
    lw_text line = {0};
    int character;
    while ((character = getchar()) != EOF && character != '\n')
        if (character > ' ')
            lw_text_append(&line, &(char){(char)character}, 1);
    const char *answer = lw_pool_text(&line);
    if (character == EOF && !*answer)
        fputs("\nNobody answered; --yes makes the changes without asking.\n", dialogue->stream);
    return strcasecmp(answer, "y") == 0 || strcasecmp(answer, "yes") == 0;
}

static bool make_repair(const lw_repair *repair, lw_dialogue *dialogue) {
    lw_pool_list steps = plan(repair);
    lw_each_item (const lw_step, step, steps)
        fprintf(dialogue->stream, "Change: %s\n", lw_visible(describe(step)));
    if (!user_agrees(dialogue)) {
        fputs("Left as it is.\n\n", dialogue->stream);
        return false;
    }
    const char *failure = take_all(steps, dialogue);
    if (failure) {
        fprintf(dialogue->stream, "Not made: %s\n\n", lw_visible(failure));
        return false;
    }
    fputs("Done.\n\n", dialogue->stream);
    lw_each_item (const lw_step, step, steps)
        lw_pool_list_add(&dialogue->changes, describe(step));
    return true;
}

size_t lw_make_repairs(lw_pool_list repairs, lw_dialogue *dialogue) {
    size_t made = 0;
    lw_each_item (const lw_repair, repair, repairs)
        made += make_repair(repair, dialogue);
    return made;
}

bool lw_undo_repairs(lw_dialogue *dialogue) {
    lw_pool_list steps = {0}, stuck = {0};
    const char *failure = lw_read_journal(&steps);
    if (!failure && !steps.count) {
        fprintf(dialogue->stream, "Nothing to undo: %s records no change. Undo as the user who ran --fix.\n",
                lw_journal_path());
    } else if (!failure) {
        stuck = take_all_back(steps, dialogue->stream, &dialogue->changes);
        failure = lw_write_journal(stuck);
    }
    if (failure)
        fprintf(stderr, "%s: %s\n", lw_doctor_command, lw_visible(failure));
    return !failure && !stuck.count;
}
