/* cmocka, after the headers that it needs. */
#ifndef TEST_UNIT_H
#define TEST_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The exit status that CTest counts as a skip. */
#define TEST_EXIT_SKIP 77

/* Ends the test as skipped, and says why. cmocka's skip() never returns. */
#define skip_because(reason) (print_message("skipped: %s\n", reason), skip())

#define TEST_COUNT(array) (sizeof(array) / sizeof *(array))

#endif
