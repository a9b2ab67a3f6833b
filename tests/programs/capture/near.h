#ifndef NEAR_H
#define NEAR_H
#include "far/far.h"
int near(void)
{
    return 10;
}
#endif
