/* What the viewer reads of a request, once libmicrohttpd has taken it apart. Nothing listens. */
#include "access.h"
#include "arguments.h"
#include "fuzz/fuzz.h"
#include "routes.h"
#include "status.h"

#include <stdlib.h>
#include <string.h>

/* The input's lines are taken as the path, and as the Host and Origin headers. */
static void check_guards(FuzzInput input)
{
    static const Secret token = {"00000000000000000000000000000000"};
    char *text = strndup((const char *)input.data, input.size);
    char *rest = text;
    const char *path = strsep(&rest, "\n");
    const char *host = strsep(&rest, "\n");
    if (access_after_secret(path, &token))
        REQUIRE(strstr(path, token.text) == path + 1);
    if (access_is_local(host, rest))
        REQUIRE(!strpbrk(host, "/@") && (!rest || strcasestr(rest, host)));
    free(text);
}

static unsigned ask(Viewer *viewer, const char *method, const char *name, json_t *body)
{
    const Call call = {.viewer = viewer, .method = method, .name = name, .body = body};
    const Reply reply = routes_answer(&call);
    REQUIRE(reply.response);
    MHD_destroy_response(reply.response);
    return reply.status;
}

static void check_body(Viewer *viewer, json_t *body)
{
    ask(viewer, "POST", "focus", body);
    ask(viewer, "POST", "pause", body);
    if (ask(viewer, "POST", "settings", body) != MHD_HTTP_OK)
        REQUIRE(settings_compare(&viewer->settings, &viewer->start) == 0);
    REQUIRE(ask(viewer, "GET", "command", NULL) == MHD_HTTP_OK);

    const HelioSceneSettings *values = &viewer->settings.values;
    const HelioWorldOptions *world = &values->render.world;
    REQUIRE(!values->load.asset_root && !values->render.checkpoint.path);
    if (world->environment == HELIO_ENVIRONMENT_FILE)
        REQUIRE(strcmp(world->environment_path, "sky.hdr") == 0);
    json_t *status = status_of_viewer(viewer);
    REQUIRE(json_is_object(json_object_get(status, "values")));
    json_decref(status);
}

void fuzz_viewer(FuzzInput input)
{
    static Request request;
    static HelioScene *scene;
    if (!scene) {
        static char *words[] = {"view", NULL, "--env=sky.hdr", "--spp=4", NULL};
        const char *path = words[1] = (char *)fuzz_path("ball.txt");
        fuzz_write(path, "1\n0 0 0 1\n", 10);
        scene = helio_scene_load(path, NULL, NULL);
        REQUIRE(scene && arguments_parse(words, &request));
    }
    check_guards(input);

    Viewer viewer;
    viewer_init(&viewer, &request, scene);
    viewer.next_scene = NULL; /* As when the renderer takes it. */
    json_t *body = json_loadb((const char *)input.data, input.size, 0, NULL);
    check_body(&viewer, body);
    json_decref(body);
    viewer_free(&viewer);
}
