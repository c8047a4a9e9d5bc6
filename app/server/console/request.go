package console

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/auth"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// A Request is a request, with who sent it and what they may see of its tenant.
type Request struct {
	*http.Request
	auth.Grant
	Viewer *auth.Viewer

	console *Console
	w       http.ResponseWriter
	// status is that of the page to come.
	status int
}

// Path is that of a page of the request's tenant: /FOLDER/TENANT/MORE...
func (r *Request) Path(folder string, more ...any) string {
	path := "/" + folder + "/" + url.PathEscape(r.Tenant)
	for _, part := range more {
		path += "/" + url.PathEscape(fmt.Sprint(part))
	}
	return path
}

// Field is a field of the request's form, without the spaces around it.
func (r *Request) Field(name string) string { return strings.TrimSpace(r.FormValue(name)) }

// With is the request's own address with some fields set, given as names and
// values in turn. An empty value removes its field.
func (r *Request) With(pairs ...string) string {
	fields := r.URL.Query()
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

// Redirect sends the browser on, as after a form.
func (r *Request) Redirect(path string) error {
	r.w.Header().Set("Location", path)
	r.w.WriteHeader(http.StatusSeeOther)
	return nil
}

// Event reads the event that the path's {seq} names, if the viewer may see it.
func (r *Request) Event() (*chain.Event, error) {
	seq, err := strconv.ParseInt(r.PathValue("seq"), 10, 64)
	if err != nil {
		return nil, ErrNotFound
	}
	event, err := r.console.Ledger.Get(r.Context(), r.Tenant, seq)
	// There is no telling whose a broken event is.
	if isFault(err) && !r.Admin || err == nil && !r.Sees(event.Subject.RepoID) {
		return nil, ErrNotFound
	}
	return event, err
}

// Query selects the events of some types that the viewer may see.
func (r *Request) Query(types ...string) store.Query {
	return store.Query{Tenant: r.Tenant, Repos: r.Repos(), Types: types}
}

// GitHub is the address of a page on GitHub, such as "acme/shop" "pull" 7.
func (r *Request) GitHub(parts ...any) string {
	address, _ := url.Parse(r.console.Inventory.Forges[0].Site().URL)
	for _, part := range parts {
		address.Path = strings.TrimSuffix(address.Path, "/") + "/" + fmt.Sprint(part)
	}
	return address.String()
}
