/* Which method a tap uses, where it converts, and the words that say why. */
#include "core/tap/tap.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const struct method *const methods[] = {
    [GLTAP_METHOD_READPIXELS] = &gltap_readpixels,   [GLTAP_METHOD_PBO_COPY] = &gltap_pbo_copy,
    [GLTAP_METHOD_PERSISTENT] = &gltap_persistent,   [GLTAP_METHOD_CUDA_MAP] = &gltap_cuda_map,
    [GLTAP_METHOD_CUDA_SHARED] = &gltap_cuda_shared,
};

/* Best first. Each list ends in GLTAP_METHOD_AUTO. */
static const gltap_method for_host[] = {GLTAP_METHOD_CUDA_SHARED, GLTAP_METHOD_PERSISTENT,
                                        GLTAP_METHOD_PBO_COPY, GLTAP_METHOD_READPIXELS,
                                        GLTAP_METHOD_AUTO};
static const gltap_method for_delta[] = {GLTAP_METHOD_PERSISTENT, GLTAP_METHOD_CUDA_SHARED,
                                         GLTAP_METHOD_PBO_COPY, GLTAP_METHOD_READPIXELS,
                                         GLTAP_METHOD_AUTO};
static const gltap_method for_cuda[] = {GLTAP_METHOD_CUDA_SHARED, GLTAP_METHOD_CUDA_MAP,
                                        GLTAP_METHOD_AUTO};

void gltap_add_reason(gltap *tap, const char *format, ...) {
    size_t used = strlen(tap->reason);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(tap->reason + used, sizeof tap->reason - used, format, arguments);
    va_end(arguments);
}

static gltap_status open_link(struct guard *guard, gltap *tap, gltap_method id) {
    const gltap_config *config = &tap->config;
    const struct method *method = methods[id];
    if (config->memory == GLTAP_MEMORY_CUDA && !method->has_cuda_memory)
        return FAIL(GLTAP_ERR_UNSUPPORTED,
                    "it cannot deliver GLTAP_MEMORY_CUDA; use auto, cuda-shared or cuda-map");
    tap->link = (struct link){.method = method,
                              .memory = config->memory,
                              .alignment = config->row_align > 64 ? (size_t)config->row_align : 64};
    gltap_status status = method->open ? method->open(guard, &tap->link) : GLTAP_OK;
    if (status != GLTAP_OK) {
        if (method->close)
            method->close(&tap->link);
        tap->link.method = NULL;
    }
    return status;
}

static gltap_status open_named(struct guard *guard, gltap *tap, const struct settings *settings) {
    const char *name = gltap_method_name(tap->config.method);
    gltap_status status = open_link(guard, tap, tap->config.method);
    if (status != GLTAP_OK)
        return FAIL(status, "%s cannot run here: %s. %s for the best method that can", name,
                    gltap_last_error(),
                    settings->method_from_environment ? "Unset GLTAP_METHOD" : "Choose auto");
    gltap_add_reason(tap, "It was asked for by %s.",
                     settings->method_from_environment ? "GLTAP_METHOD" : "name");
    return GLTAP_OK;
}

static gltap_status open_best(struct guard *guard, gltap *tap, const gltap_method *order) {
    gltap_status status = GLTAP_ERR_UNSUPPORTED;
    for (; *order != GLTAP_METHOD_AUTO && status != GLTAP_OK; order++) {
        status = open_link(guard, tap, *order);
        if (status != GLTAP_OK)
            gltap_add_reason(tap, " Not %s: %s.", gltap_method_name(*order), gltap_last_error());
    }
    char refusals[sizeof tap->reason];
    memcpy(refusals, tap->reason, sizeof refusals);
    if (status != GLTAP_OK)
        return FAIL(status, "no method delivers GLTAP_MEMORY_CUDA here; use GLTAP_MEMORY_HOST.%s",
                    refusals);
    tap->reason[0] = '\0';
    gltap_add_reason(tap, "%s.%s", tap->link.method->merit, refusals);
    return GLTAP_OK;
}

/* Why to convert on the CPU without trying the GPU; NULL to try it. */
static const char *cpu_preference(const gltap *tap, const struct settings *settings) {
    if (tap->config.memory == GLTAP_MEMORY_CUDA)
        return NULL;
    if (settings->conversion == PREFER_CPU)
        return "GLTAP_CONVERT says so";
    if (settings->conversion == PREFER_NEITHER && tap->driver.software)
        return "that is faster on a software renderer";
    return NULL;
}

static gltap_status choose_conversion(struct guard *guard, gltap *tap, const char *why_cpu) {
    struct link *link = &tap->link;
    if (link->method->blocks)
        why_cpu = "the pixels are read straight into host memory";
    if (!why_cpu) {
        link->delta = tap->packer.delta = tap->config.delta_transfer && link->method->has_delta;
        gltap_status status = gltap_packer_open(guard, &tap->packer, &tap->config);
        if (status == GLTAP_OK)
            return status;
        if (link->memory == GLTAP_MEMORY_CUDA || status != GLTAP_ERR_UNSUPPORTED)
            return FAIL(status, "frames cannot be made on the GPU: %s", gltap_last_error());
        why_cpu = gltap_last_error();
    }
    link->converts_on_cpu = true;
    link->delta = false;
    gltap_add_reason(tap, " Frames are converted on the CPU: %s.", why_cpu);
    return GLTAP_OK;
}

gltap_status gltap_choose_method(gltap *tap, const struct settings *settings) {
    const gltap_config *config = &tap->config;
    const char *why_cpu = cpu_preference(tap, settings);
    bool delta = config->delta_transfer && !why_cpu && tap->driver.has.compute;
    struct guard guard;
    gltap_guard_begin(&guard, &tap->driver);
    gltap_status status;
    if (config->method != GLTAP_METHOD_AUTO)
        status = open_named(&guard, tap, settings);
    else if (config->memory == GLTAP_MEMORY_CUDA)
        status = open_best(&guard, tap, for_cuda);
    else
        status = open_best(&guard, tap, delta ? for_delta : for_host);
    if (status == GLTAP_OK)
        status = choose_conversion(&guard, tap, why_cpu);
    gltap_guard_end(&guard);

    if (status == GLTAP_OK && tap->link.delta)
        gltap_add_reason(tap, " Only changed bytes are sent.");
    else if (status == GLTAP_OK && config->delta_transfer)
        gltap_add_reason(tap, " Whole frames are sent: delta transfer takes the persistent method "
                              "and conversion on the GPU.");
    return status;
}
