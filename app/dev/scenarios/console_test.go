package scenarios_test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/dev/anyforge"
	"github.com/plumbgate/plumbgate/app/dev/githost"
	"github.com/plumbgate/plumbgate/app/dev/gitlabsim"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

func TestTheConsoleShowsOnlyWhatTheForgeWould(t *testing.T) {
	onEachForge(t, func(w *world) {
		vault := w.forge.CreateRepo(tenant, "vault", w.rig.ShopFiles(), bob)
		verdict := w.expect(vault.Open(anyforge.Proposal{Change: anyforge.Change{By: bob, Files: w.leak().Files}}), refused).DetailsURL
		for login, want := range map[string]int{bob: http.StatusOK, dana: http.StatusOK, alice: http.StatusNotFound, "stranger": http.StatusNotFound} {
			status, _ := w.visit(login, verdict)
			equal(w, login+"'s status", status, want)
		}
		_, page := w.visit(bob, verdict)
		link := map[string]string{"GitHub": "/pull/1", "GitLab": "/-/merge_requests/1"}[w.forge.Name()]
		w.contains("the verdict's page", page, w.forge.URL()+"/"+vault.FullName()+link)

		foreign := map[string]string{"GitHub": "merge request", "GitLab": "pull request"}[w.forge.Name()]
		for _, folder := range []string{"overview", "changes", "verdicts", "standing", "attestations", "report"} {
			_, page := w.visit(dana, "/"+folder+"/"+tenant)
			equal(w, folder+" has the other forge's word", strings.Contains(strings.ToLower(page), foreign+" "), false)
		}
	})
}

func TestOneServerServesBothForges(t *testing.T) {
	t.Parallel()
	rig := servertest.Prepare(t)
	hub := &world{T: t, rig: rig, forge: useGitHub(rig)}
	lab := start(t, rig, addGitLab(rig, gitlabsim.Free, gitlabsim.NoCI))
	hub.shop = hub.createRepo("shop", rig.ShopFiles())

	// The accounts, the repositories and the people have the same names, and are not the same.
	onLab, onHub := lab.expect(lab.open(lab.leak()), refused), hub.expect(hub.open(hub.clean()), allowed)
	equal(lab, "verdicts in the chain that took the plain name", len(entries[chain.Verdict](lab)), 1)
	for page, owner := range map[string]*world{onLab.DetailsURL: lab, onHub.DetailsURL: hub} {
		for _, w := range []*world{lab, hub} {
			status, _ := w.visit(dana, page)
			equal(w, w.forge.Name()+"'s owner sees "+page, status == http.StatusOK, w == owner)
		}
	}
}

// visit signs someone in to the console, and returns the status and the body of a page.
func (w *world) visit(login, path string) (int, string) {
	w.Helper()
	jar, err := cookiejar.New(nil)
	w.rig.Must(err)
	w.forge.SignIn(jar, login)
	browser := &http.Client{Jar: jar}
	get(w, browser, "/auth/login?forge="+strings.ToLower(w.forge.Name()))
	return get(w, browser, path)
}

func get(w *world, browser *http.Client, path string) (int, string) {
	reply, err := browser.Get(w.rig.URL + strings.TrimPrefix(path, w.rig.URL))
	w.rig.Must(err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	w.rig.Must(err)
	return reply.StatusCode, string(body)
}

func TestTheConsoleListsWhereAStatusCannotBlock(t *testing.T) {
	w := onGitLab(t, gitlabsim.Free, gitlabsim.NoCI)
	w.configureProject(func(s *gitlabsim.Settings) { s.PipelinesMustSucceed = false })
	w.survey()
	_, page := w.visit(dana, "/estate/"+tenant)
	w.contains("the list of repositories", page, "A failed status does not block a merge.")
}

func TestANamesakeInASubgroupOpensNoOtherProject(t *testing.T) {
	w := onGitLab(t, gitlabsim.Free, gitlabsim.NoCI)
	parts := judgetest.Split(w.rig.ShopFiles())
	const persist, detail = "src/persist.py", "no-pii-in-logs forbids"
	parts["orders-service"][persist] += servertest.LeakLine
	w.forge.CreateRepo(tenant, "", parts[policy.CentralRepo], alice, bob)
	w.forge.CreateRepo(tenant, "orders-service", parts["orders-service"], alice, bob)
	w.forge.CreateRepo(tenant, judgetest.Deploy, parts[judgetest.Deploy], bob)
	w.forge.CreateRepo(tenant, "sandbox/"+judgetest.Deploy, githost.Files{"a.md": "a"}, alice)
	w.survey()
	for login, mayRead := range map[string]bool{bob: true, alice: false} {
		_, page := w.visit(login, "/standing/"+tenant)
		w.contains("the violations", page, "AR-CTRL-SENSITIVE-LOG-001")
		equal(w, login+" is told the details", strings.Contains(page, detail), mayRead)
	}
}
