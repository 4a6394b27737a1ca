// This file has the kernels that read UTF-8, 32 bytes per AVX2 instruction. Without masked loads, they read
// up to maxOverread bytes past the end of a string, and ignore them.

#include "go_asm.h"
#include "textflag.h"

#define FOUR_BITS Y11
#define SIX_BITS Y10

#define BROADCAST(value, register) \
	MOVL         $value, AX \
	VMOVD        AX, X0     \
	VPBROADCASTB X0, register

// LOAD_INERT_TABLE loads the table at AX into Y12 to Y15, 16 lead bytes each.
#define LOAD_INERT_TABLE \
	VBROADCASTI128 (AX), Y12   \
	VBROADCASTI128 16(AX), Y13 \
	VBROADCASTI128 32(AX), Y14 \
	VBROADCASTI128 48(AX), Y15 \
	BROADCAST(0x0F, FOUR_BITS)

// READ_BLOCK loads 32 bytes at SI into Y0 and their successors into Y1, and marks those among the DX remaining bytes in CX.
// The sign bits of Y3 mark the lead bytes, and those of Y4 are bit 5 of each byte. It adds the lead bytes that are not inert to R8.
#define READ_BLOCK \
	VMOVDQU   (SI), Y0       \
	VMOVDQU   1(SI), Y1      \
	MOVL      $32, AX        \
	CMPQ      DX, AX         \
	CMOVQLT   DX, AX         \
	MOVL      $-1, CX        \
	BZHIL     AX, CX, CX     \
	VPAND     FOUR_BITS, Y0, Y2 \
	VPSLLW    $3, Y0, Y3     \
	VPSLLW    $2, Y0, Y4     \
	VPSHUFB   Y2, Y12, Y5    \
	VPSHUFB   Y2, Y13, Y6    \
	VPBLENDVB Y3, Y6, Y5, Y5 \
	VPSHUFB   Y2, Y14, Y6    \
	VPSHUFB   Y2, Y15, Y7    \
	VPBLENDVB Y3, Y7, Y6, Y6 \
	VPBLENDVB Y4, Y6, Y5, Y5 \
	VPMAXUB   Y1, Y5, Y5     \
	VPCMPEQB  Y1, Y5, Y5     \
	VPADDB    Y0, Y0, Y3     \
	VPAND     Y0, Y3, Y3     \
	VPANDN    Y3, Y5, Y5     \
	VPMOVMSKB Y5, AX         \
	ANDL      CX, AX         \
	ORL       AX, R8

// STORE_RUNES appends the code points in words that the low 8 bits of CX mark, and consumes those bits.
#define STORE_RUNES(words) \
	MOVBLZX   CX, AX                \
	POPCNTL   AX, R10               \
	SHLL      $4, AX                \
	VPSHUFB   (R9)(AX*1), words, X2 \
	VPMOVZXWD X2, Y2                \
	VMOVDQU   Y2, (DI)(BX*4)        \
	ADDQ      R10, BX               \
	SHRL      $8, CX

// decodeAVX2 vectorizes appendInert.
TEXT ·decodeAVX2(SB), NOSPLIT, $0-65
	MOVQ runes_base+0(FP), DI
	MOVQ s_base+24(FP), SI
	MOVQ s_len+32(FP), DX
	MOVQ shuffles+48(FP), R9
	XORL BX, BX
	XORL R8, R8
	MOVQ minInertSecondByte+40(FP), AX
	LOAD_INERT_TABLE
	BROADCAST(0x3F, SIX_BITS)
	BROADCAST(0xBF, Y9) // This is the largest continuation byte.
	VPXOR Y8, Y8, Y8

block:
	READ_BLOCK
	VPCMPGTB  Y9, Y0, Y5
	VPMOVMSKB Y5, AX
	ANDL      AX, CX             // These bytes start a character.
	VPAND     Y3, Y4, Y4         // These start one of three bytes.
	VPBLENDVB Y4, Y1, Y0, Y5     // This is the last byte but one of each,
	VPBLENDVB Y4, 2(SI), Y1, Y6  // and this is the last.
	VPSLLW    $6, Y5, Y7
	VPANDN    Y7, SIX_BITS, Y7
	VPAND     SIX_BITS, Y6, Y6
	VPOR      Y7, Y6, Y6
	VPBLENDVB Y3, Y6, Y0, Y6     // These are the low bytes of the code points.
	VPSLLW    $4, Y0, Y7
	VPANDN    Y7, FOUR_BITS, Y7
	VPBLENDVB Y4, Y7, Y8, Y7
	VPSRLW    $2, Y5, Y5
	VPAND     FOUR_BITS, Y5, Y5
	VPOR      Y7, Y5, Y5
	VPBLENDVB Y3, Y5, Y8, Y5     // These are the high bytes.
	VPUNPCKLBW Y5, Y6, Y0
	VPUNPCKHBW Y5, Y6, Y1
	STORE_RUNES(X0)
	STORE_RUNES(X1)
	VEXTRACTI128 $1, Y0, X0
	VEXTRACTI128 $1, Y1, X1
	STORE_RUNES(X0)
	STORE_RUNES(X1)
	ADDQ  $32, SI
	SUBQ  $32, DX
	JG    block
	MOVQ  BX, n+56(FP)
	TESTL R8, R8
	SETEQ inert+64(FP)
	VZEROUPPER
	RET

