package text

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"kinjoin/engine/ascii"
	"kinjoin/engine/branchless"
	"kinjoin/engine/view"
)

// appendEmail appends the email address s in lowercase, without a display name, a +tag, or the dots
// that Gmail ignores.
func appendEmail(dst []byte, s string) []byte {
	if isCanonicalEmail(s) {
		return append(dst, s...)
	}
	return appendEmailByRules(dst, s)
}

// isCanonicalEmail reports whether s is certainly its own normal form, as most addresses are.
func isCanonicalEmail(s string) bool {
	atCount, otherCount := 0, 0
	for i := range len(s) {
		atCount, otherCount = atCount+branchless.Int(s[i] == '@'), otherCount+branchless.Int(!isCanonicalEmailByte[s[i]])
	}
	isInner := func(c byte) bool { return c == '.' || c == '@' }
	return atCount == 1 && otherCount == 0 && !isInner(s[0]) && !isInner(s[len(s)-1]) && !strings.HasSuffix(s, "@gmail.com") && !strings.HasSuffix(s, "@googlemail.com")
}

var isCanonicalEmailByte = func() (table [256]bool) {
	for _, c := range []byte("abcdefghijklmnopqrstuvwxyz0123456789._-@") {
		table[c] = true
	}
	return table
}()

func appendEmailByRules(dst []byte, s string) []byte {
	if !strings.ContainsAny(s, "@＠") {
		return appendFolded(dst, s)
	}
	start := len(dst)
	if !ascii.IsASCII(s) {
		s = strings.ToLower(norm.NFKC.String(strings.Map(dropInvisible, s)))
	}
	address := s
	if _, bracketed, found := strings.Cut(s, "<"); found {
		address, _, _ = strings.Cut(bracketed, ">")
	} else if at := strings.IndexByte(s, '@'); at > 0 && strings.Count(s, "@") == 1 {
		address, _, _ = strings.Cut(s[displayNameLength(s[:at]):], "(")
		address, _, _ = strings.Cut(address, ")")
	}
	for i := range len(address) {
		if c := address[i]; ascii.IsLetter(c) {
			dst = append(dst, c|0x20)
		} else if c > ' ' && c != 0x7f {
			dst = append(dst, c)
		}
	}
	address = strings.TrimPrefix(strings.Trim(view.String(dst[start:]), `"',;.`), "mailto:")
	localPart, domain, _ := strings.Cut(address, "@")
	if localPart == "" || domain == "" || strings.Contains(domain, "@") {
		return appendFolded(dst[:start], s)
	}
	if tag := strings.IndexByte(localPart, '+'); tag > 0 {
		localPart = localPart[:tag]
	}
	from := len(dst)
	if domain == "gmail.com" || domain == "googlemail.com" {
		for part := range strings.SplitSeq(localPart, ".") {
			dst = append(dst, part...)
		}
		localPart, domain = "", "gmail.com"
	}
	return moveResult(append(append(append(dst, localPart...), '@'), domain...), start, from)
}

// displayNameLength returns the length of the display name at the start of beforeAt, for an address
// without angle brackets. A space between Latin words may be a typo in the local part, so it does
// not end a display name.
func displayNameLength(beforeAt string) int {
	if bracket := strings.LastIndexByte(beforeAt, '('); bracket >= 0 {
		return bracket + 1
	}
	if space := strings.LastIndexByte(strings.TrimRight(beforeAt, " "), ' '); space > 0 && HasHangul(beforeAt[:space]) {
		return space + 1
	}
	return 0
}

// dropInvisible is a strings.Map function that removes invisible characters.
func dropInvisible(r rune) rune {
	if isInvisible(r) {
		return -1
	}
	return r
}
