package gate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/jobs"
	"github.com/plumbgate/plumbgate/app/server/results"
	"github.com/plumbgate/plumbgate/checks/publish"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// settle replaces the stored standing with a.next, which change completes. It
// does nothing if an evaluation that started later has got there first, so a
// slow job never overwrites a newer result. Change may also decline.
func (a *attempt) settle(ctx context.Context, change func(ctx context.Context, last results.Standing) (bool, error)) error {
	turn := fmt.Sprintf("standing %d %d %s", a.next.RepoID, a.next.Pull, a.next.MergeGroup)
	return a.Queue.InTurn(ctx, turn, func(ctx context.Context) error {
		last, err := a.Results.GroupStanding(ctx, a.repo, a.next.Pull, a.next.MergeGroup)
		if err != nil || last.Ticket > a.next.Ticket {
			return err
		}
		if changed, err := change(ctx, last); !changed {
			return err
		}
		return pgx.BeginFunc(ctx, a.DB, func(tx pgx.Tx) error {
			if err := a.Results.Save(ctx, tx, a.next); err != nil {
				return err
			}
			return a.followUp(ctx, tx, last)
		})
	})
}

// followUp queues what a new standing calls for, besides its own check.
func (a *attempt) followUp(ctx context.Context, tx pgx.Tx, last results.Standing) error {
	installation := a.repo.Installation.ID
	if left := !a.next.Open || a.next.Check() != last.Check(); last.Open && left && a.read {
		// Those who shared its check no longer answer for it.
		if err := a.Poster.QueueChecks(ctx, tx, installation, a.repo.ID, last.Check()); err != nil {
			return err
		}
	}
	if a.next.MergeGroup != "" && last.Open && a.next.VerdictSeq != last.VerdictSeq {
		behind, err := a.Results.QueuedBehind(ctx, tx, a.repo.ID)
		if err != nil {
			return err
		}
		return a.Poster.QueueChecks(ctx, tx, installation, a.repo.ID, behind...)
	}
	if !a.next.Open || a.next.VerdictSeq == 0 || a.next.MergeGroup != "" {
		return nil
	}
	if a.repo.IsCentral() && a.next.BaseRef == a.repo.DefaultBranch && a.next.VerdictSeq != last.VerdictSeq {
		if err := a.Queue.AddTx(ctx, tx, impactJob{Installation: installation, Repo: a.repo.ID, Pull: a.next.Pull, Verdict: a.next.VerdictSeq}); err != nil {
			return err
		}
	}
	if a.next.Flagged || last.Flagged || a.mayHaveLostThreads(last) {
		return a.Poster.QueueComments(ctx, tx, a.repo, a.next.Pull)
	}
	return nil
}

// mayHaveLostThreads is true for a pull request with comments, unless this head follows
// on from the last verdict that we know of. A restore forgets the heads in between, and
// a thread that one of them left open could block the merge for ever.
func (a *attempt) mayHaveLostThreads(last results.Standing) bool {
	told := a.job.Args
	isSameHead := last.Head == a.next.Head
	isNextHead := last.Head == told.Was && a.next.Head == told.Head
	hadVerdict := last.Open && last.VerdictSeq != 0
	followsOn := hadVerdict && (isSameHead || isNextHead)
	return !a.pull.Uncommented && !followsOn
}

// record appends a verdict, unless the pull request already stands on the same one.
func (a *attempt) record(ctx context.Context, result judge.Result) error {
	body := chain.Verdict{Snapshot: result.Snapshot, Verdict: result.Verdict, BaseRef: a.next.BaseRef, Check: a.next.CheckName}
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	body.Trigger, body.Title, body.Author = a.job.Args.trigger(), a.Scrubber.Text(a.pull.Title), a.pull.Author.Login
	a.next.Digest = fmt.Sprintf("%x", sha256.Sum256(encoded))
	for _, input := range result.Snapshot.Inputs {
		a.next.Inputs = append(a.next.Inputs, strings.ToLower(input.Repo))
	}
	a.next.Flagged = len(publish.Objections(result.Verdict)) > 0
	a.next.WaivedUntil = results.FirstExpiry(result.Verdict)
	return a.settle(ctx, func(ctx context.Context, last results.Standing) (bool, error) {
		if a.hasLanded(result.Snapshot.Commits, last) {
			return false, nil
		}
		if a.next.VerdictSeq = last.VerdictSeq; a.next.Digest == last.Digest && a.isIntact(ctx, last) {
			return true, nil
		}
		// With the last seq in its key, a return to an earlier state is a new event, and a retry is not.
		once := fmt.Sprintf("%d/%d/%d/%s", a.repo.ID, a.next.Pull, last.VerdictSeq, a.next.Digest)
		receipt, err := a.Ledger.Append(ctx, chain.Draft{Tenant: a.next.Tenant, Once: once, Subject: a.repo.Subject(a.next.Pull, a.next.Head), Body: body})
		if err != nil {
			return false, fmt.Errorf("record the verdict: %w", err)
		}
		a.next.VerdictSeq = receipt.Seq
		a.Metrics.Verdicts.WithLabelValues(string(result.Verdict.Decision)).Inc()
		a.Log.Info("verdict", "repo", a.repo.FullName, "pull", a.next.Pull, "head", a.next.Head,
			"decision", result.Verdict.Decision, "findings", len(result.Verdict.Findings), "tenant", a.next.Tenant, "seq", receipt.Seq)
		return true, nil
	})
}

