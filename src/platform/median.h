/* The median of a few measurements. */
#ifndef GLTAP_PLATFORM_MEDIAN_H
#define GLTAP_PLATFORM_MEDIAN_H

/* Sorts `values`, so that the least comes first, and returns the middle one. An even count gives
 * the mean of the middle two, and no value at all gives NAN. */
double gltap_sort_for_median(double *values, int count);

#endif
