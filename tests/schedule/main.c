// Runs the tests of scheduled work on the back end.
#include "helpers.h"

#define LIST_TEST(name) cmocka_unit_test(name),

int main(void) {
    const struct CMUnitTest tests[] = {SCHEDULE_TESTS(LIST_TEST)};
    RUN_ON_BACKEND(tests);
}
