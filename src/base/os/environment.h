/* A copy of the environment, for threads of ours. They must not read the process's own, since the application may
 * change that at any time without knowing of them. */
#pragma once

/* As "NAME=value", ending with NULL. It is one block, which the caller frees. NULL if memory ran out. */
char **lw_copy_environment(void);

/* From now on, lw_trusted_variable and the children of the calling thread get that copy; or with NULL, the process's
 * own again. */
void lw_use_environment(char *const *copy);

/* The one that the calling thread uses. It may be NULL. */
char *const *lw_environment(void);
