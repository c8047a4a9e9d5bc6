package scenarios_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/anyforge"
	"github.com/plumbgate/plumbgate/app/dev/githost"
	"github.com/plumbgate/plumbgate/app/dev/gitlabsim"
	"github.com/plumbgate/plumbgate/app/server/servertest"
)

var accountSize = flag.Int("repos", 2000, "how many repositories BenchmarkPolicyChange's account has")

// BenchmarkPolicyChange tightens the central policy of a large account. A quarter of its
// repositories have an open pull request, and half of those lose their pass.
//
// The server runs at full speed, with its surveys, until every check is up to date. Its
// requests are then replayed in order on a simulated clock, under the forge's limits.
func BenchmarkPolicyChange(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(100)) // as in a server
	b.Run("github", func(b *testing.B) {
		rig := servertest.Prepare(b)
		changePolicy(b, rig, useGitHub(rig)).report(b, map[string][]limit{
			"min": gitHubLimits(isComment), "min-if-checks-count": gitHubLimits(isCreation),
		})
	})
	b.Run("gitlab", func(b *testing.B) {
		rig := servertest.Prepare(b)
		rig.Settings.AppID, rig.Settings.AppKeyFile, rig.Settings.WebhookSecret = 0, "", ""
		changePolicy(b, rig, addGitLab(rig, gitlabsim.Premium, gitlabsim.MergeRequestPipelines)).report(b, map[string][]limit{
			"min": {{2000, time.Minute, costIf(isAny)}, {60, time.Minute, costIf(isComment)}},
		})
	})
}

// A requestLog holds the API requests that followed a policy change, and how
// many had been made when the last pass was withdrawn.
type requestLog struct {
	calls     []anyforge.Call
	withdrawn int
}

func changePolicy(b *testing.B, rig *servertest.Rig, forge anyforge.Forge) requestLog {
	const lax = "rules: {AR-NET-001: warning}\n"
	policy := policyOf(*accountSize)
	strict := policy[servertest.Config]
	policy[servertest.Config] += lax
	forge.Route(rig.Start().URL)
	central := forge.CreateRepo(tenant, "", policy, alice)
	rig.Sweep()
	losing, keeping := populate(b, rig, forge)

	apiCalls := func() []anyforge.Call {
		return slices.DeleteFunc(forge.Calls(), func(c anyforge.Call) bool { return c.Route == "git" })
	}
	before, started := len(apiCalls()), time.Now()
	links := map[anyforge.Pull]string{}
	for _, pull := range keeping {
		links[pull] = pull.Check(anyforge.CheckName).DetailsURL
	}
	central.Push(mainBranch, anyforge.Change{By: dana, Files: githost.Files{servertest.Config: strict}})
	go sweepEachMinute(b, rig)

	awaitEach(b, losing, anyforge.Pull.Blocked)
	withdrawn := len(apiCalls()) - before
	b.ReportMetric(time.Since(started).Seconds(), "withdrawn-s-unlimited")
	awaitEach(b, keeping, func(pull anyforge.Pull) bool { return pull.Check(anyforge.CheckName).DetailsURL != links[pull] })
	b.ReportMetric(time.Since(started).Seconds(), "all-s-unlimited")
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.HeapAlloc>>20), "heap-MB-with-simulator")
	return requestLog{apiCalls()[before:], withdrawn}
}

// policyOf maps the repositories that have a pull request to 50 nodes, and binds the rest by its baseline.
func policyOf(repos int) githost.Files {
	const nodeCount = 50
	config := "version: 1\ngovernance: {file: account.calm.json}\nbaseline: ['*']\nmapping:\n"
	for i := range repos / 4 {
		config += fmt.Sprintf("  - {repo: %s, path: ., node: %s}\n", serviceName(i), serviceName(i%nodeCount))
	}
	var nodes []map[string]string
	for i := range nodeCount {
		name := serviceName(i)
		nodes = append(nodes, map[string]string{"unique-id": name, "node-type": "service", "name": name, "description": "A service."})
	}
	architecture, _ := json.Marshal(map[string]any{"nodes": nodes, "relationships": []any{}})
	return githost.Files{servertest.Config: config, "account.calm.json": string(architecture)}
}

func serviceName(i int) string { return fmt.Sprint("service-", i) }

