//go:build !purego

#include "textflag.h"

// Go's assembler has no vector FADD, so sums are multiplied by ones, which V31 holds.
#define LOAD_ONES \
	FMOVD $1.0, F31; \
	VDUP  V31.D[0], V31.D2

#define FMA(a, b, sum) VFMLA a.D2, b.D2, sum.D2
#define CLEAR(v) VEOR v.B16, v.B16, v.B16
#define CLEAR4(a, b, c, d) CLEAR(a); CLEAR(b); CLEAR(c); CLEAR(d)

// A row of a tile is 8, 2 or 1 columns wide, and passes through V16 to V19.
#define LOAD_8(p) VLD1 (p), [V16.D2, V17.D2, V18.D2, V19.D2]
#define LOAD_2(p) VLD1 (p), [V16.D2]
#define LOAD_1(p) VLD1 (p), [V16.D1]

// MULADD adds factor times the loaded row to the sums a to d.
#define MULADD_8(factor, a, b, c, d) FMA(factor, V16, a); FMA(factor, V17, b); FMA(factor, V18, c); FMA(factor, V19, d)
#define MULADD_2(factor, a, b, c, d) FMA(factor, V16, a)

// FLUSH adds the sums a to d to the row at R10.
#define FLUSH_8(a, b, c, d) \
	LOAD_8(R10); \
	FMA(V31, a, V16); FMA(V31, b, V17); FMA(V31, c, V18); FMA(V31, d, V19); \
	VST1 [V16.D2, V17.D2, V18.D2, V19.D2], (R10)
#define FLUSH_2(a, b, c, d) LOAD_2(R10); FMA(V31, a, V16); VST1 [V16.D2], (R10)
#define FLUSH_1(a, b, c, d) LOAD_1(R10); FMA(V31, a, V16); VST1 [V16.D1], (R10)

// The outer products keep:
//	R0, R1      the sums at this panel, and their stride in bytes
//	R2, R3, R4  left, and its steps across and down in bytes
//	R5, R6      x at this panel, and its stride in bytes
//	R7, R8      the rows of x, and its columns that remain
//	R9 to R11   the rows that remain, and the places in x (then the sums) and in left
#define LOAD_OUTER_ARGUMENTS \
	MOVD sums_Data_base+0(FP), R0; \
	MOVD sums_Stride+40(FP), R1; \
	MOVD left_base+48(FP), R2; \
	MOVD across+72(FP), R3; \
	MOVD down+80(FP), R4; \
	MOVD x_Data_base+88(FP), R5; \
	MOVD x_Stride+128(FP), R6; \
	MOVD x_Rows+112(FP), R7; \
	MOVD x_Cols+120(FP), R8; \
	LSL  $3, R1; \
	LSL  $3, R3; \
	LSL  $3, R4; \
	LSL  $3, R6; \
	LOAD_ONES

// PANELS takes panels of width columns while that many remain. The ROWS macros,
// from the ONE or the FOUR family, give the tile its height.
#define PANELS(width, LOAD, MULADD, FLUSH, ROWS_CLEAR, ROWS_MULADD, ROWS_FLUSH, panel, row, done) \
panel: \
	CMP  $width, R8; \
	BLT  done; \
	ROWS_CLEAR; \
	MOVD R7, R9; \
	MOVD R5, R10; \
	MOVD R2, R11; \
row: \
	LOAD(R10); \
	ROWS_MULADD(MULADD); \
	ADD  R6, R10; \
	ADD  R4, R11; \
	SUBS $1, R9; \
	BGT  row; \
	MOVD R0, R10; \
	ROWS_FLUSH(FLUSH); \
	ADD  $(8*width), R0; \
	ADD  $(8*width), R5; \
	SUB  $width, R8; \
	B    panel; \
done:

#define ONE_CLEAR CLEAR4(V0, V1, V2, V3)
#define ONE_MULADD(MULADD) VLD1R (R11), [V20.D2]; MULADD(V20, V0, V1, V2, V3)
#define ONE_FLUSH(FLUSH) FLUSH(V0, V1, V2, V3)

#define FOUR_CLEAR ONE_CLEAR; CLEAR4(V4, V5, V6, V7); CLEAR4(V8, V9, V10, V11); CLEAR4(V12, V13, V14, V15)
#define FOUR_MULADD(MULADD) \
	ONE_MULADD(MULADD); \
	ADD R3, R11, R12; VLD1R (R12), [V21.D2]; MULADD(V21, V4, V5, V6, V7); \
	ADD R3, R12;      VLD1R (R12), [V22.D2]; MULADD(V22, V8, V9, V10, V11); \
	ADD R3, R12;      VLD1R (R12), [V23.D2]; MULADD(V23, V12, V13, V14, V15)
