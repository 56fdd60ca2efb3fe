#include "base/error.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/pool.h"
#include "support/check.h"
#include "support/scratch.h"

#include <sys/stat.h>
#include <unistd.h>

static void count_visit(void *visits, size_t index)
{
    ((int *)visits)[index]++;
}

TEST(pool_runs_each_index_once)
{
    for (uint32_t threads = 1; threads <= 5; threads++) {
        int visits[100] = {0};
        ThreadPool *pool = pool_create(threads, NULL);
        for (size_t count = 0; count <= 100; count++) {
            pool_for(pool, count, count_visit, visits);
            pool_for_small(pool, count, 7, count_visit, visits);
        }
        pool_destroy(pool);
        for (int i = 0; i < 100; i++)
            assert_int_equal(visits[i], 2 * (100 - i));
    }
}

TEST(messages_are_one_line_of_utf8)
{
    HelioError error;
    error_write(&error, HELIO_BAD_INPUT, "%s", "caf\xc3\xa9\n\x1b[0m\xe9");
    error_prepend(&error, "line %d: ", 3);
    assert_string_equal(error.message, "line 3: caf\xc3\xa9??[0m?");
}

TEST(writing_through_a_link_keeps_the_link)
{
    const char *target = scratch_write_text("target", "old");
    const char *link_path = scratch_path("link");
    CHECK(symlink(target, link_path) == 0);
    CHECK(helio_file_write(link_path, "new", 3, NULL));
    Bytes bytes = {0};
    CHECK(file_read(target, &bytes, NULL));
    assert_string_equal((char *)bytes.data, "new");
    bytes_free(&bytes);
}

TEST(reading_a_pipe_is_refused_without_waiting)
{
    const char *path = scratch_path("pipe");
    CHECK(mkfifo(path, 0600) == 0);
    Bytes bytes = {0};
    HelioError error;
    CHECK(!file_read(path, &bytes, &error));
    CHECK_CONTAINS(error.message, "not a regular file");
}

TEST(map_finds_what_was_set)
{
    Map map = {0};
    CHECK(!map_find(&map, ""));
    char key[16];
    for (size_t i = 0; i < 2000; i++) { /* The second thousand replaces the first. */
        snprintf(key, sizeof key, "%zu", i % 1000);
        CHECK(map_set(&map, key, i));
    }
    for (size_t i = 0; i < 1000; i++) {
        snprintf(key, sizeof key, "%zu", i);
        assert_int_equal(*map_find(&map, key), 1000 + i);
    }
    CHECK(map_set(&map, "", 1) && map_set_bytes(&map, "7\0\xff", 3, 2));
    assert_int_equal(*map_find(&map, ""), 1);
    assert_int_equal(*map_find_bytes(&map, "7\0\xff", 3), 2);
    assert_int_equal(*map_find_bytes(&map, "78", 1), 1007);
    CHECK(!map_find(&map, "1000"));
    map_free(&map);
    CHECK(!map_find(&map, "7"));
}

TEST(hash_is_xxh3_and_chains)
{
    CHECK(hash_bytes(0, NULL, 0) == 0x2d06800538d394c2U); /* XXH3's published value. */
    CHECK(hash_text(hash_text(0, "ab"), "c") != hash_text(hash_text(0, "a"), "bc"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pool_runs_each_index_once),
        cmocka_unit_test(messages_are_one_line_of_utf8),
        cmocka_unit_test(writing_through_a_link_keeps_the_link),
        cmocka_unit_test(reading_a_pipe_is_refused_without_waiting),
        cmocka_unit_test(map_finds_what_was_set),
        cmocka_unit_test(hash_is_xxh3_and_chains),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
