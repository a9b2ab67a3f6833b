/* The ways in which a backend's workers are started: with each --library, and each set of --env. */
#ifndef GPUC_RUNNER_VARIANTS_H
#define GPUC_RUNNER_VARIANTS_H

#include "src/runner/options.h"

typedef GPUC_LIST(gpuc_variant) gpuc_variants;

/* At least one. Free the list; what its items point to lasts to the end of the process. */
GPUC_INTERNAL gpuc_variants gpuc_list_variants(const gpuc_options *options, const char *backend);
/* "first+second", or the one that is not NULL. It is never freed. */
GPUC_INTERNAL const char *gpuc_join_labels(const char *first, const char *second);

#endif
