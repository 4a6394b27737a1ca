package distance

//go:noescape
func loadAVX512(l *lanes, a, b []string, minInertSecondByte *[64]byte) (stepCount int, fallbackMask uint32)

// decodeAVX512 requires len(runes) >= len(s)+64.
//
//go:noescape
func decodeAVX512(runes []rune, s string, minInertSecondByte *[64]byte) (n int, inert bool)

//go:noescape
func scanAVX512(nonSpaceBits []uint64, s string, minInertSecondByte *[64]byte) (inert bool)

//go:noescape
func rankAVX512(ranked, tokens []token) (hasTies bool)

//go:noescape
func matchASCIIAVX2(l *lanes, i int, b string, maskOfA uint64)

// decodeAVX2 requires len(runes) >= len(s)+64 and allowsOverread(s).
//
//go:noescape
func decodeAVX2(runes []rune, s string, minInertSecondByte *[64]byte, shuffles *[256][16]byte) (n int, inert bool)

// scanAVX2 requires maxOverread readable bytes after s.
//
//go:noescape
func scanAVX2(nonSpaceBits []uint64, s []byte, minInertSecondByte *[64]byte) (inert bool)

// matchRunesAVX2 requires characters below U+10000, and a capacity of wordBits in both slices.
//
//go:noescape
func matchRunesAVX2(l *lanes, i int, a, b []rune, maskOfA uint64)

//go:noescape
func levenshteinAVX2(l *lanes, stepCount int)

//go:noescape
func levenshteinTileAVX2(l *lanes, stepCount int)

//go:noescape
func damerauAVX2(l *lanes, stepCount int)

//go:noescape
func jaroAVX2(l *lanes, stepCount int)

//go:noescape
func lcsAVX2(l *lanes, stepCount int)

// advanceWavefrontAVX2 takes the mask offset and the carry of the next column of word 0. stepCount must be positive.
//
//go:noescape
func advanceWavefrontAVX2(w *wavefront, maskOffsets *uint32, carries *uint8, stepCount int)
