package console

import (
	"net/http"
	"strings"
)

// A Level says who may use a route. To anyone else, it does not exist.
type Level int

// The levels of access.
const (
	// Admins own the tenant's account.
	Admins Level = iota
	// Members can read some repository of it. The handler must keep to
	// [auth.Grant.Repos] or [auth.Grant.Sees].
	Members
)

// A Handler answers a request that is known to be allowed.
type Handler func(*Request) error

// An entry is a page in the navigation.
type entry struct {
	folder, label string
	level         Level
}

// Page adds GET /FOLDER/{tenant}, and its entry in the navigation.
func (c *Console) Page(folder, label string, level Level, handler Handler) {
	c.navigation = append(c.navigation, entry{folder, label, level})
	c.Handle("GET /"+folder+"/{tenant}", level, handler)
}

// Handle adds a route whose pattern has a {tenant}. A POST must bring the
// field that the template "token" writes.
func (c *Console) Handle(pattern string, level Level, handler Handler) {
	c.route(pattern, signedIn(func(r *Request) error {
		grant, ok := r.Viewer.Grant(r.PathValue("tenant"))
		if !ok || level == Admins && !grant.Admin {
			return ErrNotFound
		}
		r.Grant = grant
		return handler(r)
	}))
}

const (
	contentPolicy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	maxForm       = 64 << 10
)

func (c *Console) route(pattern string, handler Handler) {
	c.mux.HandleFunc(pattern, func(w http.ResponseWriter, request *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		request.Body = http.MaxBytesReader(w, request.Body, maxForm)
		r := &Request{Request: request, console: c, w: w, status: http.StatusOK}
		if err := handler(r); err != nil {
			r.fail(err)
		}
	})
}

func signedIn(handler Handler) Handler {
	return func(r *Request) (err error) {
		if r.Viewer, err = r.console.door.Viewer(r.Request); err != nil {
			return err
		}
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			if err := r.checkForm(); err != nil {
				return err
			}
		}
		return handler(r)
	}
}

func (r *Request) checkForm() error {
	if err := r.ParseForm(); err != nil {
		return Invalid("The form is unreadable, or is over 64 KB.")
	}
	if !r.Viewer.Sent(r.PostFormValue("token")) {
		return &Problem{http.StatusForbidden, "This form has expired", "It did not come from a page of this session. Go back, reload and try again."}
	}
	return nil
}

// A Link is an entry of the navigation.
type Link struct {
	Label, URL string
	Current    bool
}

// Navigation lists the pages that the viewer may open.
func (r *Request) Navigation() []Link {
	var links []Link
	for _, e := range r.console.navigation {
		if r.Tenant != "" && (e.level == Members || r.Admin) {
			links = append(links, Link{e.label, r.Path(e.folder), strings.HasPrefix(r.URL.Path, "/"+e.folder+"/")})
		}
	}
	return links
}
