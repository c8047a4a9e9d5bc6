// Package setup creates the server's GitHub App by GitHub's manifest flow.
// Whoever holds its link decides whom the server works for, so the link is
// printed only to the operator, and works once.
package setup

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	_ "embed"
	"encoding/json"
	"errors"
	"html/template"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/app/server/forge/github"
	"github.com/plumbgate/plumbgate/app/server/settings"
)

//go:embed pages.html
var pagesText string

var pages = sync.OnceValue(func() *template.Template { return template.Must(template.New("").Parse(pagesText)) })

// A Wizard serves the pages under /setup.
type Wizard struct {
	host      github.Host
	publicURL string
	dataDir   string
	log       *slog.Logger
	token     string
	created   chan settings.Credentials

	mu    sync.Mutex
	spent bool
}

// New makes a wizard that will store the App's credentials in dataDir.
func New(host github.Host, publicURL, dataDir string, log *slog.Logger) *Wizard {
	return &Wizard{host: host, publicURL: publicURL, dataDir: dataDir, log: log, token: rand.Text(), created: make(chan settings.Credentials, 1)}
}

// Link is the one-time address of the first page.
func (z *Wizard) Link() string { return z.publicURL + "/setup?state=" + z.token }

// Created delivers the credentials once they are stored.
func (z *Wizard) Created() <-chan settings.Credentials { return z.created }

// Register adds the pages.
func (z *Wizard) Register(mux *http.ServeMux) {
	mux.HandleFunc("GET /setup", z.guard(z.offer))
	mux.HandleFunc("GET /setup/done", z.guard(z.finish))
}

func (z *Wizard) guard(page http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cache-Control", "no-store")
		z.mu.Lock()
		defer z.mu.Unlock()
		if z.spent || subtle.ConstantTimeCompare([]byte(r.FormValue("state")), []byte(z.token)) != 1 {
			z.render(w, http.StatusForbidden, "problem", "This link is wrong or has been used. The server prints a new one each time that it starts without an App.")
			return
		}
		page(w, r)
	}
}

func (z *Wizard) render(w http.ResponseWriter, status int, page string, data any) {
	w.WriteHeader(status)
	if err := pages().ExecuteTemplate(w, page, data); err != nil {
		z.log.Warn("cannot write a set-up page", "error", err)
	}
}

func (z *Wizard) offer(w http.ResponseWriter, r *http.Request) {
	org, public := strings.TrimSpace(r.FormValue("org")), r.FormValue("public") != ""
	action := z.host.Web.String() + "/settings/apps/new"
	if org != "" {
		action = z.host.Web.String() + "/organizations/" + url.PathEscape(org) + "/settings/apps/new"
	}
	manifest := newManifest(z.publicURL, public)
	encoded, _ := json.Marshal(manifest) // plain data, which always encodes
	z.render(w, http.StatusOK, "offer", struct {
		State, Org, Action, Manifest string
		App                          appManifest
		Local                        bool
	}{z.token, org, action + "?state=" + z.token, string(encoded), manifest, isLocal(z.publicURL)})
}

func isLocal(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (parsed.Hostname() == "localhost" || strings.HasPrefix(parsed.Hostname(), "127."))
}

func (z *Wizard) finish(w http.ResponseWriter, r *http.Request) {
	// GitHub gives the credentials once, so a closed tab must not cut this short.
	credentials, appURL, err := z.convert(context.WithoutCancel(r.Context()), r.FormValue("code"))
	if err == nil {
		err = credentials.Save(z.dataDir)
	}
	if err != nil {
		z.render(w, http.StatusBadGateway, "problem", "The App could not be set up: "+err.Error())
		return
	}
	z.spent = true
	z.created <- credentials
	z.render(w, http.StatusOK, "done", appURL+"/installations/new")
}

func (z *Wizard) convert(ctx context.Context, code string) (credentials settings.Credentials, appURL string, err error) {
	app, err := z.host.ConvertManifest(ctx, code)
	if err != nil {
		return credentials, "", err
	}
	if app.WebhookSecret == "" {
		return credentials, "", errors.New("GitHub made no webhook secret; delete the App there, and check PLUMBGATE_PUBLIC_URL")
	}
	return settings.Credentials{
		AppID: app.ID, PrivateKey: settings.Secret(app.PrivateKey), WebhookSecret: settings.Secret(app.WebhookSecret),
		ClientID: app.ClientID, ClientSecret: settings.Secret(app.ClientSecret),
	}, app.URL, nil
}
