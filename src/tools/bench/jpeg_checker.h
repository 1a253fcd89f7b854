/* Checks a JPEG against the picture that it should show. No two encoders give the same pixels, so
 * a file is held to the error of libjpeg-turbo's, at the same quality and sampling. */
#ifndef GLTAP_BENCH_JPEG_CHECKER_H
#define GLTAP_BENCH_JPEG_CHECKER_H

#include "tools/bench/libjpeg.h"

struct jpeg_checker;

/* NULL if memory runs out. */
struct jpeg_checker *jpeg_checker_create(const struct pictures *pictures, gltap_format format,
                                         int quality);
void jpeg_checker_destroy(struct jpeg_checker *checker);

/* Gives the mean squared error of red, green and blue. If the file is wrong, says how in `fault`.
 * A build without libjpeg-turbo checks only the file's first and last marker, and gives NAN. */
bool jpeg_checker_accepts(struct jpeg_checker *checker, bench_scene scene, int index,
                          jpeg_file file, double *squared_error, text *fault);

#endif
