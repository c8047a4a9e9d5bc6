package console

import (
	"bytes"
	"embed"
	"html/template"
	"io"
	"sync"

	"github.com/plumbgate/plumbgate/app/server/integrity"
	"github.com/plumbgate/plumbgate/app/server/web"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

//go:embed views
var viewFiles embed.FS

var views = sync.OnceValue(func() *template.Template {
	return template.Must(web.Templates().Funcs(functions()).ParseFS(viewFiles, "views/*.html"))
})

// templateData is what a template is given: $ is the request, and .Data is what its handler made.
type templateData struct {
	*request
	Data any
}

// About lets one template hand another some data along with the request.
func (r *request) About(data any) templateData { return templateData{r, data} }

func (r *request) render(w io.Writer, name string, data any) error {
	return views().ExecuteTemplate(w, name, r.About(data))
}

// A frame is what the layout shows around a page.
type frame struct {
	Title string
	Main  template.HTML
	// Health is that of the tenant's chain, and Platform that of the server's own.
	Health, Platform integrity.Health
}

// show answers with one template inside the layout.
func (r *request) show(name, title string, data any) (err error) {
	var main, whole bytes.Buffer
	if err := r.render(&main, name, data); err != nil {
		return err
	}
	f := frame{Title: title, Main: template.HTML(main.String())}
	if r.Tenant != "" {
		if f.Health, err = r.console.Integrity.Health(r.Context(), r.Tenant); err != nil {
			return err
		}
		if f.Platform, err = r.console.Integrity.Health(r.Context(), chain.Platform); err != nil {
			return err
		}
	}
	if err := r.render(&whole, "layout", f); err != nil {
		return err
	}
	r.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	r.w.WriteHeader(r.status)
	_, _ = whole.WriteTo(r.w) // the browser has gone
	return nil
}
