package console

import (
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestADownloadThatFailsLateIsNoWholeFile(t *testing.T) {
	c := &console{Services: Services{Log: slog.New(slog.DiscardHandler)}, mux: http.NewServeMux()}
	c.route("/", func(r *request) error {
		return r.download("report.csv", "text/csv", func(w io.Writer) error {
			_, err := io.WriteString(w, strings.Repeat("long ", 100_000))
			return errors.Join(err, errors.New("the database went away"))
		})
	})
	server := httptest.NewServer(c.mux)
	defer server.Close()
	reply, err := server.Client().Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if _, err := io.ReadAll(reply.Body); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("reading it ended with %v", err)
	}
}
