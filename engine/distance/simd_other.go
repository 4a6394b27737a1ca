//go:build !amd64

package distance

// Other architectures use the portable implementations and never call these kernels.
var (
	loadAVX512     func(l *lanes, a, b []string, minInertSecondByte *[64]byte) (stepCount int, fallbackMask uint32)
	decodeAVX512   func(runes []rune, s string, minInertSecondByte *[64]byte) (n int, inert bool)
	scanAVX512     func(nonSpaceBits []uint64, s string, minInertSecondByte *[64]byte) (inert bool)
	rankAVX512     func(ranked, tokens []token) (hasTies bool)
	matchASCIIAVX2 func(l *lanes, i int, b string, maskOfA uint64)
	matchRunesAVX2 func(l *lanes, i int, a, b []rune, maskOfA uint64)
	decodeAVX2     func(runes []rune, s string, minInertSecondByte *[64]byte, shuffles *[256][16]byte) (n int, inert bool)
	scanAVX2       func(nonSpaceBits []uint64, s []byte, minInertSecondByte *[64]byte) (inert bool)

	advanceWavefrontAVX2 func(w *wavefront, maskOffsets *uint32, carries *uint8, stepCount int)

	levenshteinAVX2, levenshteinTileAVX2, damerauAVX2, jaroAVX2, lcsAVX2 simdKernel
)