// hasLanded knows a pull request that was merged by a push, and that the forge has yet
// to close. Nothing is left of it to object to, and its merge needs the real verdict.
func (a *attempt) hasLanded(commits fact.Commits, last results.Standing) bool {
	return commits.MergeBase == commits.Head && last.VerdictSeq != 0 &&
		last.Open && last.Check() == a.next.Check() && last.BaseRef == a.next.BaseRef
}

// isIntact is false for a verdict that the ledger has lost or that no longer
// verifies. Standing on that one, a pull request would never get a check.
func (a *attempt) isIntact(ctx context.Context, s results.Standing) bool {
	_, err := a.Ledger.Get(ctx, s.Tenant, s.VerdictSeq)
	_, broken := errors.AsType[*chain.Fault](err)
	return !broken && !errors.Is(err, store.ErrNotFound)
}

// close keeps the last verdict, which a merge will be recorded with.
func (a *attempt) close(ctx context.Context) error {
	return a.settle(ctx, func(_ context.Context, last results.Standing) (bool, error) {
		last.Ticket, last.Open = a.next.Ticket, false
		a.next = last
		return true, nil
	})
}

// fail shows a lasting failure as a failed check, in place of any earlier pass.
// The job goes on trying, and its success replaces that check.
func (a *attempt) fail(ctx context.Context, cause error) error {
	if !jobs.Failing(a.job.JobRow, cause) || !a.next.Open || a.next.Head == "" || a.sparesLostPass(ctx) {
		return nil
	}
	a.next.VerdictSeq, a.next.Digest, a.next.WaivedUntil = 0, "", ""
	a.next.Failure = a.Scrubber.Describe(cause)
	err := a.settle(ctx, func(ctx context.Context, last results.Standing) (bool, error) {
		if last.BaseRef == a.next.BaseRef {
			a.next.CheckName = cmp.Or(a.next.CheckName, last.CheckName)
		}
		a.next.CheckName = cmp.Or(a.next.CheckName, forge.RequiredCheck)
		if last.VerdictSeq != 0 && last.DecidedAt.After(a.job.CreatedAt) {
			return false, nil // another job has answered since this one was asked
		}
		a.recordFailure(ctx)
		return true, nil
	})
	if err != nil {
		return err
	}
	return a.Poster.Show(ctx, a.repo, a.next.Check(), false)
}

// sparesLostPass reports a pass that a restore has lost from the ledger, where this job has no
// news to set against it: it is older than the pass, or only there to make good the loss.
// If the change has since been merged, that check is all that shows it to have passed. So one
// that is not spared is first kept in the ledger.
func (a *attempt) sparesLostPass(ctx context.Context) bool {
	gap, shown, err := a.Gaps.Witness(ctx, a.repo, a.next.Pull, a.next.Head)
	if err != nil || gap == 0 || !shown.Conclusion.Passes() {
		return false
	}
	cause := a.job.Args.Cause
	if cause == gapCause || cause == sweepCause || !shown.At.Before(a.job.CreatedAt.Truncate(time.Second)) {
		return true
	}
	if err := a.Gaps.KeepPass(ctx, a.repo, a.next.Pull, a.next.Head, shown); err != nil {
		a.Log.Error("cannot record a pass that a restore has lost", "repo", a.repo.FullName, "pull", a.next.Pull, "error", err)
	}
	return false
}

// recordFailure only logs its own, since the ledger may be what is failing.
func (a *attempt) recordFailure(ctx context.Context) {
	_, err := a.Ledger.Append(ctx, chain.Draft{
		Tenant: a.next.Tenant, Once: fmt.Sprintf("%d/%s", a.job.ID, a.next.Head),
		Subject: a.repo.Subject(a.next.Pull, a.next.Head), Body: chain.Failure{Cause: a.next.Failure},
	})
	if err != nil {
		a.Log.Error("cannot record a failed evaluation", "repo", a.repo.FullName, "pull", a.next.Pull, "error", err)
	}
}
