package tree

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// MaxPatch is the size of the largest patch that is read.
const MaxPatch = 64 << 20

// maxPatchLines bounds its memory, which follows its lines more than its size.
const maxPatchLines = 8_000_000

// maxPatchWork bounds the bytes that applying one patch may read, unpack and
// compare. A few lines of a patch can copy or search a whole file.
const maxPatchWork = 512 << 20

// ErrMismatch marks a well-formed patch that was made for other content.
var ErrMismatch = errors.New("the patch does not apply")

var (
	errPatchWork = fmt.Errorf("applying the patch takes more than the limit of %d MB of reading and searching", maxPatchWork>>20)
	errLeftOut   = errors.New("the patch calls it binary and leaves its content out")
)

// Git's modes for what is not a plain file.
const (
	symlinkMode   fs.FileMode = 0o120000
	submoduleMode fs.FileMode = 0o160000
)

// A Patch is a unified diff that has been read in full.
type Patch struct{ files []*gitdiff.File }

// ParsePatch reads a unified diff, with or without git's headers.
func ParsePatch(text []byte) (*Patch, error) {
	if len(text) > MaxPatch {
		return nil, fmt.Errorf("the patch is larger than the limit of %d MB", MaxPatch>>20)
	}
	if text = Text(text); bytes.Count(text, []byte("\n")) > maxPatchLines {
		return nil, fmt.Errorf("the patch is longer than the limit of %d lines", maxPatchLines)
	}
	files, err := parseFiles(text)
	if err != nil {
		return nil, fmt.Errorf("the patch is malformed: %w", err)
	}
	if len(files) == 0 && len(bytes.TrimSpace(text)) > 0 {
		return nil, errors.New("the patch names no file that can be read: it must be a unified diff, without colour")
	}
	return &Patch{files}, nil
}

// Apply lays the patch over a tree.
func (p *Patch) Apply(t Tree) (*Overlay, error) {
	a := applier{before: t, after: Over(t)}
	for _, file := range p.files {
		if err := a.apply(file); err != nil {
			return nil, err
		}
	}
	return a.after, nil
}

// An applier applies the files of one patch in turn.
type applier struct {
	before Tree
	after  *Overlay
	work   int
}

func (a *applier) apply(file *gitdiff.File) error {
	from, old, err := a.original(file)
	if err != nil {
		return err
	}
	mode := cmp.Or(file.NewMode, file.OldMode)
	var blob Blob
	if old.Kind != Submodule && mode != submoduleMode && !file.IsDelete {
		if blob, err = a.patched(from, old, file); err != nil {
			return err
		}
	}
	if file.IsDelete || file.IsRename {
		a.after.Remove(file.OldName)
	}
	switch {
	case file.IsDelete:
	case mode == submoduleMode || mode == 0 && old.Kind == Submodule:
		a.after.Take(Empty, Entry{Path: file.NewName, Kind: Submodule})
	case blob.Err != nil:
		a.after.Withhold(file.NewName, blob.Err)
	case mode == symlinkMode || mode == 0 && old.Kind == Symlink:
		a.after.Link(file.NewName, blob.Data)
	default:
		a.after.Write(file.NewName, blob.Data)
	}
	return nil
}

// original finds what a file's patch starts from. As in git, a copy is of the
// file as it was before any of the patch.
func (a *applier) original(file *gitdiff.File) (from Tree, old Entry, err error) {
	if file.IsNew {
		return Empty, Entry{}, nil
	}
	if from = a.after; file.IsCopy {
		from = a.before
	}
	old, err = Stat(from, file.OldName)
	if old = unlessDir(old); err == nil && !old.Exists() && !mayBeNew(file) {
		err = fmt.Errorf("%w: %s does not exist", ErrMismatch, file.OldName)
	}
	return from, old, err
}

// mayBeNew recognises how diff -N writes a new file: with no header to say so.
func mayBeNew(file *gitdiff.File) bool {
	return leavesContentOut(file) || len(file.TextFragments) == 1 && file.TextFragments[0].OldPosition == 0
}

