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

#define TEST_COUNT(array) (sizeof(array) / sizeof *(array))

#endif
