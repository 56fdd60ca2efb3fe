/* The helper program's limits, and how it leaves its host alone. */
#include "import/refusals.h"

#include <pthread.h>
#include <signal.h>

#define SQUARE "tests/import/square.dae"
#define SCENE                                                                                      \
    "</library_nodes><library_visual_scenes><visual_scene id='s'><node><instance_node url='#n0'/>" \
    "</node></visual_scene></library_visual_scenes>"                                               \
    "<scene><instance_visual_scene url='#s'/></scene></COLLADA>"

static void *load_squares(void *loaded)
{
    for (int i = 0; i < 3; i++) {
        Scene *scene = helio_scene_load(SQUARE, &(HelioLoadOptions){.thread_count = 1}, NULL);
        *(int *)loaded += scene && scene->meshes.items->triangle_count == 2;
        helio_scene_destroy(scene);
    }
    return NULL;
}

TEST(threads_load_at_once_and_leave_no_child_or_descriptor)
{
    const int first_free = dup(STDOUT_FILENO);
    close(first_free);
    pthread_t threads[4];
    int loaded[COUNT_OF(threads)] = {0};
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        CHECK(pthread_create(&threads[i], NULL, load_squares, &loaded[i]) == 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(loaded[i], 3);
    }
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    assert_int_equal(dup(STDOUT_FILENO), first_free);
    close(first_free);
}

static const char *write_cycle(void)
{
    return scratch_write_text("cycle.dae", "<COLLADA><library_nodes><node id='n0'>"
                                           "<instance_node url='#n0'/></node>" SCENE);
}

TEST(a_host_may_ignore_its_children_and_close_its_streams)
{
    const char *cycle = write_cycle();
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGCHLD, SIG_IGN);
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, NULL);
        for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
            close(stream);
        int loaded = 0;
        load_squares(&loaded);
        HelioError error;
        _exit(loaded != 3 || try_scene(cycle, &error) || !strstr(error.message, "export it again"));
    }
    int status = 0;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    assert_int_equal(status, 0);
}

TEST(endless_recursion_is_an_error)
{
    check_quickly_refused(try_scene, write_cycle(), "crashed on it");
}

TEST(a_small_file_cannot_take_much_memory)
{
    Blob bomb = {0};
    blob_add_text(&bomb, "<COLLADA><library_nodes>");
    for (int level = 0; level < 40; level++) {
        char node[128];
        snprintf(node, sizeof node,
                 "<node id='n%d'><instance_node url='#n%d'/><instance_node url='#n%d'/></node>",
                 level, level + 1, level + 1);
        blob_add_text(&bomb, node);
    }
    blob_add_text(&bomb, "<node id='n40'/>" SCENE);
    check_quickly_refused(try_scene, write_blob("bomb.dae", bomb), "MiB allowed");
}

/* The helper cannot hold this file, so it answers and ends while the library is still sending. */
TEST(a_helper_that_ends_early_raises_no_signal)
{
    const char *path = write_sparse("large.dae", "<COLLADA>", 8 << 20);
    struct rlimit usual;
    CHECK(getrlimit(RLIMIT_RSS, &usual) == 0);
    CHECK(setrlimit(RLIMIT_RSS, &(struct rlimit){1 << 20, usual.rlim_max}) == 0);
    HelioError error;
    const bool is_loaded = try_scene(path, &error);
    setrlimit(RLIMIT_RSS, &usual);
    CHECK(!is_loaded);
    CHECK_CONTAINS(error.message, "over the 1 MiB allowed; allow more with --asset-memory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_load_at_once_and_leave_no_child_or_descriptor),
        cmocka_unit_test(a_host_may_ignore_its_children_and_close_its_streams),
        cmocka_unit_test(endless_recursion_is_an_error),
        cmocka_unit_test(a_small_file_cannot_take_much_memory),
        cmocka_unit_test(a_helper_that_ends_early_raises_no_signal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
