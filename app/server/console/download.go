package console

import (
	"bufio"
	"io"
	"mime"
	"net/http"
)

// download answers with a file as write produces it. If write fails once part
// is sent, the connection is cut, so that no short file passes for a whole one.
func (r *request) download(name, mediaType string, write func(io.Writer) error) error {
	file := &attachment{w: r.w, name: name, mediaType: mediaType}
	buffered := bufio.NewWriterSize(file, 64<<10)
	err := write(buffered)
	if err == nil {
		err = buffered.Flush()
	}
	if err != nil && file.begun {
		r.console.Log.Warn("a download was cut short", "route", r.Pattern, "tenant", r.Tenant, "error", err)
		panic(http.ErrAbortHandler)
	}
	return err
}

func (r *request) downloadText(name, text string) error {
	return r.download(name, "text/plain; charset=utf-8", func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// An attachment sets its headers with its first bytes, so an earlier error can still be a page.
type attachment struct {
	w               http.ResponseWriter
	name, mediaType string
	begun           bool
}

func (a *attachment) Write(data []byte) (int, error) {
	if !a.begun {
		a.begun = true
		a.w.Header().Set("Content-Type", a.mediaType)
		a.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": a.name}))
	}
	return a.w.Write(data)
}
