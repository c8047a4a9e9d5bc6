package history

import (
	"context"
	"flag"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/dev/anyforge"
	"github.com/plumbgate/plumbgate/app/dev/githost"
	"github.com/plumbgate/plumbgate/engine/lang"
)

var forges = flag.String("forges", "github", "the forges to play the history on, comma-separated")

func TestMain(m *testing.M) {
	lang.ServeIfChild()
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTheOwnerReadsTheHistoryInTheReport(t *testing.T) {
	for name := range strings.SplitSeq(*forges, ",") {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			forge := must(anyforge.Start(name, filepath.Join(dir, name), "acme"))
			defer forge.Close()
			o := Options{
				Forge: forge, Env: append(must(forge.Settings(dir)), "PLUMBGATE_DATA_DIR="+filepath.Join(dir, "data")),
				Account: "acme", Owner: "architect", Shop: must(githost.ReadFiles("../../../../testdata/shop")), Routine: 4, Log: t.Output(),
			}
			if err := Play(t.Context(), o); err != nil {
				t.Fatal(err)
			}
			today := &pastServer{forge: forge}
			if err := today.serve(t.Context(), o.Env, io.Discard, func(context.Context) error { return readReport(t, today) }); err != nil {
				t.Fatal(err)
			}
		})
	}
}

func readReport(t *testing.T, today *pastServer) error {
	browser := &http.Client{Jar: must(cookiejar.New(nil))}
	today.forge.SignIn(browser.Jar, "architect")
	get := func(path string) string {
		reply, err := browser.Get(today.url + path)
		if err != nil {
			t.Fatal(err)
		}
		defer reply.Body.Close()
		return string(must(io.ReadAll(reply.Body)))
	}
	get("/auth/login")
	page := get("/report/acme")
	for _, want := range []string{">fixed<", ">accepted<", ">bypassed<", ">waived<", ">observe mode<", ">warning only<", "pci-dss", "Until payments has an API for it"} {
		if !strings.Contains(page, want) {
			t.Errorf("the report lacks %q", want)
		}
	}
	return nil
}
