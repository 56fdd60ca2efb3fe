/* A recipe of heliograph batch, from its file to the lamps and the record of each view. */
#include "batch/shoot.h"
#include "common/arguments.h"
#include "fuzz/fuzz.h"

#include <string.h>

/* Whatever passed the recipe's checks may still fail for one asset, but only with a message. */
static void draw_for_an_asset(const Plan *plan)
{
    HelioError error = {0};
    Shoot shoot;
    bool ok = shoot_begin(plan, &(Asset){.name = "asset"}, NULL, &shoot, &error);
    shoot.placement = (HelioNormalization){.scale = 2.0};
    for (uint32_t view = 0; ok && view < shoot.views.count; view++) {
        Shot shot;
        ok = shoot_take(&shoot, view, &shot, &error);
    }
    json_t *poses = json_pack("{s[{}{}]}", "frames");
    REQUIRE((ok && shoot_record_draws(&shoot, poses, &error)) || error.message[0]);
    json_decref(poses);
    shoot_free(&shoot);
}

void fuzz_recipe(FuzzInput input)
{
    /* A path could lead anywhere on the machine, and a folder of skies is searched. */
    if (memchr(input.data, '/', input.size) || memchr(input.data, '\\', input.size) ||
        memmem(input.data, input.size, "..", 2))
        return;
    char *words[] = {
        "batch", "in", "-o", "out", "--views=2", "--frames=unset", "--recipe", (char *)input.path,
        NULL};
    Request request;
    REQUIRE(arguments_parse(words, &request));
    Plan plan;
    if (plan_make(&request, &plan) == EXIT_OK)
        draw_for_an_asset(&plan);
    plan_free(&plan);
    arguments_free(&request);
}
