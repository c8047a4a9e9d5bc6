package publish

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// maxInline caps the live comments on a pull request's lines. Past about 30 in
// one review, GitHub starts to fail.
const maxInline = 20

const (
	fixedOpen  = "**Fixed.** This no longer applies.\n\n<details><summary>What it was</summary>\n\n"
	fixedClose = "\n</details>"
)

// An inline is a comment of ours on a line.
type inline struct {
	thread forge.Thread
	// marker and text make up the comment while its finding stands.
	marker, text string
	fixed        bool
}

func (c inline) body() string {
	if c.fixed {
		return c.marker + fixedOpen + c.text + fixedClose
	}
	return c.marker + c.text
}

// PostReview gives each objection one comment on its line, across all pushes,
// and marks those that are fixed. It returns the fingerprints that have one.
func (r Commenter) PostReview(ctx context.Context, report Report) ([]string, error) {
	report = report.quotable()
	posted, err := r.inlines(ctx, report.Pull)
	if err != nil {
		return nil, err
	}
	var commented []string
	var fresh []fact.Finding
	stands := map[string]fact.Finding{}
	for _, f := range report.Verdict.Findings {
		stands[r.findingMarker(f)] = f
		if _, has := posted[r.findingMarker(f)]; has {
			commented = append(commented, f.Fingerprint)
		} else if f.Repo == "" && report.objects(f) {
			fresh = append(fresh, f)
		}
	}
	for _, marker := range slices.Sorted(maps.Keys(posted)) {
		if err := r.update(ctx, report, posted[marker], stands); err != nil {
			return nil, err
		}
	}
	if len(fresh) == 0 || len(commented) >= maxInline {
		return commented, nil
	}
	added, err := r.review(ctx, report, fresh, maxInline-len(commented))
	return append(commented, added...), err
}

// objects reports whether a finding calls for an open thread. One can hold up a
// merge, which observing must never do.
func (r Report) objects(f fact.Finding) bool {
	return f.Severity != fact.Warning && !r.covers(f) && r.Verdict.Mode != fact.Observe
}

func (r Commenter) findingMarker(f fact.Finding) string { return r.marker("finding:" + f.Fingerprint) }

// inlines returns our comments by marker.
func (r Commenter) inlines(ctx context.Context, pull int) (map[string]inline, error) {
	threads, err := r.Forge.Threads(ctx, pull)
	if err != nil {
		return nil, fmt.Errorf("list the comments on lines: %w", err)
	}
	prefix := strings.TrimSuffix(r.marker("finding:"), " -->\n")
	posted := map[string]inline{}
	for _, thread := range threads {
		if marker, text, _ := strings.Cut(thread.Body, "\n"); strings.HasPrefix(marker, prefix) {
			c := inline{thread: thread, marker: marker + "\n"}
			text, c.fixed = strings.CutPrefix(text, fixedOpen)
			c.text = strings.TrimSuffix(text, fixedClose)
			posted[c.marker] = c
		}
	}
	return posted, nil
}

// update marks a comment as fixed once its finding is gone, and takes the mark off
// if that comes back. It rewords one that misquotes its line. It resolves a thread
// that no longer objects, and leaves alone one that a person has resolved.
func (r Commenter) update(ctx context.Context, report Report, was inline, stands map[string]fact.Finding) error {
	f, standing := stands[was.marker]
	now := was
	now.fixed = !standing
	if standing && !strings.Contains(was.text, quotation(f)) {
		now.text = render.FindingMarkdown(f)
	}
	settled := r.Site.ResolvesThreads && (!standing || !report.objects(f))
	if now == was && (was.thread.Resolved || !settled) {
		return nil
	}
	thread := was.thread
	thread.Body, thread.Resolved = now.body(), settled
	if err := r.Forge.EditThread(ctx, report.Pull, thread); err != nil && !errors.Is(err, forge.ErrNotFound) {
		return fmt.Errorf("update a comment: %w", err)
	}
	return nil
}

// quotation is a finding's excerpt as its comment has it.
func quotation(f fact.Finding) string {
	_, quoted, _ := strings.Cut(render.FindingMarkdown(fact.Finding{EvidenceExcerpt: f.EvidenceExcerpt}), "```")
	return strings.TrimSpace(quoted)
}

// review comments on up to room findings. The summary has the rest.
func (r Commenter) review(ctx context.Context, report Report, findings []fact.Finding, room int) (commented []string, err error) {
	var paths []string
	for _, f := range findings {
		paths = append(paths, f.Path)
	}
	slices.Sort(paths)
	diffs, err := r.Forge.Diffs(ctx, report.Pull, slices.Compact(paths))
	if err != nil {
		return nil, fmt.Errorf("list the changed files: %w", err)
	}
	shown, oldPaths := map[string]hunks{}, map[string]string{}
	for _, diff := range diffs {
		shown[diff.Path], oldPaths[diff.Path] = parseHunks(diff.Hunks), diff.OldPath
	}
	var threads []forge.NewThread
	fingerprints := map[string]string{} // by body
	for _, f := range findings {
		if line, oldLine := shown[f.Path].anchor(f); line > 0 && len(threads) < room {
			body := inline{marker: r.findingMarker(f), text: render.FindingMarkdown(f)}.body()
			threads = append(threads, forge.NewThread{Path: f.Path, OldPath: oldPaths[f.Path], Line: line, OldLine: oldLine, Body: body})
			fingerprints[body] = f.Fingerprint
		}
	}
	if len(threads) == 0 {
		return nil, nil
	}
	if err := r.Commenting(ctx); err != nil {
		return nil, err
	}
	begun, err := r.Forge.AddThreads(ctx, report.Pull, report.Head, "plumbgate: "+render.Inert(render.Headline(report.Verdict)), threads)
	for _, thread := range begun {
		commented = append(commented, fingerprints[thread.Body])
	}
	if err != nil {
		return commented, fmt.Errorf("post the review: %w", err)
	}
	return commented, nil
}
