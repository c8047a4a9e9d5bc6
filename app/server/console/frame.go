package console

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/plumbgate/plumbgate/app/server/auth"
	"github.com/plumbgate/plumbgate/app/server/forge"
)

// routeFrame adds the routes that belong to no tenant.
func (c *console) routeFrame() {
	c.route("/", c.unrouted)
	c.route("GET /{$}", c.home)
	c.route("GET /auth/login", c.login)
	c.route("GET "+forge.CallbackPath, c.callback)
	c.route("POST /auth/logout", c.logout)
}

func (c *console) home(r *request) (err error) {
	if r.Viewer, err = c.Sessions.Viewer(r.Request); err != nil {
		return err
	}
	if len(r.Viewer.Grants) == 0 {
		return problem(http.StatusForbidden, "No repositories to show", "Your account has no role in any repository that this server looks after.")
	}
	r.Grant = r.Viewer.Grants[0]
	return r.redirect(r.Path("overview"))
}

// offerSignIn links by the public address, since the forge's callback comes to that host's cookies.
func (r *request) offerSignIn() error {
	next := "/"
	if r.Method == http.MethodGet {
		next = r.URL.RequestURI()
	}
	var ways []link
	for _, name := range r.console.Sessions.Forges() {
		ways = append(ways, link{Label: name, URL: r.console.PublicURL + "/auth/login?" + url.Values{"forge": {name}, "next": {next}}.Encode()})
	}
	r.status, r.Viewer = http.StatusUnauthorized, nil
	return r.show("signin", "Sign in", ways)
}

func (c *console) login(r *request) error {
	address, err := c.Sessions.Begin(r.w, r.FormValue("forge"), r.FormValue("next"))
	if err != nil {
		return err
	}
	return r.redirect(address)
}

func (c *console) callback(r *request) error {
	next, err := c.Sessions.Finish(r.w, r.Request)
	if err != nil {
		return err
	}
	return r.redirect(next)
}

// logout asks nothing of the forge, so it works while that is down.
func (c *console) logout(r *request) (err error) {
	r.Viewer, err = c.Sessions.Identity(r.Request)
	if errors.Is(err, auth.ErrSignedOut) {
		return r.redirect("/")
	} else if err != nil {
		return err
	}
	if err := r.checkForm(); err != nil {
		return err
	}
	if err := c.Sessions.SignOut(r.w, r.Request); err != nil {
		return err
	}
	return r.redirect("/")
}
