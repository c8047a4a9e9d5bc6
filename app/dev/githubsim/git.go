package githubsim

import (
	"net/http"
	"strings"

	"github.com/plumbgate/plumbgate/app/dev/githost"
)

// Files maps slash-separated paths to their content.
type Files = githost.Files

// A Change is one commit, and the push that brings it.
type Change = githost.Change[*Account]

type commit = githost.Commit[*Account]

// ReadFiles loads a folder, such as a fixture, as the content of a repository.
var ReadFiles = githost.ReadFiles

// serveGit answers fetches. Nobody can push: people do that through [Repo.Push].
func (s *Sim) serveGit(w http.ResponseWriter, r *http.Request) {
	repo, status := s.admitGit(r, s.Strike(r, "git"))
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
	}
	if status != http.StatusOK {
		http.Error(w, http.StatusText(status), status)
		return
	}
	repo.git.ServeFetch(w, r)
}

func (s *Sim) admitGit(r *http.Request, fault Fault) (*Repo, int) {
	defer s.act()()
	repo, t := s.repo(r.PathValue("owner"), strings.TrimSuffix(r.PathValue("repo"), ".git")), s.liveToken(r)
	call := Call{Method: r.Method, Path: r.URL.Path, Route: "git"}
	if t != nil && t.installation != nil {
		call.Installation = t.installation.ID
	}
	anonymous := credential(r) == "" && repo != nil && repo.public
	switch {
	case fault.Status != 0:
		call.Status = fault.Status
	case t == nil && !anonymous:
		call.Status = http.StatusUnauthorized
	case repo == nil || t != nil && !t.sees(repo):
		call.Status = http.StatusNotFound
	case t != nil && (!t.permissions.allow("contents", "read") || t.installation != nil && t.installation.suspended),
		r.Method == http.MethodGet && r.URL.Query().Get("service") != "git-upload-pack":
		call.Status = http.StatusForbidden
	default:
		call.Status = http.StatusOK
	}
	s.calls = append(s.calls, call)
	return repo, call.Status
}