// scanAVX2 vectorizes tokenizer.scan. It writes 32 bits for each block.
TEXT ·scanAVX2(SB), NOSPLIT, $0-57
	MOVQ nonSpaceBits_base+0(FP), DI
	MOVQ s_base+24(FP), SI
	MOVQ s_len+32(FP), DX
	XORL R8, R8
	MOVQ minInertSecondByte+48(FP), AX
	LOAD_INERT_TABLE
	BROADCAST(0x09, Y8) // The spaces are two ranges of five characters.
	BROADCAST(0x1C, Y9)
	BROADCAST(5, Y10)

block:
	READ_BLOCK
	VPSUBB    Y8, Y0, Y1
	VPSUBB    Y9, Y0, Y0
	VPMINUB   Y1, Y0, Y0
	VPMAXUB   Y10, Y0, Y1
	VPCMPEQB  Y1, Y0, Y0
	VPMOVMSKB Y0, AX
	ANDL      CX, AX
	MOVL      AX, (DI)
	ADDQ      $4, DI
	ADDQ      $32, SI
	SUBQ      $32, DX
	JG        block
	TESTL     R8, R8
	SETEQ     inert+56(FP)
	VZEROUPPER
	RET

// LOAD_WORDS packs runes from offset to offset+7 into the low half of words, and the runes 16 positions later into the high half.
// Packing two such registers then yields 32 bytes in order.
#define LOAD_WORDS(offset, words) \
	VMOVDQU     (4*offset)(AX), X4            \
	VMOVDQU     (4*offset+16)(AX), X5         \
	VINSERTI128 $1, (4*offset+64)(AX), Y4, Y4 \
	VINSERTI128 $1, (4*offset+80)(AX), Y5, Y5 \
	VPACKUSDW   Y5, Y4, words

// MATCH_WORDS marks in mask the positions of the word Y4 among the 32 words of first and second.
#define MATCH_WORDS(first, second, mask) \
	VPCMPEQW  Y4, first, Y5  \
	VPCMPEQW  Y4, second, Y6 \
	VPACKSSWB Y6, Y5, Y5     \
	VPMOVMSKB Y5, mask

// matchRunesAVX2 sets lane i of l.match to the positions in a of each character of b.
TEXT ·matchRunesAVX2(SB), NOSPLIT, $0-72
	MOVQ l+0(FP), DI
	MOVQ i+8(FP), BX
	MOVQ a_base+16(FP), AX
	MOVQ b_base+40(FP), SI
	MOVQ b_len+48(FP), CX
	MOVQ maskOfA+64(FP), R8
	LEAQ lanes_match(DI)(BX*8), DI
	LOAD_WORDS(0, Y0)
	LOAD_WORDS(8, Y1)
	CMPQ a_len+24(FP), $32
	JA   long

shortRow:
	VPBROADCASTW (SI), Y4
	MATCH_WORDS(Y0, Y1, BX)
	ANDQ R8, BX
	MOVQ BX, (DI)
	ADDQ $4, SI
	ADDQ $(8*const_laneCount), DI
	DECQ CX
	JG   shortRow
	VZEROUPPER
	RET

long:
	LOAD_WORDS(32, Y2)
	LOAD_WORDS(40, Y3)

longRow:
	VPBROADCASTW (SI), Y4
	MATCH_WORDS(Y0, Y1, BX)
	MATCH_WORDS(Y2, Y3, DX)
	SHLQ $32, DX
	ORQ  DX, BX
	ANDQ R8, BX
	MOVQ BX, (DI)
	ADDQ $4, SI
	ADDQ $(8*const_laneCount), DI
	DECQ CX
	JG   longRow
	VZEROUPPER
	RET
