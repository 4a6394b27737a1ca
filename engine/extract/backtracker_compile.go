package extract

import (
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

type opcode uint8

const (
	opAccept  opcode = iota
	opRepeat         // A run of one class, optionally captured, followed by a literal.
	opFixed          // One ASCII character from each of sets; the first minCount may be captured.
	opLiteral        // A literal.
	opBranch         // Try next, then alternative.
	opSave           // Store the offset in a slot.
	opAnchor
)

// instruction is one instruction of the backtracker.
type instruction struct {
	opcode             opcode
	anchor             anchor
	restoresSlot       bool // An opSave must restore its slot on failure.
	canBacktrack       bool // A shorter run might let the rest match.
	next, alternative  *instruction
	slot               int // The slot of an opSave; otherwise the first slot of the captured group, or 0.
	minCount, maxCount int
	literal            string
	sets               []bitSet
	firstBytes         byteSet // The bytes with which a match from this instruction can start.
	followBytes        byteSet // The bytes that can follow the run of an opRepeat.
	class              byteClass
}

// backtrackProgram holds the instructions of a pattern and the filters for its start offsets.
type backtrackProgram struct {
	start           *instruction
	anchored        bool
	prefixFilter    *prefixFilter // Nil if it would not be selective.
	requiredLiteral string        // A substring of every match.
	suffixFilter    suffixFilter  // Nil unless every match ends at the end of the text.
	hasShortSuffix  bool          // suffixFilter spans a few words at most, so it runs first.
	nonStartBytes   byteSet       // No match starts with these bytes.
	leadingRun      *byteClass    // The class of an unbounded run that starts the pattern, or nil.
	isAffix         bool          // The pattern is only requiredLiteral, anchored at the start or the end.
}

// compileBacktracker returns nil if the body of a loop can match the empty string, as in (a*)*.
func compileBacktracker(node *syntax.Regexp) *backtrackProgram {
	if hasEmptyLoop(node) {
		return nil
	}
	start := compileNode(node, &instruction{opcode: opAccept, firstBytes: boundaryBytes}, false)
	program := &backtrackProgram{start: start, prefixFilter: newPrefixFilter(node), nonStartBytes: allBytes.subtract(start.firstBytes)}
	parts := flatten(nil, node)
	program.suffixFilter = newSuffixFilter(parts)
	program.hasShortSuffix = program.suffixFilter != nil && !slices.ContainsFunc(program.suffixFilter, suffixPart.spansWords)
	for _, part := range parts {
		if part.Op == syntax.OpLiteral && len(string(part.Rune)) > len(program.requiredLiteral) {
			program.requiredLiteral = string(part.Rune)
		}
	}
	if len(parts) > 0 {
		first := parts[0]
		program.anchored = first.Op == syntax.OpCapture && first.Cap == beginText.toSyntax().Cap
		if runes, isRun := getRepeatedClass(first); isRun && first.Max == unbounded {
			program.leadingRun = new(newByteClass(runes))
		}
		program.isAffix = len(parts) == 2 && program.requiredLiteral != "" && (program.anchored || program.suffixFilter != nil)
	}
	return program
}

// trimLeadingRun returns a pattern that matches in the same texts as node, but reduces a run at its start to the one
// or zero characters that it requires. The prefix filter can then test what follows. The result may lack groups of node.
func trimLeadingRun(node *syntax.Regexp) *syntax.Regexp {
	_, isRun := getRepeatedClass(node)
	_, isAnchor := decodeAnchor(node.Cap)
	switch {
	case isRun && node.Min <= 1:
		return newNode(syntax.OpConcat, node.Sub[:node.Min]...)
	case node.Op == syntax.OpCapture && !isAnchor:
		return trimLeadingRun(node.Sub[0])
	case node.Op == syntax.OpConcat:
		for i, sub := range node.Sub {
			if first := trimLeadingRun(sub); first.Op != syntax.OpEmptyMatch {
				return newNode(syntax.OpConcat, append([]*syntax.Regexp{first}, node.Sub[i+1:]...)...)
			}
		}
		return newNode(syntax.OpConcat)
	}
	return node
}

// flatten appends to parts the nodes that every match passes through, in order. It unwraps all
// capture groups except anchors.
func flatten(parts []*syntax.Regexp, node *syntax.Regexp) []*syntax.Regexp {
	if _, isAnchor := decodeAnchor(node.Cap); isAnchor || node.Op != syntax.OpConcat && node.Op != syntax.OpCapture {
		return append(parts, node)
	}
	for _, sub := range node.Sub {
		parts = flatten(parts, sub)
	}
	return parts
}

func hasEmptyLoop(node *syntax.Regexp) bool {
	if node.Op == syntax.OpRepeat && node.Max == unbounded {
		if _, canBeEmpty := computeFirstBytes(node.Sub[0]); canBeEmpty {
			return true
		}
	}
	return slices.ContainsFunc(node.Sub, hasEmptyLoop)
}

// computeFirstBytes returns the first bytes of the non-empty matches of node.
func computeFirstBytes(node *syntax.Regexp) (firstBytes byteSet, canBeEmpty bool) {
	switch node.Op {
	case syntax.OpLiteral:
		firstBytes.add(string(node.Rune[0])[0])
		return firstBytes, false
	case syntax.OpCharClass:
		return newByteClass(node.Rune).firstBytes, false
	case syntax.OpAlternate:
		for _, sub := range node.Sub {
			subFirstBytes, empty := computeFirstBytes(sub)
			firstBytes, canBeEmpty = firstBytes.union(subFirstBytes), canBeEmpty || empty
		}
		return firstBytes, canBeEmpty
	}
	for _, sub := range node.Sub {
		subFirstBytes, empty := computeFirstBytes(sub)
		if firstBytes = firstBytes.union(subFirstBytes); !empty {
			return firstBytes, node.Op == syntax.OpRepeat && node.Min == 0
		}
	}
	return firstBytes, true
}

// getRepeatedClass returns the class that node repeats, if it is a repeat of one character such as
// \d+.
func getRepeatedClass(node *syntax.Regexp) (runes runeSet, isRun bool) {
	if node.Op != syntax.OpRepeat {
		return nil, false
	}
	sub := node.Sub[0]
	if sub.Op == syntax.OpLiteral && len(sub.Rune) == 1 {
		return runeSet{sub.Rune[0], sub.Rune[0]}, true
	}
	return sub.Rune, sub.Op == syntax.OpCharClass
}

// compileNode returns instructions that match node and continue at next. If optional is set, a
// capture group must be restored on failure; otherwise a later attempt overwrites it.
func compileNode(node *syntax.Regexp, next *instruction, optional bool) *instruction {
	switch node.Op {
	case syntax.OpLiteral:
		firstBytes, _ := computeFirstBytes(node)
		return &instruction{opcode: opLiteral, literal: string(node.Rune), next: next, firstBytes: firstBytes}
	case syntax.OpCharClass:
		return newRepeat(newByteClass(node.Rune), 1, 1, next)
	case syntax.OpCapture:
		return compileGroup(node, next, optional)
	case syntax.OpRepeat:
		return compileRepeat(node, next)
	case syntax.OpAlternate:
		last := len(node.Sub) - 1
		rest := compileNode(node.Sub[last], next, true)
		for _, sub := range slices.Backward(node.Sub[:last]) {
			rest = newBranch(compileNode(sub, next, true), rest, false)
		}
		return rest
	}
	for _, sub := range slices.Backward(node.Sub) {
		next = compileNode(sub, next, optional)
	}
	return next
}

func compileGroup(node *syntax.Regexp, next *instruction, optional bool) *instruction {
	if a, isAnchor := decodeAnchor(node.Cap); isAnchor {
		firstBytes := next.firstBytes
		if a == endText || a == endLastLine || a == endLine {
			firstBytes = newByteClass(lineEnds).firstBytes
			firstBytes.add(endByte)
		}
		return &instruction{opcode: opAnchor, anchor: a, next: next, firstBytes: firstBytes}
	}
	body := node.Sub[0]
	if runes, isRun := getRepeatedClass(body); isRun && !optional && body.Flags&syntax.NonGreedy == 0 {
		repeat := newRepeat(newByteClass(runes), body.Min, body.Max, next)
		repeat.slot = 2 * node.Cap
		return repeat
	}
	save := func(slot int, next *instruction) *instruction {
		return &instruction{opcode: opSave, restoresSlot: optional, slot: slot, next: next, firstBytes: next.firstBytes}
	}
	return save(2*node.Cap, compileNode(body, save(2*node.Cap+1, next), optional))
}

func compileRepeat(node *syntax.Regexp, next *instruction) *instruction {
	body, lazy := node.Sub[0], node.Flags&syntax.NonGreedy != 0
	runes, isRun := getRepeatedClass(node)
	if isRun && !lazy {
		return newRepeat(newByteClass(runes), node.Min, node.Max, next)
	}
	rest, copyCount := next, node.Min
	if node.Max == unbounded {
		firstBytes, _ := computeFirstBytes(body)
		rest = &instruction{opcode: opBranch, firstBytes: firstBytes.union(next.firstBytes)}
		loopBody := compileNode(body, rest, true)
		*rest = *newBranch(loopBody, next, lazy)
		if isRun {
			// A lazy run skips the characters at which the rest of the pattern cannot start.
			skippable := newByteClass(runes)
			skippable.memberBytes, skippable.firstBytes = skippable.memberBytes.subtract(next.firstBytes), skippable.firstBytes.subtract(next.firstBytes)
			*rest = *newRepeat(skippable, 0, unbounded, new(*rest))
			rest.canBacktrack = false
		}
		if copyCount > 0 {
			rest, copyCount = loopBody, copyCount-1
		}
	}
	for range node.Max - node.Min {
		rest = newBranch(compileNode(body, rest, true), next, lazy)
	}
	for range copyCount {
		rest = compileNode(body, rest, true)
	}
	return rest
}

func newBranch(first, second *instruction, swapped bool) *instruction {
	if swapped {
		first, second = second, first
	}
	return &instruction{opcode: opBranch, next: first, alternative: second, firstBytes: first.firstBytes.union(second.firstBytes)}
}

const maxFixedLength = 32

// newFixed returns an opFixed for count characters of members, merged with the fixed-width
// instructions that follow it, so that \d\d:\d\d is one instruction.
func newFixed(members byteSet, count int, next *instruction) *instruction {
	inst := &instruction{opcode: opFixed, minCount: count, sets: slices.Repeat([]bitSet{members.toBitSet()}, count), next: next, firstBytes: members}
	if next.opcode == opLiteral && count+len(next.literal) <= maxFixedLength {
		for _, b := range []byte(next.literal) {
			inst.sets = append(inst.sets, byteRange(int(b), int(b)).toBitSet())
		}
		inst.next = next.next
	}
	if inst.next.opcode == opFixed && inst.next.slot == 0 && len(inst.sets)+len(inst.next.sets) <= maxFixedLength {
		inst.sets, inst.next = append(inst.sets, inst.next.sets...), inst.next.next
	}
	return inst
}

func newRepeat(members byteClass, minCount, maxCount int, next *instruction) *instruction {
	if hasNonASCII, _ := members.runes.overlap(utf8.RuneSelf, utf8.MaxRune); !hasNonASCII && minCount == maxCount && minCount > 0 && minCount <= maxFixedLength {
		return newFixed(members.firstBytes, minCount, next)
	}
	inst := &instruction{opcode: opRepeat, class: members, minCount: minCount, maxCount: maxCount, next: next, firstBytes: members.firstBytes, followBytes: next.firstBytes}
	if minCount == 0 {
		inst.firstBytes = inst.firstBytes.union(next.firstBytes)
	}
	inst.canBacktrack = minCount != maxCount && next.opcode != opAccept && members.firstBytes.subtract(next.firstBytes) != members.firstBytes
	if next.opcode == opLiteral {
		inst.literal, inst.next = next.literal, next.next
	}
	return inst
}
