// Instructions that older GPUs lack, without a pass of the front end for each generation.
//
// `KS_PTX_SINCE(80, "new;", "old;")` is the text of an `asm` statement: the first string from sm_80
// on, and the second before. The number is 80 or 90. Where one pass serves several generations it
// is both, and the builder keeps one for each.
#pragma once

#define KS_PTX_SINCE(arch, newer, older) KS_PTX_SINCE_##arch(newer, older)
#define KS_PTX_BOTH(arch, newer, older) "//ks-since " #arch "\n" newer "\n//ks-before\n" older "\n//ks-end\n"

#ifdef KS_SHARED_PASS
#define KS_PTX_SINCE_80(newer, older) KS_PTX_BOTH(80, newer, older)
#define KS_PTX_SINCE_90(newer, older) KS_PTX_BOTH(90, newer, older)
#elif __CUDA_ARCH__ >= 900
#define KS_PTX_SINCE_80(newer, older) newer
#define KS_PTX_SINCE_90(newer, older) newer
#elif __CUDA_ARCH__ >= 800
#define KS_PTX_SINCE_80(newer, older) newer
#define KS_PTX_SINCE_90(newer, older) older
#else
#define KS_PTX_SINCE_80(newer, older) older
#define KS_PTX_SINCE_90(newer, older) older
#endif
