// This file has the bit-parallel kernels, which process four pairs per AVX2 instruction.
// Their state stays in memory, so that one short loop serves all lanes.

#include "go_asm.h"
#include "textflag.h"

#define LANE (8*const_laneCount)
#define STATE(n) (lanes_state+n*LANE)(DI)(AX*1)
#define LENGTH_A lanes_lengthA(DI)(AX*1)
#define LENGTH_B lanes_lengthB(DI)(AX*1)
#define MATCH (SI)(AX*1)

#define ONES Y15
#define ZERO Y14
#define POSITION Y13 // The index of the current character of b.
#define ACTIVE Y12 // The lanes whose b is longer than POSITION.

// EACH_LANE and NEXT_LANE enclose a loop over the lanes.
#define EACH_LANE(label) \
	XORL AX, AX \
label:

#define NEXT_LANE(label) \
	ADDQ $32, AX   \
	CMPQ AX, $LANE \
	JB   label

// FIRST_POSITION and NEXT_POSITION enclose a loop over the rows of match.
#define FIRST_POSITION \
	LEAQ  lanes_match(DI), SI \
	MOVQ  BX, CX              \
	VPXOR POSITION, POSITION, POSITION

#define NEXT_POSITION(label) \
	ADDQ   $LANE, SI          \
	VPSUBQ ONES, POSITION, POSITION \
	DECQ   CX                 \
	JNZ    label

#define CONSTANTS \
	VPCMPEQQ ONES, ONES, ONES \
	VPXOR    ZERO, ZERO, ZERO

#define FIND_ACTIVE \
	VMOVDQU  LENGTH_B, ACTIVE \
	VPCMPGTQ POSITION, ACTIVE, ACTIVE

// TO_ROW takes the match mask in Y0 and the positive and negative vertical deltas in Y1 and Y2.
// It leaves diagonalZero in Y3, the complement of the positive horizontal deltas in Y4, and the
// negative ones in Y5.
#define TO_ROW \
	VPAND  Y0, Y1, Y3 \
	VPADDQ Y1, Y3, Y3 \
	VPXOR  Y1, Y3, Y3 \
	VPOR   Y2, Y0, Y0 \
	VPOR   Y0, Y3, Y3 \
	VPOR   Y1, Y3, Y4 \
	VPANDN Y4, Y2, Y4 \
	VPAND  Y1, Y3, Y5

#define SHIFT_ROW \
	VPADDQ Y4, Y4, Y4 \
	VPADDQ Y5, Y5, Y5

// TO_COLUMN stores the next vertical deltas.
#define TO_COLUMN \
	FIND_ACTIVE                  \
	VPANDN    Y4, Y3, Y6         \
	VPOR      Y5, Y6, Y5         \
	VPANDN    Y3, Y4, Y6         \
	VBLENDVPD ACTIVE, Y5, Y1, Y1 \
	VBLENDVPD ACTIVE, Y6, Y2, Y2 \
	VMOVDQU   Y1, STATE(0)       \
	VMOVDQU   Y2, STATE(1)

// levenshteinAVX2 vectorizes myers. STATE(0) and STATE(1) return the positive and negative
// deltas of the last column.
TEXT ·levenshteinAVX2(SB), NOSPLIT, $0-16
	MOVQ l+0(FP), DI
	MOVQ stepCount+8(FP), BX
	CONSTANTS
	EACH_LANE(start)
	VMOVDQU ONES, STATE(0)
	VMOVDQU ZERO, STATE(1)
	NEXT_LANE(start)
	FIRST_POSITION

position:
	EACH_LANE(step)
	VMOVDQU MATCH, Y0
	VMOVDQU STATE(0), Y1
	VMOVDQU STATE(1), Y2
	TO_ROW
	SHIFT_ROW
	TO_COLUMN
	NEXT_LANE(step)
	NEXT_POSITION(position)
	VZEROUPPER
	RET

// levenshteinTileAVX2 vectorizes one strip of myersBanded. It continues from the vertical deltas
// in STATE(0) and STATE(1). STATE(2) and STATE(3) hold horizontal deltas: each step shifts a bit of
// the row above out at the low end, and a bit of the tile's last row in at the high end.
TEXT ·levenshteinTileAVX2(SB), NOSPLIT, $0-16
	MOVQ   l+0(FP), DI
	MOVQ   stepCount+8(FP), BX
	CONSTANTS
	VPSRLQ $63, ONES, Y10
	VPSLLQ $63, ONES, Y11
	FIRST_POSITION