func leavesContentOut(file *gitdiff.File) bool { return file.IsBinary && file.BinaryFragment == nil }

// patched returns a file's new content. Content that cannot be known is no error
// here, since it matters only in a file that a rule reads.
func (a *applier) patched(from Tree, old Entry, file *gitdiff.File) (blob Blob, err error) {
	if leavesContentOut(file) {
		return Blob{Err: errLeftOut}, nil
	}
	if old.Exists() {
		blobs, err := from.Read(old)
		if err != nil {
			return Blob{}, err
		}
		blob = blobs[0]
	}
	switch {
	case blob.Err != nil: // which the new content inherits
	case file.IsBinary && file.BinaryFragment.Size > MaxBlob:
		return Blob{Err: ErrTooLarge}, nil
	case file.IsBinary:
		blob.Data, err = applyBinary(blob.Data, file)
	default:
		blob.Data, err = a.applyHunks(Lines(blob.Data), file.TextFragments)
	}
	if a.work += len(blob.Data); a.work > maxPatchWork {
		return Blob{}, errPatchWork
	} else if err != nil {
		return Blob{}, fmt.Errorf("%w to %s: %w", ErrMismatch, file.NewName, err)
	}
	return blob, nil
}

func applyBinary(old []byte, file *gitdiff.File) ([]byte, error) {
	var out bytes.Buffer
	err := gitdiff.Apply(&out, bytes.NewReader(old), file, gitdiff.WithMaxBinaryFragmentBytes(MaxPatch))
	return out.Bytes(), err
}

// applyHunks applies hunks as git does: each where its old lines are found,
// nearest to the line it names.
func (a *applier) applyHunks(lines []string, hunks []*gitdiff.TextFragment) ([]byte, error) {
	a.work += len(lines) * lineWork
	var out []string
	next := 0
	for _, hunk := range hunks {
		before := oldLines(hunk)
		// A hunk with no old lines names the line after which it goes.
		at, found := a.nearest(lines[next:], before, int(hunk.OldPosition)-min(1, len(before))-next)
		if !found {
			return nil, fmt.Errorf("the hunk for line %d matches nothing", hunk.OldPosition)
		}
		out = appendNewLines(append(out, lines[next:next+at]...), hunk, lines[next+at:])
		next += at + len(before)
	}
	return []byte(strings.Join(append(out, lines[next:]...), "")), nil
}

// lineWork is what handling a line costs, besides its bytes.
const lineWork = 8

func oldLines(hunk *gitdiff.TextFragment) (lines []string) {
	for _, line := range hunk.Lines {
		if line.Old() {
			lines = append(lines, trimEnd(line.Line))
		}
	}
	return lines
}

// appendNewLines takes a hunk's context from the lines that it matched, which
// keeps their own ends.
func appendNewLines(out []string, hunk *gitdiff.TextFragment, matched []string) []string {
	for _, line := range hunk.Lines {
		if line.Op == gitdiff.OpContext && strings.HasSuffix(matched[0], "\n") {
			out = append(out, matched[0])
		} else if line.New() {
			out = append(out, line.Line)
		}
		if line.Old() {
			matched = matched[1:]
		}
	}
	return out
}

// trimEnd drops what editors and mailers change at the end of a line.
func trimEnd(line string) string { return strings.TrimRight(line, " \t\r\n") }

// nearest finds lines, searching outwards from a hint.
func (a *applier) nearest(lines, want []string, hint int) (int, bool) {
	same := func(line, wanted string) bool {
		a.work += lineWork + len(line)
		return trimEnd(line) == wanted
	}
	last := len(lines) - len(want)
	hint = max(0, min(hint, last))
	for distance := 0; distance <= last && a.work <= maxPatchWork; distance++ {
		for _, at := range [...]int{hint - distance, hint + distance} {
			if at >= 0 && at <= last && slices.EqualFunc(lines[at:at+len(want)], want, same) {
				return at, true
			}
		}
	}
	return 0, false
}