// populate leaves the account as if the server had long known it: swept, surveyed and judged.
func populate(b *testing.B, rig *servertest.Rig, forge anyforge.Forge) (losing, keeping []anyforge.Pull) {
	var repos []anyforge.Repo
	forge.Lose(func() {
		for i := range *accountSize {
			repos = append(repos, forge.CreateRepo(tenant, serviceName(i), githost.Files{"app.py": "LIMIT = 1\n"}, alice))
		}
	})
	rig.Must(rig.Inventory.Discover(b.Context()))
	rig.Settle()
	installations, err := rig.Inventory.Installations(b.Context())
	rig.Must(err)
	rig.Must(rig.Inventory.Relist(b.Context(), installations[0].ID, 0))
	_, err = rig.DB.Exec(b.Context(), `UPDATE repository SET swept_at = now(), survey_due = now() + interval '1 week', survey_cause = 'weekly'`)
	rig.Must(err)
	for i, repo := range repos[:len(repos)/4] {
		text, into := "LIMIT = 2\n", &keeping
		if i%2 == 0 {
			text, into = "import requests\nrequests.get('https://api.vendor.io/rates')\n", &losing
		}
		*into = append(*into, repo.Open(anyforge.Proposal{Change: anyforge.Change{By: alice, Files: githost.Files{"app.py": text}}}))
	}
	awaitEach(b, slices.Concat(losing, keeping), func(pull anyforge.Pull) bool { return pull.Check(anyforge.CheckName).Conclusion == allowed })
	forge.Quiesce()
	err = anyforge.Await(b.Context(), func() bool { // for longer than the rig would
		var busy bool
		err := rig.DB.QueryRow(b.Context(), `SELECT EXISTS (SELECT FROM river_job WHERE finalized_at IS NULL)`).Scan(&busy)
		return err == nil && !busy
	})
	rig.Must(err)
	return losing, keeping
}

func sweepEachMinute(b *testing.B, rig *servertest.Rig) {
	for ctx, tick := b.Context(), time.Tick(time.Minute); ; {
		select {
		case <-tick:
			_ = rig.Sweeper.Now(ctx) // fails only as the benchmark ends
		case <-ctx.Done():
			return
		}
	}
}

func awaitEach(b *testing.B, pulls []anyforge.Pull, done func(anyforge.Pull) bool) {
	for _, pull := range pulls {
		if err := anyforge.Await(b.Context(), func() bool { return done(pull) }); err != nil {
			b.Fatal(err)
		}
	}
}

func (log requestLog) report(b *testing.B, limits map[string][]limit) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(log.withdrawn), "withdrawn-calls")
	b.ReportMetric(float64(len(log.calls)), "all-calls")
	for unit, limits := range limits {
		b.ReportMetric(replay(log.calls[:log.withdrawn], limits).Minutes(), "withdrawn-"+unit)
		b.ReportMetric(replay(log.calls, limits).Minutes(), "all-"+unit)
	}
}

// A limit allows requests up to a total cost in each window.
type limit struct {
	total  int
	window time.Duration
	cost   func(anyforge.Call) int
}

// gitHubLimits are those of a large installation. GitHub does not say whether a check run is content.
func gitHubLimits(isContent func(anyforge.Call) bool) []limit {
	points := func(c anyforge.Call) int {
		if c.Method == http.MethodGet {
			return 1
		}
		return 5
	}
	return []limit{{12500, time.Hour, costIf(isAny)}, {900, time.Minute, points}, {80, time.Minute, costIf(isContent)}, {500, time.Hour, costIf(isContent)}}
}

func isAny(anyforge.Call) bool { return true }

func isCreation(c anyforge.Call) bool { return c.Method == http.MethodPost }

func isComment(c anyforge.Call) bool {
	return isCreation(c) && slices.ContainsFunc([]string{"/comments", "/reviews", "/notes", "/discussions"}, func(end string) bool { return strings.HasSuffix(c.Route, end) })
}

func costIf(counts func(anyforge.Call) bool) func(anyforge.Call) int {
	return func(c anyforge.Call) int {
		if counts(c) {
			return 1
		}
		return 0
	}
}

// replay returns how long limits hold requests up, if each is made as soon as they allow.
// A comment that meets a limit holds up nothing else, so it is put off beyond the end.
func replay(calls []anyforge.Call, limits []limit) (now time.Duration) {
	spent, resets := make([]int, len(limits)), make([]time.Duration, len(limits))
	for _, call := range calls {
		free := now
		for i, l := range limits {
			if spent[i]+l.cost(call) > l.total {
				free = max(free, resets[i])
			}
		}
		if free > now && isComment(call) {
			continue
		}
		now = free
		for i, l := range limits {
			if now >= resets[i] {
				spent[i], resets[i] = 0, now+l.window
			}
			spent[i] += l.cost(call)
		}
	}
	return now
}
