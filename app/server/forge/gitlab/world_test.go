package gitlab_test

import (
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/githost"
	"github.com/plumbgate/plumbgate/app/dev/gitlabsim"
	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/forge/gitlab"
	"github.com/plumbgate/plumbgate/app/server/metrics"
	"github.com/plumbgate/plumbgate/app/server/settings"
)

const (
	checkName = "plumbgate"
	secret    = "the webhooks' secret"
	year      = 365 * 24 * time.Hour
)

// A world is a GitLab with one project in a subgroup, set up, and an adapter that hears its webhooks.
type world struct {
	*testing.T
	sim             *gitlabsim.Sim
	group           *gitlabsim.Group
	project         *gitlabsim.Project
	bot, alice, bob *gitlabsim.User

	forge *gitlab.GitLab
	repo  forge.Repo

	mu      sync.Mutex
	heard   []forge.Event
	headers []http.Header
	down    bool
}

func newWorld(t *testing.T, options gitlabsim.Options, ci gitlabsim.CI) *world {
	t.Parallel()
	sim := gitlabsim.New(t, options)
	w := &world{T: t, sim: sim, group: sim.Group("acme"), bot: sim.Bot("gatekeeper"), alice: sim.User("alice"), bob: sim.User("bob")}
	w.group.Grant(w.bot, gitlabsim.Maintainer)
	w.group.Grant(w.alice, gitlabsim.Developer)
	w.project = sim.Group("acme/retail").CreateProject(w.alice, "shop", githost.Files{"app.py": "one\ntwo\nthree\n"})
	w.project.Configure(func(s *gitlabsim.Settings) {
		s.CI, s.PipelinesMustSucceed, s.Protected["main"] = ci, true, gitlabsim.NoAccess
	})
	receiver := httptest.NewServer(w)
	t.Cleanup(receiver.Close)
	config := settings.GitLab{URL: sim.URL, Token: settings.Secret(sim.Token(w.bot, year, "api")), Groups: []string{"Acme"}, WebhookSecret: secret}
	w.forge = must(gitlab.New(config, receiver.URL, metrics.New(), slog.New(slog.DiscardHandler)))
	client := w.forge.Client(must(w.forge.Installations(t.Context()))[0].ID)
	w.repo = client.Repo(must(client.Repository(t.Context(), "acme/retail/shop")))
	w.setUp()
	return w
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (w *world) setUp() map[string]gitlab.ProjectSetup {
	projects := map[string]gitlab.ProjectSetup{}
	for project, err := range w.forge.SetUp(w.Context(), checkName) {
		projects[project.FullName] = must(project, err)
	}
	return projects
}

func (w *world) ServeHTTP(reply http.ResponseWriter, r *http.Request) {
	event, err := w.forge.Parse(r.Header, must(io.ReadAll(r.Body)))
	w.mu.Lock()
	defer w.mu.Unlock()
	w.headers = append(w.headers, r.Header)
	switch {
	case w.down:
		reply.WriteHeader(http.StatusBadGateway)
	case err == nil:
		w.heard = append(w.heard, event)
	case !errors.Is(err, forge.ErrIgnored):
		w.Errorf("a delivery was refused: %v", err)
	}
}

// events completes and returns those heard since it was last called.
func (w *world) events() (events []forge.Event) {
	w.sim.Quiesce()
	w.mu.Lock()
	heard := w.heard
	w.heard = nil
	w.mu.Unlock()
	for _, event := range heard {
		if event, err := w.forge.Complete(w.Context(), event); !errors.Is(err, forge.ErrIgnored) {
			events = append(events, must(event, err))
		}
	}
	return events
}

func (w *world) edit(path, text string) gitlabsim.Change {
	return gitlabsim.Change{By: w.alice, Files: githost.Files{path: text}}
}

func (w *world) open() *gitlabsim.MergeRequest {
	return w.project.Open(gitlabsim.Proposal{Change: w.edit("app.py", "one\ntwo\nthree\nfour\n")})
}

func checkOn(mr *gitlabsim.MergeRequest, conclusion forge.Conclusion) forge.Check {
	return forge.Check{Name: checkName, Head: mr.Head(), Pulls: []int{mr.IID}, Conclusion: conclusion, Title: "It is " + string(conclusion)}
}

func (w *world) post(c forge.Check) { must(w.repo.PostCheck(w.Context(), c, true)) }

func (w *world) hold(mr *gitlabsim.MergeRequest) {
	must(0, w.repo.HoldCheck(w.Context(), checkOn(mr, forge.Undecided)))
}

func (w *world) writes() (n int) {
	for _, call := range w.sim.Calls() {
		if call.Method == http.MethodPost || call.Method == http.MethodPut {
			n++
		}
	}
	return n
}

func expect[T comparable](w *world, what string, got, want T) {
	w.Helper()
	if got != want {
		w.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}
