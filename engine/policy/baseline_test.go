package policy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/fact"
)

const rootControl = `{"controls": {"floor": {"description": "d", "requirements": [{"requirement-url": "plumbgate:control", "config": {"forbidden_in_logs": ["pan"], "forbidden_calls": ["eval"]}}]}}, "nodes"`

// withBaseline is an account whose central architecture has a root control, and whose config ends with some lines.
func withBaseline(lines string) map[string]files {
	central := shop().edit(ConfigPath, "path: services/orders", "repo: orders").edit(ConfigPath, "path: services/billing", "repo: billing")
	return map[string]files{CentralRepo: central.edit(archPath, `{"nodes"`, rootControl).edit(ConfigPath, "", lines+"\n")}
}

func TestASelectorPicksWhateverItsOrder(t *testing.T) {
	repos := []string{"Orders", "sandbox-1", "sandbox-prod", "team/app", "team/old-archive", ".github"}
	for patterns, want := range map[string]string{
		"*":                               "Orders sandbox-1 sandbox-prod team/app team/old-archive .github",
		"* !sandbox-* !.*":                "Orders team/app team/old-archive",
		"!sandbox-* !team/*":              "Orders .github",
		"s* !sandbox-* sandbox-prod":      "sandbox-prod",
		"* !sandbox-* sandbox-p* !t* !.*": "Orders sandbox-prod",
		"team/* !*-archive":               "team/app",
		"{orders,app}":                    "Orders",
		"orders !orders":                  "",
	} {
		s := selector(strings.Fields(patterns))
		for range 2 {
			if got := slices.DeleteFunc(slices.Clone(repos), func(repo string) bool { return !s.picks(repo) }); strings.Join(got, " ") != want {
				t.Errorf("%q picks %q", s, got)
			}
			slices.Reverse(s)
		}
	}
}

func TestABaselineBindsWhatTheMappingLacksByTheRootAlone(t *testing.T) {
	account := withBaseline(`baseline: ["*", "!sandbox-*"]` + "\nrules: {no-pii: review}")
	for _, repo := range []string{"fresh", "team/fresh", "orders-db"} {
		p := must(t, Validate, files{ConfigPath: "ignore: [src]\nmode: observe"}.in(account, repo))
		x := NewIndex(p, repo)
		_, ignored := x.Ignored("src/a.py")
		if !p.UnderBaseline.ControlsOnly || controlIDs(x, x.Owner("src/a.py", "")) != "floor" || ignored || p.Mode != fact.Enforce || faults(p) != "central-policy-prevails?" {
			t.Errorf("%s: got %+v", repo, p)
		}
	}
	if p := must(t, Load, files{}.in(account, "orders")); p.UnderBaseline.ControlsOnly || controlIDs(NewIndex(p, "orders"), "orders") != "floor no-pii" {
		t.Errorf("a mapped repository has %+v", p)
	}
	if p := must(t, Load, files{}.in(account, "sandbox-1")); p != nil {
		t.Errorf("an exception has %+v", p)
	}
	governs := Governs(nil, must(t, Load, account[CentralRepo].in(account, CentralRepo)))
	if !governs("fresh") || !governs("Orders") || governs("sandbox-1") {
		t.Error("Governs disagrees with Load")
	}
}

func TestABaselineThatCannotBeReadIsNeverAPass(t *testing.T) {
	for _, line := range []string{`basline: ["*"]`, "baseline:\n  - '*'\n  - !sandbox-*", `baseline: ["a["]`, `baseline: "*, !sandbox-*"`, "baseline: {repos: '*'}"} {
		if p := must(t, Load, files{}.in(withBaseline(line), "fresh")); p == nil || !strings.Contains(faults(p), "!") {
			t.Errorf("%s: got %+v", line, p)
		}
	}
}