position:
	EACH_LANE(step)
	VMOVDQU STATE(0), Y1
	VMOVDQU STATE(1), Y2
	VMOVDQU STATE(2), Y7
	VMOVDQU STATE(3), Y8
	VPAND   Y10, Y8, Y9
	VPOR    MATCH, Y9, Y0
	TO_ROW
	VPSRLQ  $1, Y8, Y8
	VPAND   Y11, Y5, Y6
	VPOR    Y6, Y8, Y8
	VMOVDQU Y8, STATE(3)
	VPSRLQ  $1, Y7, Y8
	VPANDN  Y11, Y4, Y6
	VPOR    Y6, Y8, Y8
	VMOVDQU Y8, STATE(2)
	SHIFT_ROW
	VPANDN  Y10, Y7, Y7
	VPOR    Y7, Y4, Y4
	VPOR    Y9, Y5, Y5
	TO_COLUMN
	NEXT_LANE(step)
	NEXT_POSITION(position)
	VZEROUPPER
	RET

// damerauAVX2 vectorizes damerauWord, with the results of levenshteinAVX2. STATE(2) to STATE(4)
// hold previousMatch, diagonalZero and rowRuns.
TEXT ·damerauAVX2(SB), NOSPLIT, $0-16
	MOVQ l+0(FP), DI
	MOVQ stepCount+8(FP), BX
	CONSTANTS
	EACH_LANE(start)
	VMOVDQU ONES, STATE(0)
	VMOVDQU ZERO, STATE(1)
	VMOVDQU ZERO, STATE(2)
	VMOVDQU ONES, STATE(3)
	VMOVDQU ZERO, STATE(4)
	NEXT_LANE(start)
	FIRST_POSITION

position:
	EACH_LANE(step)
	VMOVDQU MATCH, Y7
	VMOVDQU STATE(0), Y1
	VMOVDQU STATE(1), Y2
	VMOVDQU STATE(3), Y8
	VMOVDQU STATE(4), Y9
	VPANDN  Y7, Y8, Y8
	VPADDQ  Y8, Y8, Y8 // runStarts
	VPAND   Y1, Y8, Y0
	VPADDQ  Y1, Y0, Y0
	VPXOR   Y1, Y0, Y0
	VPOR    Y8, Y0, Y0
	VPAND   STATE(2), Y0, Y0 // Transpositions that end a column run.
	VPADDQ  Y7, Y7, Y8
	VPAND   Y9, Y8, Y8 // Transpositions that end a row run.
	VPOR    Y7, Y8, Y8
	VPOR    Y8, Y0, Y0
	TO_ROW
	SHIFT_ROW
	TO_COLUMN
	VMOVDQU Y7, STATE(2)
	VMOVDQU Y3, STATE(3)
	VPXOR   ONES, Y3, Y3
	VPADDQ  Y3, Y3, Y3
	VPAND   Y7, Y3, Y3
	VPANDN  Y9, Y4, Y9
	VPOR    Y3, Y9, Y9
	VMOVDQU Y9, STATE(4)
	NEXT_LANE(step)
	NEXT_POSITION(position)
	VZEROUPPER
	RET

// lcsAVX2 vectorizes lcsWord. STATE(0) returns one bit for each character of the LCS.
TEXT ·lcsAVX2(SB), NOSPLIT, $0-16
	MOVQ l+0(FP), DI
	MOVQ stepCount+8(FP), BX
	CONSTANTS
	EACH_LANE(start)
	VMOVDQU ZERO, STATE(0)
	NEXT_LANE(start)
	FIRST_POSITION

position:
	EACH_LANE(step)
	FIND_ACTIVE
	VPAND   MATCH, ACTIVE, Y0
	VMOVDQU STATE(0), Y1
	VPANDN  Y0, Y1, Y2
	VPOR    Y0, Y1, Y0
	VPSUBQ  Y2, Y1, Y1
	VPAND   Y0, Y1, Y1
	VMOVDQU Y1, STATE(0)
	NEXT_LANE(step)
	NEXT_POSITION(position)
	VZEROUPPER
	RET

