package claimcheck

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/plumbgate/plumbgate/engine/claims"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

func (w *work) submit(ctx context.Context, in finishedReview) (answer, error) {
	switch {
	case w.ongoing() != nil:
		return answer{}, w.ongoing()
	case w.o.Capability == claims.MergeExecutor:
		return answer{}, refuse("the work of a %s ends with report_merge", claims.MergeExecutor)
	case !slices.Contains([]string{"approve", "request_changes", "comment"}, in.Decision):
		return answer{}, refuse("the decision is approve, request_changes or comment")
	case len(in.Citations) > maxCitations:
		return answer{}, refuse("a review has at most %d citations", maxCitations)
	}
	cited, err := w.lookUp(ctx, in.Citations)
	if err != nil {
		return answer{}, err
	}
	return w.claim(ctx, in.Proof, in.Summary, claims.Evidence{Approves: in.Decision == "approve", Objects: in.Decision == "request_changes", Citations: cited})
}

func (w *work) lookUp(ctx context.Context, places []place) (cited []claims.Citation, err error) {
	err = w.read(ctx, w.snapshot.Commits.MergeBase, func(s sides) error {
		for _, p := range places {
			citation, err := s.cite(claims.Citation{Path: strings.TrimPrefix(p.Path, "./"), Line: p.Line}, false)
			if err != nil {
				return err
			}
			if !citation.Exists {
				citation.Path = w.named(citation.Path)
			}
			cited = append(cited, citation)
		}
		return nil
	})
	return cited, err
}

// named bounds and masks a name that an agent may have made up.
func (w *work) named(name string) string {
	return fmt.Sprintf("%.300s", w.mask(fmt.Sprintf("%.1000s", name)))
}

// reportMerge asks the forge, since the merge may be newer than its event.
func (w *work) reportMerge(ctx context.Context, in finishedMerge) (answer, error) {
	switch {
	case !w.pinned:
		return answer{}, errUnpinned
	case w.o.Capability != claims.MergeExecutor:
		return answer{}, refuse("only a %s reports a merge", claims.MergeExecutor)
	case in.MergeCommit == "":
		return answer{}, refuse("give the commit that the merge made")
	}
	pull, err := w.repo.Pull(ctx, w.Pull)
	if err != nil {
		return answer{}, err
	}
	merged := pull.Merged && pull.Head == w.Head && strings.EqualFold(pull.MergeCommit, in.MergeCommit)
	return w.claim(ctx, in.Proof, "", claims.Evidence{Approves: true, Citations: []claims.Citation{{Merge: w.named(in.MergeCommit), Exists: merged}}})
}

// claim completes the evidence of work that is said to be done.
func (w *work) claim(ctx context.Context, proof Proof, text string, evidence claims.Evidence) (answer, error) {
	c, err := w.channel(ctx)
	if err != nil {
		return answer{}, err
	}
	evidence.Activity = claims.Activity{Pages: len(c.fetched), Notes: c.notes}
	evidence.Token = w.o.CheckToken(w.secret, strings.TrimSpace(proof.Token))
	if proof.Verdict != "" {
		verdicts, err := every[chain.Verdict](ctx, w.Ledger, w.events())
		if err != nil {
			return answer{}, err
		}
		exists := slices.ContainsFunc(verdicts, func(v store.Entry[chain.Verdict]) bool { return v.Hash.String() == proof.Verdict })
		evidence.Citations = append(evidence.Citations, claims.Citation{Verdict: w.named(proof.Verdict), Exists: exists})
	}
	return w.end(ctx, claims.Done, text, evidence)
}

func (w *work) decline(ctx context.Context, in remark) (answer, error) {
	w.pinned = true // it vouches for nothing, and begin_review may have given no head
	return w.giveUp(ctx, claims.Decline, in.Text)
}

func (w *work) fail(ctx context.Context, in remark) (answer, error) {
	return w.giveUp(ctx, claims.Failure, in.Text)
}

func (w *work) giveUp(ctx context.Context, ending claims.Ending, reason string) (answer, error) {
	if err := w.ongoing(); err != nil {
		return answer{}, err
	}
	return w.end(ctx, ending, reason, claims.Evidence{})
}

func (w *work) end(ctx context.Context, ending claims.Ending, text string, evidence claims.Evidence) (answer, error) {
	if len(text) > maxText {
		return answer{}, refuse("the text is over the limit of %d bytes", maxText)
	}
	claim, err := w.record(ctx, w.judgedHead, submission{
		Agent: w.agent, Capability: w.o.Capability, Ending: ending, Evidence: evidence,
		Name: cmp.Or(w.agent.Name, w.agent.Key), Text: w.mask(text), made: time.Now(),
	})
	if err != nil {
		return answer{}, err
	}
	return answer{claim.Body.Verdict, claim.Seq}, w.revisit(ctx, w.repo, w.Standing)
}
