/* Stand-in for libcuda.so.1, after NVIDIA's cuda.h. It has one GPU, whose memory is this process's own. It takes
   kernels and runs none. Every call that is not here succeeds and does nothing; see __init__.py. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define MEMORY (16ul << 30)
#define NO_DEVICE 100
#define NOT_FOUND 500
#define NOT_SUPPORTED 801

static __thread void *current;
static int active;
static unsigned context_flags;
static char context[4096];

static void note(const char *what) {
    FILE *log = getenv("BED_LOG") ? fopen(getenv("BED_LOG"), "a") : NULL;
    if (log) fprintf(log, "%s\n", what), fclose(log);
}
static int number(const char *name) { return atoi(getenv(name)); }
static int handle(void **out) { return !(*out = calloc(1, 64)); }
static int allocate(void **out, size_t size) {
    *out = mmap(NULL, size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return *out == MAP_FAILED ? 2 : 0;
}

int cuInit(void) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    note("driver cuInit");
    return visible && (!*visible || *visible == '-') ? NO_DEVICE : 0;
}
int cuDriverGetVersion(int *out) { return note("driver cuDriverGetVersion"), *out = number("BED_CUDA"), 0; }
int cuDeviceGetCount(int *out) { return *out = 1, 0; }
int cuDeviceGet(int *out) { return *out = 0; }
int cuDeviceGetName(char *out, int size) { return snprintf(out, size, "Stand-in GPU"), 0; }
int cuDeviceGetPCIBusId(char *out, int size) { return snprintf(out, size, "0000:01:00.0"), 0; }
int cuDeviceTotalMem_v2(size_t *out) { return *out = MEMORY, 0; }
int cuMemGetInfo_v2(size_t *free, size_t *total) { return *free = *total = MEMORY, 0; }
int cuDeviceComputeCapability(int *major, int *minor) {
    return *major = number("BED_SM") / 10, *minor = number("BED_SM") % 10, 0;
}
int cuDeviceGetAttribute(int *out, int attribute) {
    static const int values[] = {[1] = 1024, 1024, 1024, 64, 0x7fffffff, 65535, 65535, 49152, 65536, 32, 0x7fffffff,
                                 65536, 1530000, 512, 1, 80, [36] = 877000, 4096, 6 << 20, 2048, 2, 1,
                                 [81] = 65536, 65536, [97] = 65536, [102] = 1, [106] = 16};
    *out = attribute < 107 ? values[attribute] : 0;
    if (attribute == 75) *out = number("BED_SM") / 10;
    if (attribute == 76) *out = number("BED_SM") % 10;
    return 0;
}
int cuGetErrorName(int error, const char **out) { return *out = "CUDA_ERROR_OF_THE_STAND_IN", 0; }
int cuGetErrorString(int error, const char **out) { return *out = "an error of the stand-in", 0; }
/* NVIDIA's own libraries reach the driver through private tables, so they stop here; see runtime.c. */
int cuGetExportTable(void) { return NOT_SUPPORTED; }
int cuGetProcAddress(const char *name, void **out) {
    char later[256];
    void *self = dlopen("libcuda.so.1", RTLD_LAZY);
    snprintf(later, sizeof later, "%s_v2", name);
    *out = dlsym(self, later) ?: dlsym(self, name);
    return *out ? 0 : NOT_FOUND;
}
int cuGetProcAddress_v2(const char *name, void **out) { return cuGetProcAddress(name, out); }

int cuDevicePrimaryCtxRetain(void **out) { return note("driver context"), active = 1, *out = context, 0; }
int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *out) {
    return *flags = context_flags, *out = active || getenv("BED_ACTIVE"), 0;
}
int cuDevicePrimaryCtxSetFlags_v2(int device, unsigned flags) { return context_flags = flags, 0; }
int cuCtxSetCurrent(void *given) { return current = given, 0; }
int cuCtxGetCurrent(void **out) { return *out = current, 0; }
int cuCtxGetDevice(int *out) { return *out = 0; }
int cuCtxGetStreamPriorityRange(int *least, int *greatest) { return *least = *greatest = 0; }
int cuStreamCreate(void **out) { return handle(out); }
int cuStreamCreateWithPriority(void **out) { return handle(out); }
int cuStreamIsCapturing(void *stream, int *out) { return *out = 0; }
int cuEventCreate(void **out) { return handle(out); }
int cuEventElapsedTime(float *out) { return *out = 1, 0; }
int cuMemAlloc_v2(void **out, size_t size) { return allocate(out, size); }
int cuMemGetAllocationGranularity(size_t *out) { return *out = 4096, 0; }
int cuMemAddressReserve(void **out, size_t size) { return allocate(out, size); }
int cuMemCreate(void **out) { return handle(out); }
int cuMemHostAlloc(void **out, size_t size) { return allocate(out, size); }
int cuPointerGetAttribute(void *out, int attribute) {
    if (attribute == 1) *(void **)out = context;
    if (attribute == 2 || attribute == 9) *(int *)out = attribute == 2 ? 2 : 0; /* device memory; its ordinal */
    return 0;
}
int cuMemcpyHtoD_v2(void *to, void *from, size_t size) { return memmove(to, from, size), 0; }
#define COPY(name) int name(void *to, void *from, size_t size) __attribute__((alias("cuMemcpyHtoD_v2")));
COPY(cuMemcpyDtoH_v2) COPY(cuMemcpyDtoD_v2) COPY(cuMemcpyAsync)
COPY(cuMemcpyHtoDAsync_v2) COPY(cuMemcpyDtoHAsync_v2) COPY(cuMemcpyDtoDAsync_v2)
int cuLaunchHostFunc(void *stream, void (*call)(void *), void *data) { return call(data), 0; }
int cuStreamAddCallback(void *stream, void (*call)(void *, int, void *), void *data) { return call(stream, 0, data), 0; }

int cuModuleLoadData(void **out, const char *image) {
    /* Only ptxas makes a bare cubin. What a framework was built with comes as a fat binary or as PTX. */
    note(memcmp(image, "\177ELF", 4) ? "driver module" : "driver cubin");
    return handle(out);
}
int cuModuleLoadDataEx(void **out, const char *image) { return cuModuleLoadData(out, image); }
int cuModuleLoadFatBinary(void **out, const char *image) { return cuModuleLoadData(out, image); }
int cuModuleGetFunction(void **out) { return handle(out); }
int cuModuleGetGlobal_v2(void **out, size_t *size) { return size && (*size = 0), allocate(out, 1 << 20); }
int cuFuncGetAttribute(int *out) { return *out = 0; }
int cuOccupancyMaxActiveBlocksPerMultiprocessor(int *out) { return *out = 1, 0; }
int cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *out) { return *out = 1, 0; }
int cuLaunchKernel(void) { return note("driver launch"), 0; }
int cuLaunchKernelEx(void) { return cuLaunchKernel(); }

/* The linker gives back the last cubin that it was given. */
static __thread void *linked;
static __thread size_t linked_size;
int cuLinkCreate_v2(unsigned count, void *options, void *values, void **out) { return handle(out); }
int cuLinkAddData_v2(void *state, int kind, void *data, size_t size) {
    return linked = memcpy(malloc(size), data, linked_size = size), 0;
}
int cuLinkComplete(void *state, void **out, size_t *size) { return *out = linked, *size = linked_size, 0; }