#define FOUR_FLUSH(FLUSH) \
	ONE_FLUSH(FLUSH); \
	ADD R1, R10; FLUSH(V4, V5, V6, V7); \
	ADD R1, R10; FLUSH(V8, V9, V10, V11); \
	ADD R1, R10; FLUSH(V12, V13, V14, V15)

// SCORE_COLUMNS multiplies the next columns of the four rows at R5 to R8 by those of beta at R9.
#define SCORE_COLUMNS(bytes, lanes) \
	VLD1.P bytes(R9), [V16.lanes]; \
	VLD1.P bytes(R5), [V18.lanes]; FMA(V16, V18, V0); \
	VLD1.P bytes(R6), [V20.lanes]; FMA(V16, V20, V1); \
	VLD1.P bytes(R7), [V22.lanes]; FMA(V16, V22, V2); \
	VLD1.P bytes(R8), [V24.lanes]; FMA(V16, V24, V3)

// SUM_PAIR adds the sum of a's lanes to the first lane of out, and that of b's to the second.
#define SUM_PAIR(a, b, out) \
	VZIP1 b.D2, a.D2, V18.D2; \
	VZIP2 b.D2, a.D2, V19.D2; \
	FMA(V31, V19, V18); \
	FMA(V31, V18, out)

// func outerFourNEON(sums Matrix, left []float64, across, down int, x Matrix)
TEXT ·outerFourNEON(SB), NOSPLIT, $0-136
	LOAD_OUTER_ARGUMENTS
	PANELS(8, LOAD_8, MULADD_8, FLUSH_8, FOUR_CLEAR, FOUR_MULADD, FOUR_FLUSH, panel8, row8, done8)
	PANELS(2, LOAD_2, MULADD_2, FLUSH_2, FOUR_CLEAR, FOUR_MULADD, FOUR_FLUSH, panel2, row2, done2)
	PANELS(1, LOAD_1, MULADD_2, FLUSH_1, FOUR_CLEAR, FOUR_MULADD, FOUR_FLUSH, panel1, row1, done1)
	RET

// func outerOneNEON(sums Matrix, left []float64, across, down int, x Matrix)
TEXT ·outerOneNEON(SB), NOSPLIT, $0-136
	LOAD_OUTER_ARGUMENTS
	PANELS(8, LOAD_8, MULADD_8, FLUSH_8, ONE_CLEAR, ONE_MULADD, ONE_FLUSH, panel8, row8, done8)
	PANELS(2, LOAD_2, MULADD_2, FLUSH_2, ONE_CLEAR, ONE_MULADD, ONE_FLUSH, panel2, row2, done2)
	PANELS(1, LOAD_1, MULADD_2, FLUSH_1, ONE_CLEAR, ONE_MULADD, ONE_FLUSH, panel1, row1, done1)
	RET

// func scoresNEON(out []float64, x Matrix, beta []float64)
TEXT ·scoresNEON(SB), NOSPLIT, $0-96
	MOVD out_base+0(FP), R0
	MOVD out_len+8(FP), R1
	MOVD x_Data_base+24(FP), R2
	MOVD x_Stride+64(FP), R3
	MOVD x_Cols+56(FP), R4
	LOAD_ONES
	CBZ  R1, done

rows:
	CLEAR4(V0, V1, V2, V3)
	CLEAR4(V4, V5, V6, V7)
	MOVD R2, R5
	ADD  R3<<3, R5, R6
	ADD  R3<<3, R6, R7
	ADD  R3<<3, R7, R8
	ADD  R3<<3, R8, R2
	MOVD beta_base+72(FP), R9
	LSR  $2, R4, R10
	CBZ  R10, two

four:
	VLD1.P 32(R9), [V16.D2, V17.D2]
	VLD1.P 32(R5), [V18.D2, V19.D2]; FMA(V16, V18, V0); FMA(V17, V19, V4)
	VLD1.P 32(R6), [V20.D2, V21.D2]; FMA(V16, V20, V1); FMA(V17, V21, V5)
	VLD1.P 32(R7), [V22.D2, V23.D2]; FMA(V16, V22, V2); FMA(V17, V23, V6)
	VLD1.P 32(R8), [V24.D2, V25.D2]; FMA(V16, V24, V3); FMA(V17, V25, V7)
	SUBS   $1, R10
	BGT    four
	FMA(V31, V4, V0); FMA(V31, V5, V1); FMA(V31, V6, V2); FMA(V31, V7, V3)

two:
	TBZ $1, R4, one
	SCORE_COLUMNS(16, D2)

one:
	TBZ $0, R4, sum
	SCORE_COLUMNS(8, D1)

sum:
	VLD1   (R0), [V16.D2, V17.D2]
	SUM_PAIR(V0, V1, V16)
	SUM_PAIR(V2, V3, V17)
	VST1.P [V16.D2, V17.D2], 32(R0)
	SUBS   $4, R1
	BGT    rows

done:
	RET
