// Package github is the [forge.Forge] of a GitHub App.
//
// Replies are decoded into this package's own small structs: go-github v62
// cannot decode a repository that has a multi-select custom property.
package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	gogithub "github.com/google/go-github/v62/github"
)

// A Host is github.com, a ghe.com subdomain or an Enterprise Server.
type Host struct {
	// Web is where people sign in and git is served. API is the REST root.
	// Neither ends in a slash.
	Web, API *url.URL
}

// ParseHost finds the API that belongs to a GitHub's root address.
func ParseHost(root string) (Host, error) {
	web, err := url.Parse(strings.TrimSuffix(strings.TrimRight(root, "/"), "/api/v3"))
	if err != nil {
		return Host{}, fmt.Errorf("GitHub's address: %w", err)
	}
	web.Host = strings.ToLower(web.Host)
	api := *web
	if web.Host == "github.com" || strings.HasSuffix(web.Host, ".ghe.com") {
		api.Host = "api." + web.Host
	} else {
		api.Path += "/api/v3"
	}
	return Host{Web: web, API: &api}, nil
}

// serves reports whether an address is on this GitHub, so that a token may go there.
func (h Host) serves(address string) bool {
	target, err := url.Parse(address)
	if err != nil || !strings.EqualFold(target.Hostname(), h.Web.Hostname()) {
		return false
	}
	return target.Scheme == h.Web.Scheme || target.Scheme == "https"
}

// client is a REST client that authenticates through transport. It follows no
// redirect that leaves the API, because transport would sign that one too.
func (h Host) client(transport http.RoundTripper) *client {
	rest := gogithub.NewClient(&http.Client{Transport: transport, Timeout: requestTimeout, CheckRedirect: h.checkRedirect})
	rest.BaseURL, _ = url.Parse(h.API.String() + "/")
	rest.UserAgent = "plumbgate"
	return &client{rest: rest}
}

const maxRedirects = 5

func (h Host) checkRedirect(next *http.Request, earlier []*http.Request) error {
	switch {
	case next.URL.Host != h.API.Host || next.URL.Scheme != h.API.Scheme:
		return fmt.Errorf("GitHub redirected to another host, %s", next.URL.Host)
	case next.Method != earlier[0].Method:
		return fmt.Errorf("GitHub redirected a %s, which would be lost", earlier[0].Method)
	case len(earlier) > maxRedirects:
		return fmt.Errorf("GitHub redirected more than %d times", maxRedirects)
	}
	return nil
}

// A NewApp is what GitHub gives, once, for an App that was made from a manifest.
type NewApp struct {
	ID            int64  `json:"id"`
	URL           string `json:"html_url"`
	PrivateKey    string `json:"pem"`
	WebhookSecret string `json:"webhook_secret"`
	ClientID      string `json:"client_id"`
	ClientSecret  string `json:"client_secret"`
}

// ConvertManifest ends the manifest flow, with the code that GitHub sent back.
func (h Host) ConvertManifest(ctx context.Context, code string) (app NewApp, err error) {
	_, err = h.client(http.DefaultTransport).do(ctx, http.MethodPost, "app-manifests/"+url.PathEscape(code)+"/conversions", nil, &app)
	return app, err
}
