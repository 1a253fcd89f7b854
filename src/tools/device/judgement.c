#include "tools/device/judgement.h"

#include "tools/device/report.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Uncached memory reads at a few hundred MB/s. The ratio alone could be the work of a cache. */
static bool is_uncached(double rate, double ordinary_rate) {
    return rate > 0 && rate < 1.5e9 && rate < ordinary_rate / 4;
}

static text *add_finding(finding *findings, int *count, const char *kind) {
    findings[*count] = (finding){.kind = kind};
    return &findings[(*count)++].words;
}

int judge_symptoms(const symptoms *seen, finding findings[MAX_FINDINGS]) {
    int count = 0;
    if (seen->software)
        text_add(add_finding(findings, &count, "software-renderer"),
                 "GL runs on a software renderer, so the processor draws and no link is crossed. "
                 "If this machine has a GPU, install its driver, give a container access to it, "
                 "and unset LIBGL_ALWAYS_SOFTWARE.");

    const gltap_device *gl = seen->gl_device;
    if (seen->cuda_device && gl && gl->cuda_index != 0) {
        text *words = add_finding(findings, &count, "different-gpus");
        text_add(words, "GL and CUDA are on different GPUs: GL runs on %s, and CUDA's default is ",
                 text_of_device(gl).bytes);
        text_add(words, "%s. ", text_of_device(seen->cuda_device).bytes);
        if (gl->cuda_index > 0)
            text_add(words, "gltap follows GL; your own CUDA code needs cudaSetDevice(%d).",
                     gl->cuda_index);
        else
            text_add(words, "gltap's CUDA methods need them on one: choose the EGL device, check "
                            "CUDA_VISIBLE_DEVICES, or on a hybrid laptop set "
                            "__NV_PRIME_RENDER_OFFLOAD=1 and __GLX_VENDOR_LIBRARY_NAME=nvidia.");
    }

    const bool pbo = is_uncached(seen->pbo_read_rate, seen->ordinary_read_rate);
    const bool tap = is_uncached(seen->tap_read_rate, seen->ordinary_read_rate);
    if (pbo || tap)
        text_add(add_finding(findings, &count, "uncached-mapping"),
                 "The CPU reads %s at %.2f GB/s and ordinary memory at %.1f GB/s, so the mapping "
                 "is uncached. Read it only once, in order, with streaming loads, as gltap's "
                 "pbo-copy method does.",
                 tap ? "gltap's frames" : "a mapped PBO",
                 (tap ? seen->tap_read_rate : seen->pbo_read_rate) / 1e9,
                 seen->ordinary_read_rate / 1e9);
    return count;
}

int judge_frame_rate(double frame_ms) {
    for (int rate = 120; rate >= 30; rate /= 2) {
        if (frame_ms * rate <= 1000)
            return rate;
    }
    return 0;
}

const gltap_timing *judge_fill(const gltap_timing *timings, int count) {
    double greatest = 0;
    for (int i = 0; i < count; i++)
        greatest = fmax(greatest, timings[i].rate);
    for (int i = 0; i < count && greatest > 0; i++) {
        if (timings[i].rate >= 0.9 * greatest)
            return &timings[i];
    }
    return NULL;
}

static bool is_one_of(const char *unit, const char *const *spellings) {
    while (*spellings && strcasecmp(unit, *spellings) != 0)
        spellings++;
    return *spellings != NULL;
}

const char *read_link_rate(const char *words, double *rate) {
    static const char usage[] =
        "is not a rate with a unit; write it as 2.5GiB/s, 6GB/s or 22Gbit/s";
    static const char prefixes[] = "kmgt";
    words += strspn(words, " ");
    char *end;
    double value = strtod(words, &end);
    if (end == words || end != words + strspn(words, "0123456789."))
        return usage;
    char packed[16] = "";
    for (size_t used = 0; *end; end++) {
        if (used + 1 == sizeof packed)
            return usage;
        if (*end != ' ')
            packed[used++] = *end;
    }
    const char *unit = packed;
    const char *prefix = *unit ? strchr(prefixes, tolower((unsigned char)*unit)) : NULL;
    if (!prefix)
        return usage;
    const bool binary = tolower((unsigned char)unit[1]) == 'i';
    const bool capital_prefix = isupper((unsigned char)*unit);
    value *= pow(binary ? 1024 : 1000, (double)(prefix - prefixes + 1));
    unit += binary ? 2 : 1;

    if (is_one_of(unit, (const char *[]){"bit/s", "bits/s", "bit/sec", "bits/sec", "bitps", "bit",
                                         NULL}) ||
        strcmp(unit, "bps") == 0)
        value /= 8;
    else if (!is_one_of(unit,
                        (const char *[]){"B/s", "B/sec", "byte/s", "bytes/s", "Bps", "B", NULL}))
        return usage;
    else if (*unit == 'b' && unit[1] != 'y' && capital_prefix)
        return "could be bits or bytes; write Gbit/s or GB/s";
    if (value < 1e6 || value > 1e13)
        return "is out of range; a link may be from 1 MB/s to 10 TB/s";
    *rate = value;
    return NULL;
}
