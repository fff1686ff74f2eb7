/* Stand-in for libnvidia-ml.so.1, after nvml.h. XLA counts no GPU unless it starts. */
int nvmlInit_v2(void) { return 0; }
int nvmlInitWithFlags(void) { return 0; }
