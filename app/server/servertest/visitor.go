package servertest

import (
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
)

// A Visitor is a person who has signed in to the console.
type Visitor struct {
	Client *http.Client
	// URL is the server that they visit: the first, unless it is changed.
	URL string

	rig *Rig
}

// SignIn takes a person through GitHub's sign-in.
func (r *Rig) SignIn(person *githubsim.Account) *Visitor {
	r.T.Helper()
	jar, err := cookiejar.New(nil)
	r.Must(err)
	r.GitHub.SignIn(jar, person)
	v := &Visitor{Client: &http.Client{Jar: jar}, URL: r.URL, rig: r}
	v.Get("/auth/login")
	return v
}

// Get returns the status and the body of a page, after any redirects.
func (v *Visitor) Get(path string) (int, string) {
	v.rig.T.Helper()
	return v.read(v.Client.Get(v.URL + path))
}

// Post submits a form as one of the visitor's pages would.
func (v *Visitor) Post(path string, fields url.Values) (int, string) {
	v.rig.T.Helper()
	_, page := v.Get("/")
	_, rest, _ := strings.Cut(page, `name="token" value="`)
	token, _, _ := strings.Cut(rest, `"`)
	form := url.Values{"token": {token}}
	maps.Copy(form, fields)
	return v.read(v.Client.PostForm(v.URL+path, form))
}

func (v *Visitor) read(reply *http.Response, err error) (int, string) {
	v.rig.T.Helper()
	v.rig.Must(err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	v.rig.Must(err)
	return reply.StatusCode, string(body)
}
