/*! A documentation comment, which ends as a block of tests does !*/
#define MISTAKE 1
#include "near.h"
  #  include <far.h> /* again, through -I */
#if 0
#include "absent.h"
#endif

constant char mark[] = "!*/";

kernel void sum(global int *out)
{
    out[get_global_id(0)] = TWICE(get_global_id(0)) + ONE + near() + far() + mark[1] + sizeof mark + MISTAKE;
}