// jaroAVX2 vectorizes jaroWord. STATE(0) and STATE(1) return matchedPositions and inOrder. STATE(2)
// to STATE(4) hold the window, the radius and the matched positions not yet visited. It clears the
// entries of match for unmatched characters.
TEXT ·jaroAVX2(SB), NOSPLIT, $0-16
	MOVQ l+0(FP), DI
	MOVQ stepCount+8(FP), BX
	CONSTANTS
	EACH_LANE(start)
	VMOVDQU LENGTH_A, Y0
	VPMAXSD LENGTH_B, Y0, Y0
	VPSRLQ  $1, Y0, Y0
	VPADDQ  ONES, Y0, Y0
	VPMAXSD ZERO, Y0, Y0
	VPSUBQ  ONES, Y0, Y1
	VPSLLVQ Y1, ONES, Y1
	VPXOR   ONES, Y1, Y1
	VMOVDQU ZERO, STATE(0)
	VMOVDQU ZERO, STATE(1)
	VMOVDQU Y1, STATE(2)
	VMOVDQU Y0, STATE(3)
	NEXT_LANE(start)
	FIRST_POSITION

matchPosition:
	EACH_LANE(match)
	FIND_ACTIVE
	VPAND    MATCH, ACTIVE, Y0
	VMOVDQU  STATE(0), Y1
	VMOVDQU  STATE(2), Y2
	VMOVDQU  STATE(3), Y3
	VPAND    Y0, Y2, Y4
	VPANDN   Y4, Y1, Y4 // candidates
	VPSUBQ   Y4, ZERO, Y5
	VPAND    Y4, Y5, Y5
	VPOR     Y5, Y1, Y1
	VMOVDQU  Y1, STATE(0)
	VPCMPEQQ ZERO, Y4, Y4
	VPANDN   Y0, Y4, Y0
	VMOVDQU  Y0, MATCH
	VPCMPGTQ POSITION, Y3, Y3
	VPADDQ   Y2, Y2, Y2
	VPSUBQ   Y3, Y2, Y2
	VMOVDQU  Y2, STATE(2)
	NEXT_LANE(match)
	NEXT_POSITION(matchPosition)

	EACH_LANE(restart)
	VMOVDQU STATE(0), Y0
	VMOVDQU Y0, STATE(4)
	NEXT_LANE(restart)
	FIRST_POSITION

orderPosition:
	EACH_LANE(order)
	VMOVDQU  MATCH, Y0
	VMOVDQU  STATE(4), Y1
	VPCMPEQQ ZERO, Y0, Y2
	VPADDQ   ONES, Y1, Y3
	VPOR     Y2, Y3, Y3 // Excludes the next matched position if this character is matched.
	VPAND    Y1, Y0, Y0
	VPANDN   Y0, Y3, Y0
	VPOR     STATE(1), Y0, Y0
	VMOVDQU  Y0, STATE(1)
	VPAND    Y3, Y1, Y1
	VMOVDQU  Y1, STATE(4)
	NEXT_LANE(order)
	NEXT_POSITION(orderPosition)
	VZEROUPPER
	RET

// matchASCIIAVX2 is matchRunesAVX2 for ASCII. String a must be in l.decoded[0].
TEXT ·matchASCIIAVX2(SB), NOSPLIT, $0-40
	MOVQ    l+0(FP), DI
	MOVQ    i+8(FP), AX
	MOVQ    b_base+16(FP), SI
	MOVQ    b_len+24(FP), CX
	MOVQ    maskOfA+32(FP), BX
	VMOVDQU lanes_decoded(DI), Y0
	VMOVDQU (lanes_decoded+32)(DI), Y1
	LEAQ    lanes_match(DI)(AX*8), DI
	ADDQ    SI, CX
	JMP     loopCondition

position:
	VPBROADCASTB (SI), Y2
	VPCMPEQB     Y2, Y0, Y3
	VPCMPEQB     Y2, Y1, Y2
	VPMOVMSKB    Y3, AX
	VPMOVMSKB    Y2, DX
	SHLQ         $32, DX
	ORQ          DX, AX
	ANDQ         BX, AX
	MOVQ         AX, (DI)
	ADDQ         $LANE, DI
	INCQ         SI

loopCondition:
	CMPQ SI, CX
	JB   position
	VZEROUPPER
	RET
