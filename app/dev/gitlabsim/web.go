package gitlabsim

import (
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"
)

const (
	sessionCookie = "_gitlab_session"
	userTokenLife = 2 * time.Hour
)

//go:embed pages.html
var pagesText string

var pages = template.Must(template.New("").Parse(pagesText))

func (s *Sim) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle(apiPrefix+"/", s.apiHandler())
	mux.HandleFunc("/oauth/authorize", s.authorize)
	mux.HandleFunc("POST /oauth/token", s.exchange)
	// A project's path has any number of parts, so no pattern fits it.
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if path, _, isGit := strings.Cut(r.URL.Path[1:], ".git/"); isGit {
			s.serveGit(w, r, path)
		} else {
			s.serveMergeRequest(w, r)
		}
	})
	return mux
}

func (s *Sim) serveGit(w http.ResponseWriter, r *http.Request, path string) {
	p, status := s.admitGit(r, path, s.Strike(r, "git").Status)
	switch status {
	case http.StatusOK:
		p.git.ServeFetch(w, r)
		return
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", `Basic realm="GitLab"`)
	}
	http.Error(w, http.StatusText(status), status)
}

func (s *Sim) admitGit(r *http.Request, path string, fault int) (p *Project, status int) {
	defer s.act()()
	p = find(s.projects, func(p *Project) bool { return strings.EqualFold(p.path(), path) })
	switch t := s.liveToken(r); {
	case fault != 0:
		status = fault
	case p != nil && p.settings.Public:
		status = http.StatusOK
	case t == nil || !t.has("api", "read_repository"):
		status = http.StatusUnauthorized
	case p == nil || p.role(t.user) < Reporter:
		status = http.StatusNotFound
	default:
		status = http.StatusOK
	}
	s.calls = append(s.calls, Call{Method: r.Method, Path: r.URL.Path, Route: "git", Status: status})
	return p, status
}

// serveMergeRequest shows the demo's audience what a reviewer would see.
func (s *Sim) serveMergeRequest(w http.ResponseWriter, r *http.Request) {
	defer s.act()()
	for _, p := range s.projects {
		m := find(p.requests, func(m *MergeRequest) bool { return m.webURL() == s.URL+r.URL.Path })
		if m == nil {
			continue
		}
		view := object{"Path": p.path(), "IID": m.IID, "Title": m.title, "State": m.state, "Blocked": m.blocked(), "Files": m.diff()}
		view["Notes"] = filter(m.notes, func(n *Note) bool { return !n.system })
		if pipeline := m.headPipeline(); pipeline != nil {
			view["Statuses"] = filter(pipeline.statuses, func(st *Status) bool { return !st.retried })
		}
		_ = pages.ExecuteTemplate(w, "merge request", view) // the browser may have gone
		return
	}
	http.NotFound(w, r)
}

// SignIn gives a browser's cookie jar a session on this GitLab.
func (s *Sim) SignIn(jar http.CookieJar, u *User) {
	root, _ := url.Parse(s.URL) // made from a listener's address
	jar.SetCookies(root, []*http.Cookie{{Name: sessionCookie, Value: u.Username}})
}

// An authorization is what a code can be exchanged for, once.
type authorization struct {
	user                *User
	scopes              []string
	challenge, redirect string
}

// authorize lets a browser with no session choose who it is.
func (s *Sim) authorize(w http.ResponseWriter, r *http.Request) {
	defer s.act()()
	back, err := url.Parse(r.FormValue("redirect_uri"))
	if err != nil || r.FormValue("client_id") != s.ClientID || r.FormValue("response_type") != "code" {
		http.Error(w, "The client or its redirect URI is not valid.", http.StatusBadRequest)
		return
	}
	username := r.PostFormValue("username")
	if session, err := r.Cookie(sessionCookie); err == nil {
		username = session.Value
	}
	people := filter(s.users, func(u *User) bool { return !u.Bot })
	user := find(people, func(u *User) bool { return u.Username == username })
	if user == nil {
		_ = pages.ExecuteTemplate(w, "sign in", people) // the browser may have gone
		return
	}
	code := rand.Text()
	s.codes[code] = authorization{user, strings.Fields(r.FormValue("scope")), r.FormValue("code_challenge"), back.String()}
	back.RawQuery = url.Values{"code": {code}, "state": {r.FormValue("state")}}.Encode()
	http.Redirect(w, r, back.String(), http.StatusFound)
}

func (s *Sim) exchange(w http.ResponseWriter, r *http.Request) {
	defer s.act()()
	granted, known := s.codes[r.PostFormValue("code")]
	delete(s.codes, r.PostFormValue("code"))
	_, inHeader, _ := r.BasicAuth()
	inForm := r.PostFormValue("client_secret")
	proven := granted.challenge == oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier"))
	answer := reply{http.StatusBadRequest, object{"error": "invalid_grant"}}
	switch {
	case inHeader != "" && inForm != "":
		answer.body = object{"error": "invalid_request"}
	case !slices.Contains([]string{inHeader, inForm}, s.ClientSecret):
		answer = reply{http.StatusUnauthorized, object{"error": "invalid_client"}}
	case known && proven && granted.redirect == r.PostFormValue("redirect_uri"):
		answer = ok(object{"access_token": s.issue(granted.user, userTokenLife, granted.scopes), "token_type": "Bearer", "expires_in": int(userTokenLife.Seconds())})
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(answer.status)
	_ = json.NewEncoder(w).Encode(answer.body) // the client may have gone
}
