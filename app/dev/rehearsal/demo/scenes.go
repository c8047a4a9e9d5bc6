package demo

import (
	"context"
	"fmt"
	"strings"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/dev/rehearsal"
)

func routineChange(ctx context.Context, s *show) error {
	pr, err := s.propose(ctx, rehearsal.ShowPrices)
	if err != nil {
		return err
	}
	if n := len(pr.Comments()) + len(pr.ReviewComments()); n > 0 {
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
	s.say("\n   %s pushes a fix: %s", s.developer.Login, fix.Title)
	s.quote("+ ", fix.Text)
	pr.Push(githubsim.Change{Message: fix.Title, Files: fix.Apply(s.shop)})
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
	run := pr.Check(rehearsal.CheckName)
	if len(run.Actions) != 1 {
		return fmt.Errorf("the check has %d buttons, not one", len(run.Actions))
	}
	s.say("\n   %s presses %q.", s.architect.Login, run.Actions[0].Label)
	s.repo.Press(run, s.architect, run.Actions[0].Identifier)
	if run, err = pr.AwaitCheck(ctx, rehearsal.CheckName, rehearsal.Allowed); err != nil {
		return err
	}
	s.sayCheck(run)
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
func (s *show) propose(ctx context.Context, edit rehearsal.Edit) (*githubsim.Pull, error) {
	pr := s.repo.Open(githubsim.Proposal{Change: githubsim.Change{By: s.developer, Message: edit.Title, Files: edit.Apply(s.shop)}})
	s.say("   %s opens #%d: %s\n   %s", s.developer.Login, pr.Number, edit.Title, edit.Path)
	s.quote("+ ", edit.Text)
	if err := s.expectCheck(ctx, pr, edit); err != nil || edit.Rule == "" {
		return pr, err
	}
	if err := s.expectComment(ctx, pr, edit.Rule); err != nil {
		return pr, err
	}
	comment := pr.ReviewComments()[0]
	s.say("   %s comments on line %d:", comment.By.Login, comment.Line)
	_, shown, _ := strings.Cut(comment.Body, "-->\n") // GitHub hides the opening marker too
	s.quote("| ", shown)
	return pr, nil
}

func (s *show) expectCheck(ctx context.Context, pr *githubsim.Pull, edit rehearsal.Edit) error {
	run, err := pr.AwaitCheck(ctx, rehearsal.CheckName)
	if err != nil {
		return err
	}
	if s.sayCheck(run); run.Conclusion == rehearsal.Refused {
		s.refusal = run.DetailsURL
	}
	if run.Conclusion != edit.Conclusion || !strings.Contains(run.Summary, edit.Rule) {
		return fmt.Errorf("expected %s %s, and the check says:\n%s", edit.Conclusion, edit.Rule, run.Summary)
	}
	return nil
}

// expectComment waits for the one summary comment, and for the one comment on
// a line to hold the text.
func (s *show) expectComment(ctx context.Context, pr *githubsim.Pull, text string) error {
	err := s.GitHub.Await(ctx, func() bool {
		inline := pr.ReviewComments()
		return len(pr.Comments()) == 1 && len(inline) == 1 && strings.Contains(inline[0].Body, text)
	})
	if err != nil {
		return fmt.Errorf("expected a summary and one comment on a line with %q, and found %d and %d: %w",
			text, len(pr.Comments()), len(pr.ReviewComments()), err)
	}
	return nil
}

func (s *show) sayCheck(run githubsim.CheckRun) {
	s.say("   Check %s: %s. %s", run.Name, run.Conclusion, run.Title)
}

func (s *show) merge(pr *githubsim.Pull) error {
	if pr.Blocked() {
		return fmt.Errorf("#%d is still blocked", pr.Number)
	}
	pr.Merge(s.developer)
	s.say("   #%d is merged.", pr.Number)
	return nil
}
