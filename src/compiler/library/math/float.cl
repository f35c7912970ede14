/* The math library in single precision. */
#define REAL_BITS 32

#include "approximate.h"
#include "common.h"
#include "exact.h"
#include "exponential.h"
#include "geometric.h"
#include "inverse_trigonometry.h"
#include "logarithm.h"
#include "power.h"
#include "remainder.h"
#include "special.h"
#include "trigonometry.h"
