package console

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"net/http"
	"net/url"
	"sync"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

//go:embed static
var static embed.FS

// stylesheet is an address that changes with the content, so browsers may keep it.
var stylesheet = sync.OnceValue(func() string {
	css, _ := static.ReadFile("static/console.css")
	return fmt.Sprintf("/static/console.css?%.6x", sha256.Sum256(css))
})

// routeFrame adds the routes that belong to no tenant.
func (c *Console) routeFrame() {
	c.route("GET /{$}", signedIn(home))
	c.route("GET /auth/login", c.login)
	c.route("GET "+forge.CallbackPath, c.callback)
	c.route("POST /auth/logout", signedIn(c.logout))
	c.route("GET /static/{file}", func(r *Request) error {
		r.w.Header().Set("Cache-Control", "max-age=86400")
		http.FileServerFS(static).ServeHTTP(r.w, r.Request)
		return nil
	})
}

func home(r *Request) error {
	if len(r.Viewer.Grants) == 0 {
		return &Problem{http.StatusForbidden, "No repositories to show", "Your GitHub account has no role in any repository that plumbgate is installed on."}
	}
	r.Grant = r.Viewer.Grants[0]
	return r.Redirect(r.Path("overview"))
}

// offerSignIn links by the public address, since GitHub's callback comes to that host's cookies.
func (r *Request) offerSignIn() error {
	link := r.console.PublicURL + "/auth/login"
	if r.Method == http.MethodGet {
		link += "?next=" + url.QueryEscape(r.URL.RequestURI())
	}
	r.status = http.StatusUnauthorized
	return r.Show(views, "signin", "Sign in", link)
}

func (c *Console) login(r *Request) error {
	address, err := c.door.Begin(r.w, r.FormValue("next"))
	if err != nil {
		return err
	}
	return r.Redirect(address)
}

func (c *Console) callback(r *Request) error {
	next, err := c.door.Finish(r.w, r.Request)
	if err != nil {
		return err
	}
	return r.Redirect(next)
}

func (c *Console) logout(r *Request) error {
	if err := c.door.SignOut(r.w, r.Request); err != nil {
		return err
	}
	return r.Redirect("/")
}
