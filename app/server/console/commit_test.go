package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/dev/rehearsal"
	"github.com/plumbgate/plumbgate/app/git"
	"github.com/plumbgate/plumbgate/app/server/servertest"
)

// added lists the commits that a tip has and an earlier one lacks, as git itself has them.
func added(r *servertest.Rig, before, after string) (ids []string) {
	repo, err := r.Inventory.Repo(r.Context(), r.Shop.ID)
	r.Must(err)
	for next := []string{after}; len(next) > 0; next = next[1:] {
		if id := next[0]; id != before && !slices.Contains(ids, id) {
			r.Must(repo.Read(r.Context(), []string{id}, func(objects *git.Repo) error {
				commit, err := objects.Commit(id)
				ids, next = append(ids, id), append(next, commit.Parents...)
				return err
			}))
		}
	}
	return ids
}

func TestEveryCommitOnTheBranchLeadsToItsVerdict(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	alice, bob := r.SignIn(r.Alice), r.SignIn(r.Bob)
	for _, way := range []struct {
		name    string
		land    func(*githubsim.Pull, *githubsim.Account) string
		commits int
	}{{"merge", (*githubsim.Pull).Merge, 4}, {"squash", (*githubsim.Pull).Squash, 1}, {"rebase", (*githubsim.Pull).Rebase, 3}} {
		edit := func(n int) githubsim.Change {
			return githubsim.Change{By: r.Alice, Message: "Export by " + way.name, Files: githubsim.Files{fmt.Sprintf("jobs/%s%d.py", way.name, n): "print('export')\n"}}
		}
		// Only the last of its three commits is ever judged.
		before := r.Shop.Tip("main")
		r.Shop.CreateBranch(way.name, "main")
		r.Shop.Push(way.name, edit(1))
		r.Shop.Push(way.name, edit(2))
		pull := r.Shop.Open(githubsim.Proposal{Branch: way.name, Change: edit(3)})
		verdict := link(r, r.Expect(pull, rehearsal.ReviewRequired))
		expect(t, ok)(bob.Post(verdict+"/accept", url.Values{"reason": {"Needed for " + way.name}}))
		pull.Approve(r.Carol)
		r.Expect(pull, rehearsal.Allowed)
		after := way.land(pull, r.Alice)
		r.Settle()

		ids := added(r, before, after)
		if len(ids) != way.commits {
			t.Fatalf("a %s added %v", way.name, ids)
		}
		for _, id := range ids {
			expect(t, ok, "Export by "+way.name, `href="`+verdict+`"`, "Accepted by bob", "Needed for "+way.name, "Merged, by alice", "Approved by carol")(
				alice.Get("/search/acme?q=" + url.QueryEscape(" ^"+strings.ToUpper(id[:8]))))
			if found := links(expect(t, ok)(alice.Get("/verdicts/acme?merged="+id)), verdictLink); !slices.Equal(found, []string{verdict}) {
				t.Errorf("%s of the %s is from %v", id, way.name, found)
			}
		}
	}
	pushed := r.Shop.Push("main", githubsim.Change{By: r.Dana, Files: r.Leak().Files})
	r.Settle()
	expect(t, ok, "Landed by a bypass, by dana", "refused", "pushed without a pull request")(alice.Get("/commits/acme/" + pushed))
	expect(t, http.StatusNotFound, "no record of this commit")(alice.Get("/commits/acme/0123456789"))
	expect(t, ok, "Export by squash", "!Export by rebase")(alice.Get("/search/acme?q=EXPORT+squash"))
}
