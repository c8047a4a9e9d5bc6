package githubsim

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"strings"
	"time"
)

const manifestCodeLife = time.Hour

type manifest struct {
	Name string `json:"name"`
	URL  string `json:"url"`
	Hook struct {
		URL string `json:"url"`
	} `json:"hook_attributes"`
	RedirectURL  string      `json:"redirect_url"`
	CallbackURLs []string    `json:"callback_urls"`
	Permissions  Permissions `json:"default_permissions"`
	Events       []string    `json:"default_events"`
	Public       bool        `json:"public"`
}

// A registration is a manifest that awaits conversion into an App.
type registration struct {
	manifest
	owner   *Account
	expires time.Time
}

// problem names why GitHub would refuse the manifest, but for one reason: a
// webhook address on loopback, which is the only kind that a test has.
func (m manifest) problem() string {
	if m.URL == "" || m.RedirectURL == "" {
		return `"url" and "redirect_url" are needed`
	}
	needs := map[string]string{
		"pull_request": "pull_requests", "pull_request_review": "pull_requests", "pull_request_review_comment": "pull_requests",
		"check_run": "checks", "check_suite": "checks", "merge_group": "merge_queues", "push": "contents",
		"repository": "metadata", "issue_comment": "issues",
	}
	for _, event := range m.Events {
		if !m.Permissions.allow(needs[event], "read") {
			return "Default events are not supported by permissions: " + event
		}
	}
	return ""
}

// registerApp takes the manifest as if the person had confirmed it. Outside an
// organisation, the App goes to the owner of the one it replaces.
func (s *Sim) registerApp(w http.ResponseWriter, r *http.Request) {
	var m manifest
	if err := json.Unmarshal([]byte(r.FormValue("manifest")), &m); err != nil {
		http.Error(w, "Invalid GitHub App configuration: "+err.Error(), http.StatusUnprocessableEntity)
		return
	}
	if problem := m.problem(); problem != "" {
		http.Error(w, "Invalid GitHub App configuration: "+problem, http.StatusUnprocessableEntity)
		return
	}
	defer s.act()()
	owner := s.accounts[strings.ToLower(cmp.Or(r.PathValue("org"), s.app.Owner.Login))]
	if owner == nil {
		http.NotFound(w, r)
		return
	}
	code := rand.Text()
	s.web.manifests[code] = registration{m, owner, s.now().Add(manifestCodeLife)}
	redirectWithCode(w, r, m.RedirectURL, code)
}

func convertManifest(c *request) reply {
	s, code := c.sim, c.PathValue("code")
	reg := s.web.manifests[code]
	delete(s.web.manifests, code)
	if !s.now().Before(reg.expires) {
		return notFound()
	}
	slug := strings.ToLower(strings.Join(strings.Fields(cmp.Or(reg.Name, "plumbgate")), "-"))
	s.app, s.installations, s.hooks.urls = s.newApp(slug, reg.owner), nil, nil
	s.app.Permissions, s.app.Events, s.app.CallbackURLs = reg.Permissions, reg.Events, reg.CallbackURLs
	s.app.Private = !reg.Public
	out := s.app.wire()
	out["pem"], out["client_secret"], out["webhook_secret"] = string(s.app.PrivateKey), s.app.ClientSecret, nil
	if reg.Hook.URL != "" {
		s.hooks.urls, out["webhook_secret"] = []string{reg.Hook.URL}, s.app.WebhookSecret
	}
	return created(out)
}
