/* What the process holds of the system's resources. */
#ifndef TEST_USAGE_H
#define TEST_USAGE_H

struct usage {
    long threads, descriptors;
    long heap_bytes, resident_bytes;
};

struct usage usage_now(void);

#endif
