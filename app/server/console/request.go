package console

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"sync"

	"github.com/plumbgate/plumbgate/app/server/auth"
	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/rollup"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A request is a request, with who sent it and what they may see of its tenant.
// Its exported members are for templates.
type request struct {
	*http.Request
	auth.Grant
	Viewer *auth.Viewer
	Notice *notice
	// Faults are those of the fields that have been read.
	Faults []fault
	// Partial is the page's rollup, if that has yet to reach the end of the chain.
	Partial *rollup.View

	console *console
	w       http.ResponseWriter
	// status is that of the page to come.
	status  int
	alarmed sync.Once
}

// Path is that of a page of the request's tenant: /FOLDER/TENANT/MORE...
func (r *request) Path(folder string, more ...any) string {
	path := "/" + folder + "/" + url.PathEscape(r.Tenant)
	for _, part := range more {
		path += "/" + url.PathEscape(fmt.Sprint(part))
	}
	return path
}

// With is the request's own address with some fields set, given as names and
// values in turn. An empty value removes its field. It starts at the first page.
func (r *request) With(pairs ...string) string {
	fields := r.URL.Query()
	for _, passing := range []string{"done", "page", "before", "after"} {
		fields.Del(passing)
	}
	for i := 0; i+1 < len(pairs); i += 2 {
		fields.Set(pairs[i], pairs[i+1])
	}
	for name := range fields {
		if fields.Get(name) == "" {
			fields.Del(name)
		}
	}
	return (&url.URL{Path: r.URL.Path, RawQuery: fields.Encode()}).String()
}

// Address is the page's path and filters, for a print of it, which has no form to show them.
func (r *request) Address() string {
	return r.With("page", r.Field("page"), "before", r.Field("before"), "after", r.Field("after"))
}

// Once is a value that tells one rendering of a form from every other.
func (*request) Once() string { return rand.Text() }

// Site says where a repository is hosted. A viewer sees only those of the forge that signed them in.
func (r *request) Site() forge.Site { return r.Viewer.Site() }

// PublicURL is the server's.
func (r *request) PublicURL() string { return r.console.PublicURL }

func (r *request) redirect(path string) error {
	r.w.Header().Set("Location", path)
	r.w.WriteHeader(http.StatusSeeOther)
	return nil
}

// refreshSoon has the browser load the page again, for work that is under way.
func (r *request) refreshSoon() {
	if r.Method == http.MethodGet {
		r.w.Header().Set("Refresh", "3")
	}
}

// event reads the one that the path's {seq} names, if the viewer may see it.
func (r *request) event() (*chain.Event, error) {
	seq, err := strconv.ParseInt(r.PathValue("seq"), 10, 64)
	if err != nil {
		return nil, errNotFound
	}
	event, err := r.console.Ledger.Get(r.Context(), r.Tenant, seq)
	if fault := faultIn(err); fault != nil && !r.Admin {
		r.raiseAlarm(fault)
		return nil, errNotFound // there is no telling whose it is
	}
	if err == nil && !r.Sees(event.Subject.RepoID) {
		return nil, errNotFound
	}
	return event, err
}

// query selects the events of some types that the viewer may see. One that does
// not verify is left out, and the page then has the banner of a broken chain.
func (r *request) query(types ...string) store.Query {
	return store.Query{Tenant: r.Tenant, Repos: r.Repos(), Types: types, Damaged: r.raiseAlarm}
}

func (r *request) raiseAlarm(fault *chain.Fault) {
	r.alarmed.Do(func() { r.console.Integrity.Notice(r.Context(), fault) })
}

// rollup is as much of the tenant's as the viewer may see.
func (r *request) rollup() (*rollup.View, error) {
	view, err := r.console.Rollups.View(r.Context(), r.Tenant)
	if err != nil {
		return nil, err
	}
	r.noteRollup(view)
	return view.Restrict(r.Repos()), nil
}

func (r *request) noteRollup(view *rollup.View) {
	if view.Partial {
		r.Partial = view
	}
	if len(view.Damaged) > 0 {
		r.raiseAlarm(view.Damaged[0])
	}
}
