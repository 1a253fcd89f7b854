/* Which method a tap uses, where it converts, and the words that say why. */
#include "core/tap/tap.h"
#include "platform/cuda_process.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void gltap_add_reason(gltap *tap, const char *format, ...) {
    size_t used = strlen(tap->reason);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(tap->reason + used, sizeof tap->reason - used, format, arguments);
    va_end(arguments);
}

static bool makes_jpeg(const gltap *tap) {
    return gltap_format_find(tap->config.format)->model == MODEL_JPEG;
}

gltap_status gltap_open_compressor(struct finisher *finisher, const char *why) {
    if (finisher->compressor)
        return GLTAP_OK;
    char kept[ERROR_SIZE]; /* `why` may be the last error */
    snprintf(kept, sizeof kept, "%s", why);
    gltap_status status = gltap_compressor_open(&finisher->compressor);
    if (status != GLTAP_OK)
        return FAIL(status, "the CPU has to make this JPEG, since %s. But %s", kept,
                    gltap_last_error());
    return GLTAP_OK;
}

static gltap_status open_cpu_conversion(gltap *tap, const char *why) {
    return makes_jpeg(tap) ? gltap_open_compressor(&tap->finisher, why) : GLTAP_OK;
}

static gltap_status open_method(struct guard *guard, gltap *tap, gltap_method method) {
    const gltap_config *config = &tap->config;
    tap->method = method;
    tap->transport =
        (struct transport){.driver = &tap->driver,
                           .memory = config->memory,
                           .sizes_vary = makes_jpeg(tap),
                           .alignment = config->row_align > 64 ? (size_t)config->row_align : 64};
    return gltap_transport_open(guard, &tap->transport, gltap_method_find(method)->method);
}

static gltap_status open_named(struct guard *guard, gltap *tap, const struct settings *settings) {
    const char *name = gltap_method_name(tap->config.method);
    gltap_status status = open_method(guard, tap, tap->config.method);
    if (status != GLTAP_OK)
        return FAIL(status, "%s cannot run here: %s. %s for the best method that can", name,
                    gltap_last_error(),
                    settings->method_from_environment ? "Unset GLTAP_METHOD" : "Choose auto");
    gltap_add_reason(tap, "It was asked for by %s.",
                     settings->method_from_environment ? "GLTAP_METHOD" : "name");
    return GLTAP_OK;
}

static gltap_status open_best(struct guard *guard, gltap *tap, enum purpose purpose) {
    char refusals[sizeof tap->reason] = "";
    gltap_status status = GLTAP_ERR_UNSUPPORTED;
    gltap_method method;
    for (int rank = 1; (method = gltap_method_ranked(purpose, rank)) != GLTAP_METHOD_AUTO; rank++) {
        status = open_method(guard, tap, method);
        if (status == GLTAP_OK) {
            gltap_add_reason(tap, "%s.%s", gltap_method_find(method)->merit, refusals);
            return GLTAP_OK;
        }
        size_t used = strlen(refusals);
        snprintf(refusals + used, sizeof refusals - used, " Not %s: %s.", gltap_method_name(method),
                 gltap_last_error());
    }
    return FAIL(status, "no method delivers GLTAP_MEMORY_CUDA here; use GLTAP_MEMORY_HOST.%s",
                refusals);
}

/* Why to convert on the CPU without trying the GPU; NULL to try it. */
static const char *cpu_preference(gltap *tap, const struct settings *settings) {
    if (tap->config.memory == GLTAP_MEMORY_CUDA)
        return NULL;
    if (settings->conversion == PREFER_CPU)
        return "GLTAP_CONVERT says so";
    /* Without libjpeg-turbo, even a software renderer's shader is better than no JPEG. */
    const char *why = "that is faster on a software renderer";
    if (settings->conversion == PREFER_NEITHER && tap->driver.quirks.software &&
        open_cpu_conversion(tap, why) != GLTAP_ERR_UNSUPPORTED)
        return why;
    return NULL;
}

static gltap_status choose_conversion(struct guard *guard, gltap *tap, const char *why_cpu) {
    struct transport *transport = &tap->transport;
    struct packer *packer = &tap->snapshot.packer;
    if (transport->why_cpu)
        why_cpu = transport->why_cpu;
    if (!why_cpu) {
        transport->delta = tap->config.delta_transfer && transport->can_delta;
        gltap_status status = gltap_packer_open(guard, packer, &tap->config, transport->delta);
        if (status == GLTAP_OK)
            return status;
        if (transport->memory == GLTAP_MEMORY_CUDA || status != GLTAP_ERR_UNSUPPORTED)
            return FAIL(status, "frames cannot be made on the GPU: %s", gltap_last_error());
        why_cpu = gltap_last_error();
    }
    transport->converts_on_cpu = true;
    transport->delta = false;
    gltap_add_reason(tap, " Frames are converted on the CPU: %s.", why_cpu);
    return open_cpu_conversion(tap, why_cpu);
}

/* Starting CUDA takes 530 MiB and a quarter of a second, and a child that is forked later cannot
 * use it. So frames for the host go by CUDA only where the process has paid for that already. */
static gltap_status open_for_host(struct guard *guard, gltap *tap, const char *why_cpu) {
    const bool few_bytes =
        (tap->config.delta_transfer || makes_jpeg(tap)) && !why_cpu && tap->driver.has.compute;
    const bool beside_cuda =
        !few_bytes && tap->driver.quirks.shares_with_cuda && gltap_cuda_runs_beside_gl();
    TRY(open_best(guard, tap, beside_cuda ? FOR_HOST_BESIDE_CUDA : FOR_HOST));
    if (!few_bytes && !beside_cuda)
        gltap_add_reason(tap, " Not cuda-shared: this process runs no CUDA on GL's GPU, and auto "
                              "does not start it.");
    return GLTAP_OK;
}

static gltap_status choose(struct guard *guard, gltap *tap, const struct settings *settings) {
    const gltap_config *config = &tap->config;
    const char *why_cpu = cpu_preference(tap, settings);
    if (config->method != GLTAP_METHOD_AUTO)
        TRY(open_named(guard, tap, settings));
    else if (config->memory == GLTAP_MEMORY_CUDA)
        TRY(open_best(guard, tap, FOR_CUDA));
    else
        TRY(open_for_host(guard, tap, why_cpu));
    TRY(choose_conversion(guard, tap, why_cpu));

    if (tap->transport.delta)
        gltap_add_reason(tap, " Only changed bytes are sent.");
    else if (config->delta_transfer)
        gltap_add_reason(tap, " Whole frames are sent: delta transfer takes the persistent method "
                              "and conversion on the GPU.");
    return GLTAP_OK;
}

gltap_status gltap_choose_method(gltap *tap, const struct settings *settings) {
    struct guard guard;
    gltap_guard_begin(&guard, &tap->driver);
    gltap_status status = choose(&guard, tap, settings);
    gltap_guard_end(&guard);
    return status;
}
