/* A stand-in for libnvidia-ml.so.1, which UCX needs beside the driver. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

const char *nvmlErrorString(int error)
{
    return "not supported by the stand-in";
}
int nvmlInit_v2(void)
{
    return 0;
}
int nvmlShutdown(void)
{
    return 0;
}
int nvmlDeviceGetCount_v2(unsigned *count)
{
    return *count = 1, 0;
}
int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **device)
{
    return *device = device, 0;
}
int nvmlDeviceGetCudaComputeCapability(void *device, int *major, int *minor)
{
    return *major = 9, *minor = 0;
}
int nvmlDeviceGetFieldValues(void)
{
    return 3;
}
int nvmlDeviceGetNvLinkRemotePciInfo_v2(void)
{
    return 3;
}
int nvmlDeviceGetGpuFabricInfoV(void)
{
    return 3;
}
