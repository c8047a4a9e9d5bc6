// Package web has what all of the server's pages share, those of the console and
// those of set-up: the stylesheet, the headers and the page for a problem.
package web

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"sync"
)

//go:embed static page.html
var files embed.FS

// CSS is the stylesheet, for a file that must stand alone.
func CSS() template.CSS {
	css, _ := files.ReadFile("static/console.css") // it is embedded
	return template.CSS(css)
}

// stylesheet is an address that changes with the content, so browsers may keep it.
var stylesheet = sync.OnceValue(func() string { return fmt.Sprintf("/static/console.css?%.6x", sha256.Sum256([]byte(CSS()))) })

// Register adds a route for each static file.
func Register(mux *http.ServeMux) {
	names, _ := fs.Glob(files, "static/*") // the pattern is valid
	for _, name := range names {
		mux.HandleFunc("GET /"+name, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Cache-Control", "max-age=86400")
			http.ServeFileFS(w, r, files, name)
		})
	}
}

// SetHeaders allows a page no script, no frame and nothing from elsewhere. Its
// forms may go to the server itself, and to any further origins.
func SetHeaders(w http.ResponseWriter, formOrigins ...string) {
	policy := "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; frame-ancestors 'none'; form-action 'self'"
	for _, origin := range formOrigins {
		policy += " " + origin
	}
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
}

// Templates returns a new set that has "head", which takes a page's title, and
// "problem", which takes a [Problem].
func Templates() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"stylesheet": stylesheet}).ParseFS(files, "page.html"))
}

// A Problem is an error that is shown to the person as it is.
type Problem struct {
	Status        int
	Title, Detail string
}

func (p *Problem) Error() string { return p.Title + ": " + p.Detail }

var plain = sync.OnceValue(Templates)

// ServeHTTP answers with a page that has only the problem.
func (p *Problem) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	SetHeaders(w)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(p.Status)
	_ = plain().ExecuteTemplate(w, "problem-page", p) // the browser has gone
}
