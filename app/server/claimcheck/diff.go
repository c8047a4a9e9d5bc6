package claimcheck

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/plumbgate/plumbgate/app/server/keys"
	"github.com/plumbgate/plumbgate/engine/tree"
)

const (
	// pageSize is some 8,000 tokens, well within what agents take from one call.
	pageSize = 24 << 10
	maxDiff  = 4 << 20
	maxDiffs = 16
)

var errTooLarge = keys.Refusal("the diff is over the limit of 4 MB: call decline_review, and a person will review it")

// A diffCache spares a replica from making a diff anew for each of its pages.
type diffCache struct {
	mu    sync.Mutex
	pages map[string][]string
}

// pagesOf returns the diff from base to the head. It depends on the commits
// alone, so every replica cuts the same pages.
func (c *diffCache) pagesOf(ctx context.Context, h *judgedHead, base string) (pages []string, err error) {
	key := fmt.Sprint(h.RepoID, " ", base, " ", h.Head)
	c.mu.Lock()
	pages = c.pages[key]
	c.mu.Unlock()
	if pages != nil {
		return pages, nil
	}
	var text string
	if err := h.read(ctx, base, func(s sides) error { text, err = s.diff(); return err }); err != nil {
		return nil, err
	}
	pages = paginate(text)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pages == nil || len(c.pages) == maxDiffs {
		c.pages = map[string][]string{}
	}
	c.pages[key] = pages
	return pages, nil
}

func (s sides) diff() (string, error) {
	changes, err := tree.Diff(s.base, s.head)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	for _, change := range changes {
		before, beforeErr := content(s.base, change.Base)
		after, afterErr := content(s.head, change.Head)
		if err := errors.Join(beforeErr, afterErr); err != nil {
			return "", err
		}
		from, to := label("a/", change.Base), label("b/", change.Head)
		if before == after {
			fmt.Fprintf(&b, "--- %s\n+++ %s\n", from, to)
		}
		if b.WriteString(udiff.Unified(from, to, before, after)); b.Len() > maxDiff {
			return "", errTooLarge
		}
	}
	return strings.ToValidUTF8(b.String(), "\uFFFD"), nil
}

// label quotes a path that could pass for lines of the diff.
func label(side string, entry tree.Entry) string {
	switch {
	case !entry.Exists():
		return "/dev/null"
	case strings.ContainsFunc(entry.Path, func(r rune) bool { return !strconv.IsPrint(r) }):
		return strconv.Quote(side + entry.Path)
	}
	return side + entry.Path
}

// content stands one line in for what cannot be shown. A file is binary only if
// it is no valid text either, so that one NUL does not hide source.
func content(t tree.Tree, entry tree.Entry) (string, error) {
	switch {
	case !entry.Exists():
		return "", nil
	case entry.Kind == tree.Submodule:
		return "Subproject commit " + entry.ID + "\n", nil
	}
	data, err := tree.ReadOne(t, entry)
	text := tree.Text(data)
	if errors.Is(err, tree.ErrTooLarge) || bytes.IndexByte(text, 0) >= 0 && !utf8.Valid(data) {
		return "(not shown: the binary or very large file " + entry.ID + ")\n", nil
	}
	return string(text), err
}

// paginate cuts after a line where it can. An empty diff has one page.
func paginate(text string) (pages []string) {
	for len(text) > pageSize {
		end := strings.LastIndexByte(text[:pageSize], '\n') + 1
		if end == 0 {
			for end = pageSize; !utf8.RuneStart(text[end]); {
				end--
			}
		}
		pages, text = append(pages, text[:end]), text[end:]
	}
	return append(pages, text)
}
