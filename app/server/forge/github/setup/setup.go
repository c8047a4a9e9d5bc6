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
	"regexp"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/app/server/forge/github"
	"github.com/plumbgate/plumbgate/app/server/settings"
	"github.com/plumbgate/plumbgate/app/server/web"
)

//go:embed pages.html
var pagesText string

var pages = sync.OnceValue(func() *template.Template { return template.Must(web.Templates().Parse(pagesText)) })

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
		z.mu.Lock()
		defer z.mu.Unlock()
		if z.spent || subtle.ConstantTimeCompare([]byte(r.FormValue("state")), []byte(z.token)) != 1 {
			refuse(w, r, http.StatusForbidden, "This link is wrong or has been used. The server prints a new one each time that it starts without an App.")
			return
		}
		page(w, r)
	}
}

func refuse(w http.ResponseWriter, r *http.Request, status int, why string) {
	(&web.Problem{Status: status, Title: "That did not work", Detail: why}).ServeHTTP(w, r)
}

func (z *Wizard) render(w http.ResponseWriter, status int, page string, data any) {
	web.SetHeaders(w, z.host.Web.Scheme+"://"+z.host.Web.Host)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	if err := pages().ExecuteTemplate(w, page, data); err != nil {
		z.log.Warn("cannot write a set-up page", "error", err)
	}
}

// An order is what the first two pages show.
type order struct {
	State, Org string
	Personal   bool
	// Fault says why the owner cannot be as it was given.
	Fault            string
	Action, Manifest string
	App              appManifest
	Local            bool
}

var validLogin = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,38}$`)

// offer has no button that creates the App until its owner has been chosen outright.
func (z *Wizard) offer(w http.ResponseWriter, r *http.Request) {
	o := order{State: z.token, Personal: r.FormValue("personal") != "", App: newManifest(z.publicURL, r.FormValue("public") != ""), Local: isLocal(z.publicURL)}
	// People also paste the organisation's address, or its name with an @.
	o.Org = strings.Trim(strings.TrimPrefix(strings.TrimSpace(r.FormValue("org")), z.host.Web.String()), "@/")
	switch isUnanswered := o.Org == "" && !o.Personal; {
	case isUnanswered && r.FormValue("chosen") == "":
		z.render(w, http.StatusOK, "owner", o)
		return
	case isUnanswered:
		o.Fault = "Name the organisation, or say that the code is in your own account."
	case o.Org != "" && o.Personal:
		o.Fault = "Either name an organisation or choose your own account, and not both."
	case o.Org != "" && !validLogin.MatchString(o.Org):
		o.Fault = "Give the name that is in the organisation's address on GitHub."
	}
	if o.Fault != "" {
		z.render(w, http.StatusBadRequest, "owner", o)
		return
	}
	owner := z.host.Web
	if o.Org != "" {
		owner = owner.JoinPath("organizations", o.Org)
	}
	encoded, _ := json.Marshal(o.App) // plain data, which always encodes
	o.Action, o.Manifest = owner.JoinPath("settings", "apps", "new").String()+"?state="+z.token, string(encoded)
	z.render(w, http.StatusOK, "create", o)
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
		refuse(w, r, http.StatusBadGateway, "The App could not be set up: "+err.Error())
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
