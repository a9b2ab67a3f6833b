#include "src/device/device.h"

gpuc_fault_kind gpuc_device_fault(const gpuc_session *session)
{
    return session->broken && GPUC_HAS_LATER_SLOT(session, fault_kind)
               ? session->backend->fault_kind(session->contexts.items[0]->handle)
               : GPUC_FAULT_UNKNOWN;
}
