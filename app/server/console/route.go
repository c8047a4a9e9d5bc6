package console

import (
	"net/http"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/web"
)

// A level says who may use a route. To anyone else, it does not exist.
type level int

const (
	// admins own the tenant's account.
	admins level = iota
	// members can read some repository of it. The handler must keep to
	// [auth.Grant.Repos] or [auth.Grant.Sees].
	members
)

// A handler answers a request that is known to be allowed.
type handler func(*request) error

// page adds a route to read, whose path has a {tenant}.
func (c *console) page(path string, l level, handle handler) {
	c.route("GET "+path, allowed(l, func(r *request) error {
		if err := r.recallOutcome(); err != nil {
			return err
		}
		return handle(r)
	}))
}

// post adds a route for a form, which must have the fields of the template "token".
// One that changes anything but the record of exports is a [console.action] instead.
func (c *console) post(path string, l level, handle handler) {
	c.route("POST "+path, allowed(l, func(r *request) error {
		if err := r.checkForm(); err != nil {
			return err
		}
		return handle(r)
	}))
}

const maxForm = 64 << 10

func (c *console) route(pattern string, handle handler) {
	c.mux.HandleFunc(pattern, func(w http.ResponseWriter, incoming *http.Request) {
		web.SetHeaders(w)
		incoming.Body = http.MaxBytesReader(w, incoming.Body, maxForm)
		r := &request{Request: incoming, console: c, w: w, status: http.StatusOK}
		if err := handle(r); err != nil {
			r.fail(err)
		}
	})
}

func allowed(l level, handle handler) handler {
	return func(r *request) (err error) {
		if r.Viewer, err = r.console.Sessions.Viewer(r.Request); err != nil {
			return err
		}
		grant, ok := r.Viewer.Grant(r.PathValue("tenant"))
		if !ok || l == admins && !grant.Admin {
			return errNotFound
		}
		r.Grant = grant
		return handle(r)
	}
}

func (r *request) checkForm() error {
	if err := r.ParseForm(); err != nil {
		return invalid("The form is unreadable, or is over 64 KB.")
	}
	if !r.Viewer.Sent(r.PostFormValue("token")) {
		return &web.Problem{Status: http.StatusForbidden, Title: "This form has expired", Detail: "It did not come from a page of this session. Go back, reload and try again."}
	}
	return nil
}

// unrouted answers for an address that no route has, or has only for another method.
func (c *console) unrouted(r *request) error {
	var methods []string
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		other := *r.Request
		other.Method = method
		if _, pattern := c.mux.Handler(&other); pattern != "/" {
			methods = append(methods, method)
		}
	}
	if methods == nil {
		return errNotFound
	}
	r.w.Header().Set("Allow", strings.Join(methods, ", "))
	detail := "This address only takes a form or a delivery, so there is no page to open here. Nothing was done."
	if methods[0] == http.MethodGet {
		detail = "This page cannot be asked for in that way. Nothing was done."
	}
	return &web.Problem{Status: http.StatusMethodNotAllowed, Title: "Nothing to open here", Detail: detail}
}
