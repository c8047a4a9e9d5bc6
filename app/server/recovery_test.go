package server_test

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/app/dev/mishap"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// listThreads is the first request of a job that comments.
const listThreads = "/pulls/1/comments"

func TestWorkThatLostItsAccessIsResumed(t *testing.T) {
	t.Parallel()
	type access struct{ lose, regain func(*servertest.Rig) }
	for name, access := range map[string]access{
		"suspended": {
			func(r *servertest.Rig) { r.Installation.Suspend() },
			func(r *servertest.Rig) { r.Installation.Unsuspend() },
		},
		"removed": {
			func(r *servertest.Rig) { r.Installation.Remove(r.Shop) },
			func(r *servertest.Rig) { r.Installation.Add(r.Shop) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := servertest.New(t)
			r.GitHub.Inject(mishap.Fault{Path: listThreads, Status: http.StatusBadGateway, Before: func() { access.lose(r) }})
			pull := r.Open(r.Leak())
			r.Expect(pull, "failure")
			if len(pull.ReviewComments()) > 0 {
				t.Fatal("a comment was posted with no access")
			}
			access.regain(r)
			r.Settle()
			only(t, pull.ReviewComments())
		})
	}
}

func TestWorkThatAnOutageOutlastedIsResumed(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	end := r.GitHub.Inject(mishap.Fault{Path: listThreads, Status: http.StatusBadGateway, Times: -1})
	pull := r.Open(r.Leak())
	r.Await("the comment's job to be given up", func() bool {
		discarded, err := r.DB.Exec(r.Context(), `
			UPDATE river_job SET state = 'discarded', attempt = max_attempts, finalized_at = now() - interval '2 hours'
			WHERE kind = 'comment' AND state <> 'running'`)
		return err == nil && discarded.RowsAffected() > 0
	})
	end()
	r.Sweep()
	r.Await("the comment", func() bool { return len(pull.ReviewComments()) == 1 })
}

// The backup has a refusal, and so does the present. What was posted in between is unknown to it.
func TestARestoreTrustsNothingThatItBelievesPosted(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull := r.Open(r.Leak())
	r.Expect(pull, "failure")
	restore := r.Backup()
	r.Configure("mode: observe\n").Expect(pull, "neutral")
	r.GitHub.Lose(func() {
		r.Configure("")
		for range 4 { // an audit looks only at the latest
			r.Open(r.Clean())
		}
	})
	r.Expect(r.Open(r.Clean()), "success")
	restore()
	r.Settle()
	r.Sweep()
	r.Expect(pull, "failure")
}

func TestAThreadThatNoStandingKnowsOfIsMarkedFixed(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	pull := r.Open(r.Leak())
	r.Expect(pull, "failure")
	r.GitHub.Lose(func() {
		pull.Push(r.Clean())
		pull.Close()
	})
	_, err := r.DB.Exec(r.Context(), `DELETE FROM standing`)
	r.Must(err)
	pull.Reopen()
	r.Expect(pull, "success")
	wantIn(t, only(t, pull.ReviewComments()).Body, "**Fixed.**")
}

func TestAMergeThatShowsOnlyAfterARestoreIsNoBypass(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	restore := r.Backup()
	pull := r.Open(r.Clean())
	r.Expect(pull, "success")
	show := r.GitHub.LagMerges()
	r.GitHub.Lose(func() { pull.Squash(r.Bob) })
	restore()
	r.Await("the pull request to be evaluated", func() bool {
		var done bool
		err := r.DB.QueryRow(r.Context(), `SELECT coalesce(bool_and(state = 'completed'), false) FROM river_job WHERE kind = 'evaluate'`).Scan(&done)
		return err == nil && done
	})
	show()
	r.Settle()
	if merge := only(t, servertest.Entries[chain.Merge](r)); merge.Body.Gap == 0 {
		t.Errorf("the merge names no gap: %+v", merge.Body)
	}
}

func TestAFailureThatARestoreRevivesReplacesNoLaterPass(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	outage := githubsim.Fault{Path: "/branches/main", Times: -1, Status: http.StatusInternalServerError}
	mend := r.GitHub.Inject(outage)
	pull := r.Open(r.Clean())
	failed := r.Expect(pull, "failure")
	restore := r.Backup()
	mend()
	r.Shop.Rerun(failed, r.Alice)
	r.Expect(pull, "success")
	show := r.GitHub.LagMerges()
	r.GitHub.Lose(func() { pull.Squash(r.Bob) })

	outage.Status = http.StatusBadGateway
	mend = r.GitHub.Inject(outage)
	restore()
	r.Await("the revived job to fail", func() (failed bool) {
		err := r.DB.QueryRow(r.Context(), `
			SELECT EXISTS (SELECT FROM river_job WHERE kind = 'evaluate' AND errors::text LIKE '%: 500 %' AND errors::text LIKE '%: 502 %')`).Scan(&failed)
		return err == nil && failed
	})
	if run := pull.Check("plumbgate"); !run.Passed() {
		t.Fatalf("the check on the merged head is now %q", run.Conclusion)
	}
	mend()
	show()
	r.Await("the merge to be recorded", func() bool { return len(servertest.Entries[chain.Merge](r)) == 1 })
}

func TestAFailureOverALostPassMakesNoBypassOfAMergeThatShowsLate(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	restore := r.Backup()
	pull := r.Open(r.Clean())
	passed := r.Expect(pull, "success")
	show := r.GitHub.LagMerges()
	r.GitHub.Lose(func() { pull.Squash(r.Bob) })

	mend := r.GitHub.Inject(githubsim.Fault{Path: "/branches/main", Times: -1, Status: http.StatusBadGateway})
	restore()
	r.Await("a later second", func() bool { return time.Since(passed.Completed) > 2*time.Second })
	r.Shop.Rerun(passed, r.Alice)
	r.Await("the failure to show", func() bool { return pull.Check("plumbgate").Conclusion == "failure" })
	mend()
	show()
	r.Await("the merge to be recorded", func() bool {
		return len(servertest.Entries[chain.Merge](r))+len(servertest.Entries[chain.Bypass](r)) > 0
	})
	if merges := servertest.Entries[chain.Merge](r); len(merges) != 1 || merges[0].Body.Gap == 0 {
		t.Errorf("the ledger has the merges %+v and the bypasses %+v", merges, servertest.Entries[chain.Bypass](r))
	}
}

func TestSlowRepositoriesLeaveWorkersForTheRest(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	over := make(chan struct{})
	defer close(over)
	var fetching atomic.Int32
	var repos []*githubsim.Repo
	for i := range 8 {
		repos = append(repos, r.NewRepo(r.Org, fmt.Sprint("slow", i), githubsim.Files{"a.md": "a"}))
	}
	r.Settle()
	for _, repo := range repos {
		count := sync.OnceFunc(func() { fetching.Add(1) })
		r.GitHub.Inject(mishap.Fault{Path: repo.FullName() + ".git", Times: -1, Before: func() { count(); <-over }})
		repo.Open(githubsim.Proposal{Change: r.Append("b.md", "b")})
	}
	r.Await("each worker to fetch", func() bool { return fetching.Load() == 8 })
	pull := r.Open(r.Clean())
	r.Await("the check", func() bool { return pull.Check("plumbgate").Passed() })
}
