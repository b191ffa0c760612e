#include "base/rows.h"
