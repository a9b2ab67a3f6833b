/* Debian's loader refuses a driver that lacks any of these. */
#include <stdint.h>

#define EMPTY(table)                                                \
    uint32_t table##ProcAddrTable(uint32_t version, void *entries); \
    uint32_t table##ProcAddrTable(uint32_t version, void *entries)  \
    {                                                               \
        (void)version;                                              \
        (void)entries;                                              \
        return 0;                                                   \
    }

/* clang-format off */
EMPTY(zeGetCommandQueue) EMPTY(zeGetEventPool) EMPTY(zeGetEvent) EMPTY(zeGetFence) EMPTY(zeGetPhysicalMem)
EMPTY(zeGetVirtualMem) EMPTY(zesGetDevice) EMPTY(zesGetDiagnostics) EMPTY(zesGetDriver) EMPTY(zesGetEngine)
EMPTY(zesGetFabricPort) EMPTY(zesGetFan) EMPTY(zesGetFirmware) EMPTY(zesGetFrequency) EMPTY(zesGetLed)
EMPTY(zesGetMemory) EMPTY(zesGetPerformanceFactor) EMPTY(zesGetPower) EMPTY(zesGetPsu) EMPTY(zesGetRas)
EMPTY(zesGetScheduler) EMPTY(zesGetStandby) EMPTY(zesGetTemperature) EMPTY(zetGetCommandList)
EMPTY(zetGetContext) EMPTY(zetGetDebug) EMPTY(zetGetDevice) EMPTY(zetGetKernel) EMPTY(zetGetMetricGroup)
EMPTY(zetGetMetric) EMPTY(zetGetMetricQueryPool) EMPTY(zetGetMetricQuery) EMPTY(zetGetMetricStreamer)
EMPTY(zetGetModule)
EMPTY(zetGetTracerExp)
