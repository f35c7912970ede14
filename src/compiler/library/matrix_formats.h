/* What the elements of a matrix are. Both the library and the GPU's passes include this. */
#pragma once

typedef enum { LW_MATRIX_F16, LW_MATRIX_BF16, LW_MATRIX_I8, LW_MATRIX_U8, LW_MATRIX_I4, LW_MATRIX_U4 } lw_matrix_format;