func TestARepositoryWithItsOwnArchitectureKeepsItUnderABaseline(t *testing.T) {
	own := shop().edit(ConfigPath, "", `rules: {floor: off, AR-CTRL-SENSITIVE-LOG-001: warning, AR-INPUT-001: off, AR-NET-001: off}
waivers: [{rule: floor, reason: r, expires: 2099-01-01}, {rule: AR-REL-001, reason: r, expires: 2099-01-01}]
`).edit(ConfigPath, "@example/architects", "@team")
	account := withBaseline(`baseline: "*"` + "\nwaivers: [{rule: AR-IFACE-001, reason: r, expires: 2099-01-01}, {rule: floor, repo: 'sh*', path: old, reason: r, expires: 2099-01-01}]")
	p := must(t, Audit, own.in(account, "shop"))
	x := NewIndex(p, "shop")
	_, ignored := x.Ignored("tools/a.py")
	got := fmt.Sprint(controlIDs(x, "orders"), len(x.Between("orders", "billing")), p.Rules, len(p.Waivers), p.Waivers[0].Rule, p.Waivers[1].Path, ignored,
		ApproversOf(p, fact.Finding{}), x.Approvers(fact.Finding{RuleID: "floor"}, fact.Site{}), faults(p))
	if want := "floor no-pii1 map[AR-INPUT-001:review AR-NET-001:off] 2AR-REL-001oldfalse [@team] [@example/architects]central-policy-prevails?"; got != want || p.UnderBaseline.ControlsOnly {
		t.Errorf("got %s", got)
	}
	broken := must(t, Load, own.edit(ConfigPath, "mapping", "maping").in(account, "shop"))
	if strings.Contains(faults(broken), "!") || controlIDs(NewIndex(broken, "shop"), "shop") != "floor local-policy" {
		t.Errorf("a broken policy of its own gives %+v", broken)
	}
}

func TestEachHalfKeepsItsModeUnderABaseline(t *testing.T) {
	for modes, want := range map[[2]string]string{
		{"enforce", "enforce"}: "enforce, floor , own , error",
		{"observe", "enforce"}: "enforce, floor warning, own , error",
		{"enforce", "observe"}: "enforce, floor , own warning, warning",
		{"observe", "observe"}: "observe, floor , own , error",
	} {
		p := must(t, Load, shop().edit(ConfigPath, "", "mode: "+modes[1]).in(withBaseline("baseline: '*'\nmode: "+modes[0]), "shop"))
		if got := fmt.Sprintf("%s, floor %s, own %s, %s", p.Mode, p.Controls[0].Severity, p.Nodes[0].Controls[0].Severity, SeverityOf(p, "AR-REL-001")); got != want {
			t.Errorf("central and own %v: got %s", modes, got)
		}
	}
}

func TestRolloutAndWaiversTakeGlobs(t *testing.T) {
	account := withBaseline(`baseline: ["*"]
mode: observe
rollout: {"pay*": enforce, "!pay-old-*": enforce, "pay-lab*": observe, pay-lab-9: enforce, "example/Orders": enforce}
waivers:
  - {rule: floor, repo: ["pay-*", "!pay-api"], reason: r, expires: 2099-01-01}
  - {rule: floor, repo: "!pay*", reason: r, expires: 2099-01-01}
`)
	for repo, want := range map[string]string{
		"pay-api": "enforce 0", "pay-web": "enforce 1", "pay-old-1": "observe 1", "pay-lab-1": "observe 1", "pay-lab-9": "enforce 1", "orders": "enforce 1", "site": "observe 1",
	} {
		if p := must(t, Load, files{}.in(account, repo)); fmt.Sprint(p.Mode, " ", len(p.Waivers)) != want {
			t.Errorf("%s: %s with %+v", repo, p.Mode, p.Waivers)
		}
	}
	for _, repo := range []string{"!legacy-*", "[]", "''", "'a['", "{a: b}"} {
		account := withBaseline("waivers:\n- rule: floor\n  reason: r\n  expires: 2099-01-01\n  repo: " + repo)
		if p := must(t, Load, files{}.in(account, "orders")); len(p.Waivers) > 0 || faults(p) == "" {
			t.Errorf("repo: %s waives %+v, with the faults %q", repo, p.Waivers, faults(p))
		}
	}
}

