package publish

import (
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// hunks are the parts of a file that the forge shows. On GitHub, one comment
// outside them would fail a whole review.
type hunks []*gitdiff.TextFragment

// parseHunks finds none in the absent patch of a large or binary file.
func parseHunks(patch string) hunks {
	// Forges give bare hunks, some with no final line break.
	files, _, err := gitdiff.Parse(strings.NewReader("diff --git a/f b/f\n--- a/f\n+++ b/f\n" + strings.TrimSuffix(patch, "\n") + "\n"))
	if err != nil || len(files) == 0 {
		return nil
	}
	return files[0].TextFragments
}

// anchor returns the first of a finding's lines that is shown, or zero, and what that
// line was before the change, unless it is new. For a whole file, any line will do.
func (h hunks) anchor(f fact.Finding) (line, oldLine int) {
	for _, hunk := range h {
		line, oldLine = int(hunk.NewPosition), int(hunk.OldPosition)
		for _, shown := range hunk.Lines {
			covered := f.Line == 0 || f.Line <= line && line <= max(f.EndLine, f.Line)
			switch {
			case !covered, !shown.New(), hunk.NewPosition < 1:
			case shown.Old():
				return line, oldLine
			default:
				return line, 0
			}
			if shown.New() {
				line++
			}
			if shown.Old() {
				oldLine++
			}
		}
	}
	return 0, 0
}
