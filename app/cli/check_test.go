package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/tree"
)

func TestReferenceExample(t *testing.T) {
	t.Parallel()
	repo, shop := shopRepo(t)
	repo.Write(gittest.Files{persistPath: shop[persistPath] + leakLine})
	verdict := checked(t, filepath.Join(repo.Dir, "services"))
	if verdict.Decision != fact.Refused || len(verdict.Findings) != 1 {
		t.Fatalf("got %+v", verdict)
	}
	f := verdict.Findings[0]
	if f.RuleID != logRule || f.Severity != fact.Error || f.NodeID != "orders-service" || f.Path != persistPath ||
		f.Line != strings.Count(shop[persistPath], "\n")+1 || !strings.Contains(f.Summary, "tax_id") || string(f.EvidenceExcerpt) != strings.TrimSpace(leakLine) {
		t.Errorf("got %+v", f)
	}
	for _, format := range []string{"text", "sarif", "markdown"} {
		if run := plumbgate(t, repo.Dir, "", "check", "--format", format); run.code != 1 || !strings.Contains(run.out, logRule) || !strings.Contains(run.out, "trade.tax_id") {
			t.Errorf("%s: %+v", format, run)
		}
	}
	repo.Write(gittest.Files{persistPath: shop[persistPath] + auditLine})
	if run := plumbgate(t, repo.Dir, "", "check", "--format", "json"); run.code != 0 || !strings.Contains(run.out, `"findings": []`) {
		t.Errorf("got %+v", run)
	}
}

func TestWorkingTreeHasUntrackedFilesAndNotIgnoredOnes(t *testing.T) {
	t.Parallel()
	repo, _ := shopRepo(t, gittest.Files{".gitignore": "local.py\n"})
	leak := "def f(trade):\n" + leakLine
	repo.Write(gittest.Files{"services/orders-service/local.py": leak})
	if got := ruleIDs(checked(t, repo.Dir)); got != "" {
		t.Errorf("an ignored file gave %s", got)
	}
	repo.Write(gittest.Files{"services/orders-service/new dir/naïve\n.py": leak})
	if got := ruleIDs(checked(t, repo.Dir)); got != logRule {
		t.Errorf("an untracked file gave %q", got)
	}
}

func TestWhatWouldLandIsJudged(t *testing.T) {
	t.Parallel()
	const name = "services/orders-service/src/report.py"
	const start = "def report(trade):\n    who = trade.id\n    a = 1\n    b = 2\n    c = 3\n    return who\n"
	repo, _ := shopRepo(t, gittest.Files{name: start})
	repo.Branch("change")
	repo.Commit(gittest.Files{name: strings.Replace(start, "    return", "    logger.info(who)\n    return", 1)})
	if got := ruleIDs(checked(t, repo.Dir, "--base", "main", "--head", "change")); got != "" {
		t.Fatalf("on its own the change gave %s", got)
	}
	repo.Git("checkout", "--quiet", "main")
	repo.Commit(gittest.Files{name: "# one\n# two\n" + strings.Replace(start, "trade.id", "trade.tax_id", 1)})
	verdict := checked(t, repo.Dir, "--base", "main", "--head", "change")
	if ruleIDs(verdict) != logRule || verdict.Findings[0].Line != 6 {
		t.Errorf("merged with the base's edit, want the leak on the head's line 6: %+v", verdict.Findings)
	}
}

func TestABranchThatIsBehindIsNotBlamedForTheBase(t *testing.T) {
	t.Parallel()
	const old = "services/orders-service/src/old.py"
	leak := "def f(trade):\n" + leakLine
	repo, _ := shopRepo(t, gittest.Files{old: leak, old + "i.py": leak})
	repo.Branch("change")
	repo.Commit(gittest.Files{old: leak + "    return trade\n"})
	repo.Git("checkout", "--quiet", "main")
	repo.Commit(gittest.Files{old: gittest.Deleted, "services/orders-service/src/moved.py": leak, old + "i.py": "\n", "unmapped/x.py": "x = 1\n"})
	if got := ruleIDs(checked(t, repo.Dir, "--base", "main", "--head", "change")); got != "" {
		t.Errorf("got %s", got)
	}
	if got := ruleIDs(checked(t, repo.Dir, "--all")); got != logRule+" AR-MAP-001" {
		t.Errorf("what stands is %q", got)
	}
}

