// Package prefetch issues non-blocking requests to load memory into the CPU cache. Its
// functions do nothing on architectures other than amd64.
package prefetch

import "unsafe"

// StringLookahead is the number of strings by which a sequential scan should prefetch ahead.
const StringLookahead = 8

// Item prefetches the first cache line of *item.
func Item[T any](item *T) { prefetchLines(unsafe.Pointer(item), 0) }

// Slice prefetches the first 1024 bytes of items.
func Slice[T any](items []T) {
	prefetchLines(unsafe.Pointer(unsafe.SliceData(items)), min(len(items)*int(unsafe.Sizeof(items[0])), 1024))
}

// String prefetches the first 1024 bytes of text. The hardware prefetcher loads the rest.
func String(text string) {
	prefetchLines(unsafe.Pointer(unsafe.StringData(text)), min(len(text), 1024))
}
