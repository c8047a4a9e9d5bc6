package rehearsal_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/anyforge"
	"github.com/plumbgate/plumbgate/app/dev/githost"
	"github.com/plumbgate/plumbgate/app/dev/rehearsal"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

const ratesCall = "package main\n\nimport (\n\t\"net/http\"\n\t\"os\"\n)\n\nfunc rates() { http.Get(os.Getenv(\"RATES_URL\") + \"/rates\") }\n"

// A market is a repository whose pull requests bear on one another: its default
// branch moves under them, merges show late, and merge groups go unheard.
type market struct {
	anyforge.Repo
	sim    anyforge.Forge
	shop   githost.Files
	author string

	// callers call RATES_URL, which is refused while the default branch has it redirected.
	callers    []anyforge.Pull
	redirected bool
	// ready are harmless, and wait to be merged or queued.
	ready []anyforge.Pull
	// merged holds the commits that merges have made.
	merged     []string
	groups     []anyforge.Group
	showMerges func()
	opened     int
}

func newMarket(sim anyforge.Forge, shop githost.Files) *market {
	m := &market{sim: sim, shop: shop, author: "developer", redirected: true, showMerges: func() {}}
	m.Repo = sim.CreateRepo(rehearsal.Tenants[0], "market", shop, m.author)
	m.moveBase()
	for range 3 {
		m.callers = append(m.callers, m.propose("services/payments-service/rates.go", ratesCall))
		m.addReady()
	}
	return m
}

func (m *market) propose(path, text string) anyforge.Pull {
	return m.Open(anyforge.Proposal{Change: anyforge.Change{By: m.author, Files: githost.Files{path: text}}})
}

func (m *market) addReady() {
	m.opened++
	m.ready = append(m.ready, m.propose(fmt.Sprintf("docs/note%d.md", m.opened), "A note.\n"))
}

func (m *market) act(dice *rand.Rand) {
	switch roll := dice.IntN(100); {
	case roll < 4:
		m.moveBase()
	case roll < 7:
		m.mergeLate()
	case roll < 10:
		m.queueUnheard()
	case roll < 15:
		m.showMerges()
	}
}

func (m *market) moveBase() {
	m.redirected = !m.redirected
	address := map[bool]string{false: "http://payments-service:8080", true: "http://inventory-service:8081"}[m.redirected]
	const database = "      DATABASE_URL: postgres://payments@"
	compose := strings.Replace(m.shop["compose.yaml"], database, "      RATES_URL: "+address+"\n"+database, 1)
	m.Push(githost.DefaultBranch, anyforge.Change{Files: githost.Files{"compose.yaml": compose}})
}

// takeReady returns a pull request that has passed, or nil.
func (m *market) takeReady() anyforge.Pull {
	next := m.ready[0]
	// On GitLab, nothing blocks one that the server has not been able to hold.
	if next.Blocked() || next.Check(rehearsal.CheckName).Conclusion != rehearsal.Allowed {
		return nil
	}
	m.ready = m.ready[1:]
	m.addReady()
	return next
}

func (m *market) mergeLate() {
	if pull := m.takeReady(); pull != nil {
		m.showMerges = m.sim.LagMerges()
		m.merged = append(m.merged, pull.Squash(m.author))
	}
}

func (m *market) queueUnheard() {
	if pull := m.takeReady(); pull != nil {
		m.sim.Lose(func() { m.groups = append(m.groups, pull.Enqueue(m.author)) })
	}
}

// insist does each of the market's acts once, whatever the dice say.
func (m *market) insist(ctx context.Context, t *testing.T) {
	for _, act := range []func(){m.mergeLate, m.queueUnheard} {
		_, err := anyforge.AwaitCheck(ctx, m.ready[0], rehearsal.Allowed)
		check(t, err)
		act()
	}
	// Its check shows an event that the restore will lose.
	_, err := anyforge.AwaitCheck(ctx, m.propose("docs/late.md", "A note.\n"), rehearsal.Allowed)
	check(t, err)
	m.moveBase()
}

func (m *market) problems() (problems []string) {
	want := map[bool]string{false: rehearsal.Allowed, true: rehearsal.Refused}[m.redirected]
	for _, pull := range m.callers {
		if run := pull.Check(rehearsal.CheckName); run.Conclusion != want {
			problems = append(problems, fmt.Sprintf("market#%d: the check is %q (%s), and should be %s", pull.Number(), run.Conclusion, run.Title, want))
		}
	}
	for i, group := range m.groups {
		if group.Blocked() {
			problems = append(problems, fmt.Sprintf("market: merge group %d has not passed", i+1))
		}
	}
	return problems
}

// falseRecords lists the merges that the ledger lacks, has twice, or calls a bypass.
func (m *market) falseRecords(t *testing.T, ledger *store.Ledger) (problems []string) {
	list := func(q store.Query, bodies ...chain.Body) []*chain.Event {
		q.Tenant, q.Types = rehearsal.Tenants[0], chain.Types(bodies...)
		events, err := ledger.List(t.Context(), q)
		check(t, err)
		return events
	}
	for _, commit := range m.merged {
		events := list(store.Query{Repos: []int64{m.LedgerID()}, Commit: commit}, chain.Merge{}, chain.Bypass{})
		if len(events) != 1 || !events[0].Is(chain.Merge{}) {
			if len(events) > 0 {
				events = list(store.Query{Repos: []int64{m.LedgerID()}, PR: events[0].Subject.PR})
			}
			problems = append(problems, fmt.Sprintf("market: %.7s passed and was merged, and the ledger has %s", commit, describe(events)))
		}
	}
	if len(list(store.Query{}, chain.Gap{})) == 0 {
		problems = append(problems, "the restore was not recorded as a gap")
	}
	return problems
}

func describe(events []*chain.Event) (all []string) {
	for _, event := range events {
		bypass, _ := chain.Decode[chain.Bypass](event)
		check, _ := chain.Decode[chain.Check](event)
		all = append(all, fmt.Sprintf("%d at %s: %s of #%d %s%s;", event.Seq, event.Time.Format(time.StampMilli), event.Type, event.Subject.PR, bypass.Cause, check.Conclusion))
	}
	return all
}
