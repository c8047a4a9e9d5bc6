package githubsim

import (
	"cmp"
	_ "embed"
	"html/template"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
)

// webState is what the sign-in and manifest flows remember between requests.
type webState struct {
	grants    map[string]grant        // by code or refresh token
	manifests map[string]registration // by code
}

//go:embed pages.html
var pagesText string

var pages = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"markdown": markdown}).Parse(pagesText))
})

// markdown leaves out raw HTML and dangerous links, as goldmark does by default.
func markdown(text string) (template.HTML, error) {
	var page strings.Builder
	err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(text), &page)
	return template.HTML(page.String()), err
}

func (s *Sim) webHandler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{owner}/{repo}/info/refs", s.serveGit)
	mux.HandleFunc("POST /{owner}/{repo}/git-upload-pack", s.serveGit)
	mux.HandleFunc("GET /login/oauth/authorize", s.authorize)
	mux.HandleFunc("POST /login/oauth/access_token", s.exchange)
	mux.HandleFunc("POST /settings/apps/new", s.registerApp)
	mux.HandleFunc("POST /organizations/{org}/settings/apps/new", s.registerApp)
	mux.HandleFunc("GET /{$}", s.showPulls)
	mux.HandleFunc("GET /{owner}/{repo}/pull/{number}", s.showPull)
	return mux
}

func render(w http.ResponseWriter, name string, data any) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = pages().ExecuteTemplate(w, name, data) // fails only if the client has gone
}

// A pullView is a pull request as its page shows it.
type pullView struct {
	URL, Repo, Title, Author, State, Base, Head string
	Number                                      int
	Checks                                      []CheckRun
	Comments                                    []Comment
	Files                                       []fileView
}

type fileView struct {
	Path, Patch string
	Comments    []ReviewComment
}

func (p *Pull) view() pullView {
	v := pullView{
		URL: p.htmlURL(), Repo: p.Repo.fullName(), Number: p.Number, Title: p.title, Author: p.author.Login,
		State: p.state(), Base: p.base, Head: p.head.SHA[:7], Comments: copies(p.comments),
	}
	if p.mergeCommit != nil {
		v.State = "merged"
	}
	v.Checks = copies(filter(p.Repo.runsOn(p.head.SHA), func(run *CheckRun) bool { return run == p.Repo.latestRun(run.HeadSHA, run.Name) }))
	for _, f := range p.Repo.git.Diff(p.against(), p.head) {
		inline := filter(p.reviewComments, func(c *ReviewComment) bool { return c.Path == f.Path })
		v.Files = append(v.Files, fileView{Path: f.Path, Patch: cmp.Or(f.Patch, f.Status), Comments: copies(inline)})
	}
	return v
}

func (s *Sim) showPulls(w http.ResponseWriter, _ *http.Request) {
	defer s.look()()
	var views []pullView
	for _, id := range slices.Sorted(maps.Keys(s.repos)) {
		for _, p := range s.repos[id].pulls {
			views = append(views, p.view())
		}
	}
	render(w, "pulls", views)
}

func (s *Sim) showPull(w http.ResponseWriter, r *http.Request) {
	defer s.look()()
	repo := s.repo(r.PathValue("owner"), r.PathValue("repo"))
	if repo == nil || repo.pull(r.PathValue("number")) == nil {
		http.NotFound(w, r)
		return
	}
	render(w, "pull", repo.pull(r.PathValue("number")).view())
}
