package distance

import (
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"

	"kinjoin/engine/cpufeature/cputest"
	"kinjoin/engine/text"
	"kinjoin/engine/view"
)

// Each string is followed by lead bytes that are not inert, and then by a page that cannot be read.
func TestDecodingIgnoresTheBytesAfterAString(t *testing.T) {
	pageSize := syscall.Getpagesize()
	pages, err := syscall.Mmap(-1, 0, 2*pageSize, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Munmap(pages) })
	if err := syscall.Mprotect(pages[pageSize:], syscall.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	cputest.ForEachLevel(t, func(t *testing.T) {
		random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("a \x00éЖ가힣中ㄱ")
		buffer := make([]rune, 0, 512)
		for range 20_000 {
			chars := make([]rune, random.IntN(70))
			for i := range chars {
				chars[i] = alphabet[random.IntN(len(alphabet))]
			}
			value, gap := string(chars), strings.Repeat("\xCC", random.IntN(2*maxOverread))
			stored := pages[pageSize-len(value)-len(gap) : pageSize]
			copy(stored, value+gap)
			if actual, expected := AppendRunes(buffer, view.String(stored[:len(value)])), []rune(text.ToNFC(value)); !slices.Equal(actual, expected) {
				t.Fatalf("AppendRunes(%q) = %U, expected %U", value, actual, expected)
			}
		}
	})
}
