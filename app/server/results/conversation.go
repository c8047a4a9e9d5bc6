package results

import (
	"context"
	"slices"

	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// Conversation is the report with what only the summary comment shows.
func (r *Store) Conversation(ctx context.Context, s Standing) (c publish.Conversation, err error) {
	if c.Report, err = r.Report(ctx, s); err != nil {
		return c, err
	}
	if c.Fixed, err = r.fixed(ctx, s, c.Verdict); err != nil {
		return c, err
	}
	c.Prose = map[string]string{}
	explanations, err := earlier[chain.Explanation](ctx, r, s)
	for _, explanation := range explanations {
		for _, note := range explanation.Body.Notes {
			c.Prose[note.Fingerprint] = string(note.Text)
		}
	}
	for _, f := range c.Verdict.Findings {
		if QuotesErased(f) {
			delete(c.Prose, f.Fingerprint) // the model may have repeated the excerpt
		}
	}
	return c, err
}

// fixed returns the earlier objections that the verdict no longer makes. One
// about a whole file changes its fingerprint with every edit, so they are told
// apart by their words.
func (r *Store) fixed(ctx context.Context, s Standing, now fact.Verdict) (fixed []fact.Finding, err error) {
	words := func(f fact.Finding) string { return f.RuleID + "\n" + f.Path + "\n" + f.Summary }
	seen := map[string]bool{}
	note := func(f fact.Finding) { seen[f.Fingerprint], seen[words(f)] = true, true }
	for _, f := range now.Findings {
		note(f)
	}
	verdicts, err := earlier[chain.Verdict](ctx, r, s)
	for _, past := range verdicts {
		for _, f := range publish.Objections(past.Body.Verdict) {
			if past.Body.Trigger != "merge_group" && !seen[f.Fingerprint] && !seen[words(f)] {
				fixed = append(fixed, f)
				note(f)
			}
		}
	}
	return fixed, err
}

// QuotesErased reports whether a finding's evidence has been erased from the ledger.
func QuotesErased(f fact.Finding) bool {
	return chain.IsErased(string(f.EvidenceExcerpt)) ||
		slices.ContainsFunc(f.Trace, func(step fact.Step) bool { return chain.IsErased(string(step.Excerpt)) })
}
