package publish

import (
	"context"
	"fmt"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"github.com/google/go-github/v62/github"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// hunks are the parts of each file that GitHub shows. One comment outside them
// would fail a whole review.
type hunks map[string][]*gitdiff.TextFragment

// hunks reads the pull request's files only as far as the findings need.
func (r Repo) hunks(ctx context.Context, pull int, findings []fact.Finding) (hunks, error) {
	wanted := map[string]bool{}
	for _, f := range findings {
		wanted[f.Path] = true
	}
	shown := hunks{}
	err := each(ctx, r, fmt.Sprintf("pulls/%d/files", pull), func(file *github.CommitFile) bool {
		if wanted[file.GetFilename()] {
			shown[file.GetFilename()] = parseHunks(file.GetPatch())
		}
		return len(shown) < len(wanted)
	})
	return shown, err
}

// parseHunks finds none in the absent patch of a large or binary file.
func parseHunks(patch string) []*gitdiff.TextFragment {
	// GitHub gives bare hunks, with no final line break.
	files, _, err := gitdiff.Parse(strings.NewReader("diff --git a/f b/f\n--- a/f\n+++ b/f\n" + strings.TrimSuffix(patch, "\n") + "\n"))
	if err != nil || len(files) == 0 {
		return nil
	}
	return files[0].TextFragments
}

// anchor returns the first of a finding's lines that is shown. For a finding
// about a whole file, any line will do.
func (h hunks) anchor(f fact.Finding) (line int, ok bool) {
	for _, hunk := range h[f.Path] {
		first, last := int(hunk.NewPosition), int(hunk.NewPosition+hunk.NewLines-1)
		if 0 < first && first <= last && (f.Line == 0 || f.Line <= last && max(f.EndLine, f.Line) >= first) {
			return max(f.Line, first), true
		}
	}
	return 0, false
}
