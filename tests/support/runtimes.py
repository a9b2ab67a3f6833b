"""The variables that make one real OpenCL runtime the only one."""

from support.building import DEPS

Variables = dict[str, str]

POCL: Variables = {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd"}
NO_OPENCL: Variables = {"OCL_ICD_VENDORS": "/nonexistent"}

OPENCL: dict[str, Variables] = {
    "pocl": POCL,
    "pocl7": {"OCL_ICD_VENDORS": f"{DEPS}/pocl/etc/OpenCL/vendors"},
    "intel": {"OCL_ICD_VENDORS": f"{DEPS}/intel/etc/OpenCL/vendors"},
    "rusticl": {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/rusticl.icd", "RUSTICL_ENABLE": "llvmpipe"},
    "clover": {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/mesa.icd", "LP_CL": "1"},
    "oclgrind": {"OCL_ICD_VENDORS": "/usr/lib/oclgrind/liboclgrind-rt-icd.so"},
}
