package demo

import (
	"context"
	"fmt"
	"strings"

	"github.com/plumbgate/plumbgate/app/dev/anyforge"
	"github.com/plumbgate/plumbgate/app/dev/rehearsal"
)

func routineChange(ctx context.Context, s *show) error {
	pr, err := s.propose(ctx, rehearsal.ShowPrices)
	if err != nil {
		return err
	}
	if n := len(pr.Summaries()) + len(pr.Threads()); n > 0 {
		return fmt.Errorf("a clean pull request got %d comments", n)
	}
	return s.merge(pr)
}

func refusedThenFixed(ctx context.Context, s *show) error {
	pr, err := s.propose(ctx, rehearsal.LogTaxID)
	if err != nil {
		return err
	}
	fix := rehearsal.AuditTrade
	s.say("\n   %s pushes a fix: %s", developer, fix.Title)
	s.quote("+ ", fix.Text)
	pr.Push(anyforge.Change{Message: fix.Title, Files: fix.Apply(s.shop)})
	if err := s.expectCheck(ctx, pr, fix); err != nil {
		return err
	}
	if err := s.expectComment(ctx, pr, "Fixed"); err != nil {
		return err
	}
	s.say("   The comment on the line is marked as fixed.")
	return s.merge(pr)
}

func crossedBoundary(ctx context.Context, s *show) error {
	_, err := s.propose(ctx, rehearsal.ReadPaymentsDB)
	return err
}

func reviewThenAccept(ctx context.Context, s *show) error {
	pr, err := s.propose(ctx, rehearsal.CallFraudVendor)
	if err != nil {
		return err
	}
	const acceptance = "plumbgate accept: the vendor has passed our review"
	s.say("\n   %s comments: %s", architect, acceptance)
	pr.Say(architect, acceptance)
	run, err := anyforge.AwaitCheck(ctx, pr, rehearsal.Allowed)
	if err != nil {
		return err
	}
	s.sayCheck(rehearsal.CheckName, run)
	return s.merge(pr)
}

func auditLedger(ctx context.Context, s *show) error {
	for _, verb := range []string{"verify", "replay"} {
		s.say("   $ plumbgate-server ledger %s", verb)
		printed, err := s.Command(ctx, "ledger", verb)
		if err != nil {
			return err
		}
		s.quote("", printed)
	}
	return nil
}

// propose opens a pull request and shows how it is answered.
func (s *show) propose(ctx context.Context, edit rehearsal.Edit) (anyforge.Pull, error) {
	pr := s.repo.Open(anyforge.Proposal{Change: anyforge.Change{By: developer, Message: edit.Title, Files: edit.Apply(s.shop)}})
	s.say("   %s opens #%d: %s\n   %s", developer, pr.Number(), edit.Title, edit.Path)
	s.quote("+ ", edit.Text)
	if err := s.expectCheck(ctx, pr, edit); err != nil || edit.Rule == "" {
		return pr, err
	}
	if err := s.expectComment(ctx, pr, edit.Rule); err != nil {
		return pr, err
	}
	comment := pr.Threads()[0]
	s.say("   plumbgate comments on line %d:", comment.Line)
	_, shown, _ := strings.Cut(comment.Body, "-->\n") // a forge hides the markers too
	shown, _, _ = strings.Cut(shown, "<!--")
	s.quote("| ", shown)
	return pr, nil
}

func (s *show) expectCheck(ctx context.Context, pr anyforge.Pull, edit rehearsal.Edit) error {
	run, err := anyforge.AwaitCheck(ctx, pr, "")
	if err != nil {
		return err
	}
	if s.sayCheck(rehearsal.CheckName, run); run.Conclusion == rehearsal.Refused {
		s.refusal = run.DetailsURL
	}
	if run.Conclusion != edit.Conclusion {
		return fmt.Errorf("expected %s, and the check says: %s", edit.Conclusion, run.Title)
	}
	return nil
}

// expectComment waits for the one summary comment, and for the one comment on
// a line to hold the text.
func (s *show) expectComment(ctx context.Context, pr anyforge.Pull, text string) error {
	err := anyforge.Await(ctx, func() bool {
		inline := pr.Threads()
		return len(pr.Summaries()) == 1 && len(inline) == 1 && strings.Contains(inline[0].Body, text)
	})
	if err != nil {
		return fmt.Errorf("expected a summary and one comment on a line with %q, and found %d and %d: %w",
			text, len(pr.Summaries()), len(pr.Threads()), err)
	}
	return nil
}

func (s *show) sayCheck(name string, run anyforge.Check) {
	s.say("   Check %s: %s. %s", name, run.Conclusion, run.Title)
}

func (s *show) merge(pr anyforge.Pull) error {
	if pr.Blocked() {
		return fmt.Errorf("#%d is still blocked", pr.Number())
	}
	pr.Merge(developer)
	s.say("   #%d is merged.", pr.Number())
	return nil
}