func TestANameThatMatchesNoRepositoryIsReported(t *testing.T) {
	for line, want := range map[string]string{
		`rollout: {ordrs: enforce}`: "'rollout' has 'ordrs', and the account has no such repository",
		`rollout: {site: enforce}`:  "'rollout' has 'site', which matches no repository that the policy governs",
		`waivers: [{rule: floor, repo: "pay-*", reason: r, expires: 2099-01-01}]`: "'waivers' has 'pay-*', which matches no repository that the policy governs",
		`baseline: [site, "!sight"]`:                    "'baseline' has '!sight', and the account has no such repository",
		`deployments: ["ops-*"]`:                        "the glob 'ops-*' stands for none",
		"baseline: '*'\nrollout: {'pay-*': enforce}":    "",
		`rollout: {"b*": enforce, .plumbgate: enforce}`: "",
	} {
		account := withBaseline(line)
		account["orders"], account["billing"], account["site"] = files{}, files{}, files{}
		p := must(t, Validate, account[CentralRepo].in(account, CentralRepo))
		if len(p.Problems) != min(len(want), 1) || want != "" && !strings.Contains(p.Problems[0].Message, want) {
			t.Errorf("%s: got %+v", line, p.Problems)
		}
	}
	glob := withBaseline("")[CentralRepo].edit(ConfigPath, "repo: billing", `repo: "new*"`)
	if p := must(t, Validate, glob.source()); faults(p) != "config-invalid" {
		t.Errorf("a glob in the mapping gives %+v", p.Problems)
	}
	p := must(t, Load, withBaseline(`baseline: ["*", "!lab-*"]`)[CentralRepo].source())
	if got := fmt.Sprint(Unmatched(RepoPatterns(p), []string{"Orders", "site"})); got != "[{baseline !lab-*} {mapping billing}]" {
		t.Errorf("unmatched: %s", got)
	}
}

func TestEachLooseningOfARolloutIsNamed(t *testing.T) {
	const waiver = "waivers: [{rule: floor, repo: %q, reason: r, expires: 2099-01-01}]"
	for _, c := range []struct{ before, after, want string }{
		{`baseline: ["*"]`, ``, "Changes the baseline's repositories from * to none."},
		{`baseline: ["*"]`, `baseline: ["*", "!pay"]`, "Changes the exceptions to the baseline from none to pay."},
		{`baseline: ["!lab"]`, `baseline: ["!lab", "a*"]`, "Changes the baseline's repositories from * to a*."},
		{``, `rollout: {"*": observe}`, "Changes the rollout from none to * in observe."},
		{fmt.Sprintf(waiver, "!pay*"), fmt.Sprintf(waiver, "!pay"), "Adds the waiver of floor for '!pay:**'"},
		{`approvers: [{who: sec, rules: floor}]`, ``, "Changes the approvers of floor from @sec to none."},
	} {
		var versions [2]*fact.Policy
		for i, lines := range []string{c.before, c.after} {
			central := withBaseline("")[CentralRepo].edit(ConfigPath, `approvers: ["@example/architects"]`, lines)
			versions[i] = must(t, Load, central.in(nil, CentralRepo))
		}
		if got := Diff(versions[0], versions[1]); len(got) == 0 || !got[0].Loosens || !strings.HasPrefix(got[0].Summary, c.want) {
			t.Errorf("%s to %s: %+v", c.before, c.after, got)
		}
	}
}

func TestANameThatNoRepositoryCanHaveIsAFault(t *testing.T) {
	for _, name := range []string{"ｏｒｄｅｒｓ", "'orders billing'", "'orders, billing'"} {
		if p := must(t, Load, withBaseline("")[CentralRepo].edit(ConfigPath, "repo: orders", "repo: "+name).source()); faults(p) != "config-invalid" {
			t.Errorf("%s: got %+v", name, p.Problems)
		}
	}
}
