package merges

import (
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

func TestEachCommitOfAPushGoesToWhatBroughtIt(t *testing.T) {
	// A stray, a merge commit over two others, another stray, and a rebase of two.
	var commits []forge.Commit
	for _, line := range []string{"s1 tip", "a1 old", "a2 a1", "A s1 a2", "s2 A", "b1 s2", "B b1"} {
		ids := strings.Fields(line)
		commits = append(commits, forge.Commit{ID: ids[0], Parents: ids[1:]})
	}
	at := func(commit string, strays ...string) *arrival {
		return &arrival{&chain.Event{Header: chain.Header{Subject: chain.Subject{Commit: commit}}}, strays}
	}
	arrivals := []*arrival{at("A"), at("s2", "s2", "s1"), at("B")}
	share(commits, arrivals)
	for i, want := range []string{"A a2 a1", "s2 s1", "B b1"} {
		if got := strings.Join(arrivals[i].commits, " "); got != want {
			t.Errorf("%s brought %s, want %s", arrivals[i].event.Subject.Commit, got, want)
		}
	}
}
