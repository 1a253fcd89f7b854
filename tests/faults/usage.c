#include "usage.h"

#include <dirent.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The sanitizers bring their own heap, and this with it. */
__attribute__((weak)) size_t __sanitizer_get_current_allocated_bytes(void);

static long count_entries(const char *path) {
    DIR *folder = opendir(path);
    if (!folder)
        abort();
    long count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

static long resident_bytes(void) {
    char text[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || !fgets(text, sizeof text, file))
        abort();
    fclose(file);
    char *second_field;
    strtol(text, &second_field, 10);
    return strtol(second_field, NULL, 10) * sysconf(_SC_PAGESIZE);
}

struct usage usage_now(void) {
    struct usage usage = {.threads = count_entries("/proc/self/task"),
                          .descriptors = count_entries("/proc/self/fd")};
    if (__sanitizer_get_current_allocated_bytes) {
        /* They keep freed memory resident on purpose. */
        usage.heap_bytes = (long)__sanitizer_get_current_allocated_bytes();
    } else {
        struct mallinfo2 heap = mallinfo2();
        usage.heap_bytes = (long)(heap.uordblks + heap.hblkhd);
        malloc_trim(0);
        usage.resident_bytes = resident_bytes();
    }
    return usage;
}
