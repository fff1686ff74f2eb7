/* An auditor for the loader (LD_AUDIT; see rtld-audit(7)). It notes each library that is looked for.

   NVIDIA's real libraries are loaded, and tell their real versions. But they reach the driver by private means, so
   their calls that would need a GPU are answered here, after cuda_runtime_api.h, cublas_api.h and cudnn.h. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int sm, cuda, old_cudnn, log_file;
static char handles[1 << 16];

static int nothing(void) { return 0; }
static int zero(int *out) { return *out = 0; }
static int one(int *out) { return *out = 1, 0; }
static int version(int *out) { return *out = cuda, 0; }
static int old(int which, int *out) { return *out = 1, 0; }
/* From 13.5, CUPTI asks the driver even for its own version. */
static int (*real_cupti_version)(int *);
static int cupti_version(int *out) { return real_cupti_version(out) && (*out = 130501), 0; }
static int not_capturing(void *stream, int *out) { return *out = 0; }
static int handle(void **out) { return *out = handles, 0; }
static int two(int *least, int *greatest) { return *least = *greatest = 0; }
static int memory(size_t *free, size_t *total) { return *free = *total = 16ul << 30, 0; }
static int allocate(void **out, size_t size) {
    return *out = mmap(NULL, size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0), 0;
}
static int copy(void *to, void *from, size_t size) { return memmove(to, from, size), 0; }
static int launch(void) { return write(log_file, "runtime launch\n", 15) < 0; }
static int attribute(int *out, int which) { return *out = which == 75 ? sm / 10 : which == 76 ? sm % 10 : 1024, 0; }

/* cudaDeviceProp, as far as it is the same from CUDA 10 to 12. CUDA 13 has no clockRate. */
struct properties {
    char name[256], uuid[16], luid[8];
    unsigned mask;
    size_t memory, shared;
    int registers, warp;
    size_t pitch;
    int threads, block[3], grid[3], clock;
    size_t constant;
    int major, minor;
    size_t alignment[2];
    int overlap, multiprocessors;
};
static int properties(struct properties *out) {
    memset(out, 0, 640);
    *out = (struct properties){"Stand-in GPU", "", "", 0, 16ul << 30, 49152, 65536, 32, 0x7fffffff, 1024,
                               {1024, 1024, 64}, {0x7fffffff, 65535, 65535}, 1530000, 65536, sm / 10, sm % 10,
                               {512, 32}, 1, 80};
    for (int *rest = (int *)(out + 1); rest < (int *)out + 160; rest++) *rest = 2048; /* limits, most of them */
    return 0;
}

static const struct { const char *start; void *answer; } answers[] = {
    {"cudaGetDeviceCount", one}, {"cudaGetDeviceProperties", properties}, {"cudaGetDevice", zero},
    {"cudaDeviceGetAttribute", attribute}, {"cudaDriverGetVersion", version}, {"cudaMemGetInfo", memory},
    {"cudaMalloc", allocate}, {"cudaHostAlloc", allocate}, {"cudaMemcpyTo", nothing}, {"cudaMemcpy2D", nothing},
    {"cudaMemcpy", copy}, {"cudaLaunchKernel", launch}, {"cudaOccupancyMaxActive", one},
    {"cudaDeviceGetStreamPriorityRange", two}, {"cudaStreamCreate", handle}, {"cudaEventCreate", handle},
    {"cublasCreate", handle}, {"cublasLtCreate", handle}, {"cusolverDnCreate", handle},
    {"cusparseCreate", handle}, {"cudaStreamIsCapturing", not_capturing}, {"cudaStreamGetCaptureInfo", not_capturing},
};

static int starts(const char *name, const char *start) { return !strncmp(name, start, strlen(start)); }

unsigned la_version(unsigned version) {
    sm = atoi(getenv("BED_SM")), cuda = atoi(getenv("BED_CUDA")), old_cudnn = !!getenv("BED_OLD_CUDNN");
    log_file = open(getenv("BED_LOG"), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644);
    return version;
}

char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
    if (flag == LA_SER_ORIG) dprintf(log_file, "asked %s\n", name);
    return (char *)name;
}

unsigned la_objopen(struct link_map *map, Lmid_t space, uintptr_t *cookie) {
    int nvidias = strstr(map->l_name, "/libcu") && !strstr(map->l_name, "/libcuda.so");
    dprintf(log_file, "opened %s\n", map->l_name);
    return LA_FLG_BINDFROM | (nvidias ? LA_FLG_BINDTO : 0);
}

uintptr_t la_symbind64(Elf64_Sym *symbol, unsigned index, uintptr_t *from, uintptr_t *to, unsigned *flags,
                       const char *name) {
    struct link_map *owner = (struct link_map *)*to;
    if (!strcmp(name, "cuptiGetVersion")) return real_cupti_version = (void *)symbol->st_value, (uintptr_t)cupti_version;
    int runtime = starts(name, "cuda") && strstr(owner->l_name, "/libcudart");
    int library = starts(name, "cublas") || starts(name, "cudnn") || starts(name, "cusolver") || starts(name, "cusparse");
    if (!runtime && !library) return symbol->st_value;
    for (size_t at = 0; at < sizeof answers / sizeof *answers; at++)
        if (starts(name, answers[at].start)) return (uintptr_t)answers[at].answer;
    if (old_cudnn && !strcmp(name, "cudnnGetProperty")) return (uintptr_t)old;
    if (!strcmp(name, "cudnnCreate")) return (uintptr_t)handle;
    int real = strstr(name, "Version") || strstr(name, "Property") || strstr(name, "String") || strstr(name, "ErrorName");
    if (starts(name, "cudnn")) real = strcmp(name, "cudnnSetStream") && strcmp(name, "cudnnDestroy");
    return real ? symbol->st_value : (uintptr_t)nothing;
}
