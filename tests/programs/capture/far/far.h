#pragma once
#include "../near.h"
int far(void)
{
    return 100;
}
