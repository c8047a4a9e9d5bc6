package console_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/dev/rehearsal"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

func TestMain(m *testing.M) { servertest.Main(m) }

// A story is a shop in which one of everything has happened.
type story struct {
	*servertest.Rig
	// The paths of verdicts: one merged, one fixed, one still refused, one
	// accepted, one that waits for review, and one merged although refused.
	clean, fixed, refused, accepted, waiting, bypassed string
	// merge is the commit that the clean change became.
	merge string
}

const waiver = "waivers:\n  - {rule: AR-REL-001, path: services/legacy/**, reason: Moves behind the gateway, expires: 2999-06-30}\n"

func tell(r *servertest.Rig) *story {
	s := &story{Rig: r}
	var pull *githubsim.Pull

	pull, s.clean = propose(r, r.Shop, rehearsal.ShowPrices)
	pull.Approve(r.Bob)
	s.merge = pull.Merge(r.Carol)
	r.Settle()

	pull, s.fixed = propose(r, r.Shop, rehearsal.LogTaxID)
	pull.Push(r.Clean())
	r.Expect(pull, rehearsal.Allowed)

	pull = r.Open(r.Append(servertest.Config, waiver))
	s.accepted = link(r, r.Expect(pull, rehearsal.ReviewRequired))
	expect(r.T, http.StatusOK, "accepted by bob")(r.SignIn(r.Bob).Post(s.accepted+"/accept", url.Values{"reason": {"Agreed at the design review"}}))
	r.Expect(pull, rehearsal.Allowed)
	pull.Merge(r.Alice)
	r.Settle()

	pull, s.bypassed = propose(r, r.Shop, rehearsal.LogTaxID)
	pull.Merge(r.Dana)
	r.Settle()

	_, s.refused = propose(r, r.Shop, rehearsal.ReadPaymentsDB)
	_, s.waiting = propose(r, r.Shop, rehearsal.CallFraudVendor)
	return s
}

// propose opens Alice's pull request, and returns the page that its check links to.
func propose(r *servertest.Rig, repo *githubsim.Repo, edit rehearsal.Edit) (*githubsim.Pull, string) {
	pull := repo.Open(githubsim.Proposal{Change: githubsim.Change{By: r.Alice, Message: edit.Title, Files: edit.Apply(r.ShopFiles())}})
	return pull, link(r, r.Expect(pull, edit.Conclusion))
}

func link(r *servertest.Rig, run githubsim.CheckRun) string {
	return strings.TrimPrefix(run.DetailsURL, r.URL)
}

// asEvent turns the path of a verdict into that of its event.
func asEvent(verdict string) string { return strings.Replace(verdict, "/verdicts/", "/events/", 1) }

// expect checks an answer's status, and that it holds each text, or lacks one that starts with "!".
func expect(t testing.TB, status int, texts ...string) func(int, string) string {
	return func(got int, body string) string {
		t.Helper()
		if got != status {
			t.Fatalf("status %d, want %d:\n%s", got, status, body)
		}
		for _, text := range texts {
			if text, unwanted := strings.CutPrefix(text, "!"); strings.Contains(html.UnescapeString(body), text) == unwanted {
				t.Fatalf("holding %q should be %t:\n%s", text, !unwanted, body)
			}
		}
		return body
	}
}

// links returns the first group of each match of a pattern in a page.
func links(page, pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(page, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

// record appends an event to the shop's chain, and returns its seq as text.
func record(r *servertest.Rig, about chain.Subject, body chain.Body) string {
	receipt, err := r.Ledger.Append(r.Context(), chain.Draft{Tenant: r.Org.Login, Subject: about, Body: body})
	r.Must(err)
	return fmt.Sprint(receipt.Seq)
}

func shop(r *servertest.Rig, pull int) chain.Subject {
	return chain.Subject{RepoID: r.Shop.ID, Repo: r.Shop.FullName(), PR: pull}
}

// survey has every default branch surveyed now.
func (s *story) survey() {
	expect(s.T, ok)(s.SignIn(s.Dana).Post("/estate/acme", nil))
	s.Settle()
}

func (s *story) awaitVerification() {
	s.Await("the verification", func() bool {
		health, err := s.Integrity.Health(s.Context(), "acme")
		return err == nil && !health.Running
	})
}
