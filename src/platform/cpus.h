/* This process's share of the processors. */
#ifndef GLTAP_PLATFORM_CPUS_H
#define GLTAP_PLATFORM_CPUS_H

/* How many threads can really run at once: the CPUs that this thread may use, or fewer if a control
 * group limits the time, as `docker --cpus` does. At least 1. */
int gltap_cpu_count(void);

/* The same for the limit alone, which is INT_MAX if there is none. `membership` is a file like
 * /proc/self/cgroup, and `root` is where control groups are mounted. */
int gltap_cpu_quota(const char *membership, const char *root);

/* From now on, the calling thread gives way to the process's others. */
void gltap_lower_thread_priority(void);

#endif