func TestLinksSubmodulesAndLargeFiles(t *testing.T) {
	t.Parallel()
	const node = "services/orders-service/"
	link := func(target, name string) func(*gittest.Repo) {
		return func(r *gittest.Repo) {
			if err := os.Symlink(target, filepath.Join(r.Dir, name)); err != nil {
				t.Fatal(err)
			}
			r.Git("add", "--all")
		}
	}
	submodule := func(name string) func(*gittest.Repo) {
		return func(r *gittest.Repo) {
			r.Git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+","+name)
		}
	}
	large := func(name string) func(*gittest.Repo) {
		return func(r *gittest.Repo) { r.Commit(gittest.Files{name: strings.Repeat("#\n", tree.MaxBlob/2+1)}) }
	}
	for name, c := range map[string]struct {
		change func(*gittest.Repo)
		want   string
	}{
		"link to ignored code":   {link("tests/leak.py", node+"live.py"), logRule},
		"link to ignored folder": {link("tests", node+"live"), logRule},
		"link to another node":   {link("../orders-service/rates.py", "services/payments-service/rates.py"), "AR-REL-002"},
		"link out of the tree":   {link("../../../etc/passwd", node+"data"), "AR-INPUT-001"},
		"link to a document":     {link("../../README.md", node+"README"), ""},
		"submodule in a node":    {submodule(node + "lib"), "AR-INPUT-001"},
		"submodule elsewhere":    {submodule("theme"), ""},
		"large source":           {large(node + "big.py"), "AR-INPUT-001"},
		"large asset":            {large(node + "big.png"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo, _ := shopRepo(t, gittest.Files{node + "tests/leak.py": "def f(trade):\n" + leakLine, node + "rates.py": "VAT = 20\n"})
			repo.Branch("change")
			c.change(repo)
			repo.Git("commit", "--quiet", "--allow-empty", "--message=change")
			if got := ruleIDs(checked(t, repo.Dir, "--head", "change")); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestEditingPolicyThroughASymlinkIsAPolicyChange(t *testing.T) {
	t.Parallel()
	const config = ".plumbgate/config.yaml"
	repo, shop := shopRepo(t)
	repo.Write(gittest.Files{config: gittest.Deleted, "docs/notes.txt": shop[config]})
	if err := os.Symlink("../docs/notes.txt", filepath.Join(repo.Dir, config)); err != nil {
		t.Fatal(err)
	}
	repo.Commit()
	repo.Write(gittest.Files{"docs/notes.txt": shop[config] + "mode: observe\n"})
	if got := ruleIDs(checked(t, repo.Dir)); got != "AR-POLICY-001" {
		t.Errorf("got %q", got)
	}
}

func TestDraftPolicyAndObserveMode(t *testing.T) {
	t.Parallel()
	const config = ".plumbgate/config.yaml"
	draft, shop := shopRepo(t)
	repo := gittest.New(t, gittest.Files{persistPath: shop[persistPath]})
	repo.Write(gittest.Files{persistPath: shop[persistPath] + leakLine})
	if verdict := checked(t, repo.Dir); verdict.Governed || verdict.Decision != fact.Allowed {
		t.Errorf("with no architecture: %+v", verdict)
	}
	if got := ruleIDs(checked(t, repo.Dir, "--policy", draft.Dir)); got != logRule {
		t.Errorf("under the draft: %q", got)
	}
	draft.Write(gittest.Files{config: shop[config] + "mode: observe\n"})
	if run := plumbgate(t, repo.Dir, "", "check", "--policy", draft.Dir, "--format", "json"); run.code != 0 || !strings.Contains(run.out, `"decision": "refused"`) {
		t.Errorf("in observe mode: %+v", run)
	}
}

func TestCheckSaysWhyItCannotRun(t *testing.T) {
	t.Parallel()
	repo, _ := shopRepo(t)
	for want, args := range map[string][]string{
		"no such commit":       {"--base", "nowhere"},
		"can't be used":        {"--all", "--head", "main"},
		"--format must be":     {"--format", "xml"},
		"needs a folder":       {"--policy", "absent"},
		"holds no policy":      {"--policy", "services"},
		"no such file":         {"--diff", "absent.diff"},
		"must be a unified":    {"--diff", "README.md"},
		"unknown flag --bogus": {"--bogus"},
	} {
		if run := plumbgate(t, repo.Dir, "", append([]string{"check"}, args...)...); run.code != 2 || !strings.Contains(run.err, want) || run.out != "" {
			t.Errorf("%v: %+v, want %q", args, run, want)
		}
	}
	if run := plumbgate(t, t.TempDir(), "", "check"); run.code != 2 || !strings.Contains(run.err, "not inside a git repository") {
		t.Errorf("outside a repository: %+v", run)
	}
}

func TestAnIgnoredFileBehindASymlinkIsJudgedWhenItIsEdited(t *testing.T) {
	t.Parallel()
	const harmless, folder = "def save(trade):\n    pass\n", "services/orders-service/src/"
	for name, c := range map[string]struct{ link, target, edited, before, after string }{
		"a file":     {"save.py", "docs/save.py", "docs/save.py", harmless, harmless + leakLine},
		"a folder":   {"more", "docs/more", "docs/more/save.py", harmless, harmless + leakLine},
		"a new file": {"more", "docs", "docs/save.py", "", harmless + leakLine},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo, _ := shopRepo(t)
			if err := os.Symlink("../../../"+c.target, filepath.Join(repo.Dir, folder+c.link)); err != nil {
				t.Fatal(err)
			}
			if c.before != "" {
				repo.Write(gittest.Files{c.edited: c.before})
			}
			repo.Commit()
			repo.Write(gittest.Files{c.edited: c.after})
			if verdict := checked(t, repo.Dir); verdict.Decision != fact.Refused || len(verdict.Findings) != 1 {
				t.Errorf("%s: %+v", verdict.Decision, verdict.Findings)
			}
		})
	}
}

func TestALinkWhoseLaterEditsCannotBeFollowedAsksForReview(t *testing.T) {
	t.Parallel()
	for _, target := range []string{"docs/save.md", "docs/absent.txt"} {
		repo, _ := shopRepo(t)
		repo.Commit(gittest.Files{"docs/save.md": "LIMIT = 1\n"})
		if err := os.Symlink("../../../"+target, filepath.Join(repo.Dir, "services/orders-service/src/save.py")); err != nil {
			t.Fatal(err)
		}
		if verdict := checked(t, repo.Dir); len(verdict.Findings) != 1 || verdict.Findings[0].RuleID != "AR-INPUT-001" {
			t.Errorf("a link to %s: %+v", target, verdict.Findings)
		}
	}
}
