/* Folders of format 1, which release 0.1.0 wrote. They list no settings: each record has only a
 * hash of them together with its asset's path and time. */
#pragma once

#include "fingerprint.h"
#include "plan.h"

typedef enum Verdict {
    VERDICT_SAME,
    VERDICT_LIKELY, /* The asset has moved or been touched, and nothing that shows is different. */
    VERDICT_OTHER_CAMERAS,
    VERDICT_OTHER_FILES,
    VERDICT_OTHER_OPTIONS,
} Verdict;

/* The plan as that release would have made it. */
typedef struct FirstPlan {
    const Plan *plan;
    uint64_t hash;
    bool is_possible; /* False if the plan has a setting that the release lacked. */
} FirstPlan;

FirstPlan first_plan_make(const Plan *plan);

/* Whether the same command now gives other cameras or splits than it did. */
bool first_plan_is_outdated(const Plan *plan);

/* Whether this plan has the settings of the finished pose file at `marker`. `input` is the full
 * path at which its asset lay, or is empty. */
Verdict first_plan_judge(const FirstPlan *first, const char *marker, const char *input);
