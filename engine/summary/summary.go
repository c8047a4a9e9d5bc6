// Package summary holds what one file defines, calls and sets, in a form that
// names no language. A summary depends only on the blob, the file's kind and
// the build, so it can be cached. It is never changed once built.
package summary

// A File is the summary of one source or config file.
type File struct {
	Code
	Config
}

// A Span is a range of a file's text. Lines count from 1, bytes from 0.
type Span struct {
	Line, EndLine int
	Start, End    int
}

// Holds reports whether a byte offset lies in the span.
func (s Span) Holds(offset int) bool { return s.Start <= offset && offset < s.End }
