package forge_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

func TestParseAcceptance(t *testing.T) {
	for comment, want := range map[string]string{
		"plumbgate accept: agreed with the owners":   "accept agreed with the owners",
		"\r\n Plumbgate Accept : two\r\nlines\r\n":   "accept two\r\nlines",
		"plumbgate accept:":                          "accept ",
		"plumbgate accept claims: I read it myself":  "claims I read it myself",
		"Should I write plumbgate accept: fine now?": "",
		"> plumbgate accept: quoted in a reply":      "",
		"`plumbgate accept: REASON` is the command":  "",
		"plumbgate accepted: no":                     "",
	} {
		got := ""
		if asked := forge.ParseAcceptance(1, time.Now(), comment); asked != nil {
			got = asked.Button + " " + asked.Reason
		}
		if got != want {
			t.Errorf("%q gave %q, want %q", comment, got, want)
		}
	}
}

func TestRefusalsMatchByStatus(t *testing.T) {
	type matches struct{ unavailable, notFound, unauthorized bool }
	for status, want := range map[int]matches{
		401: {unauthorized: true}, 403: {unavailable: true}, 404: {unavailable: true, notFound: true},
		408: {}, 422: {unavailable: true}, 429: {}, 500: {}, 501: {unavailable: true},
	} {
		err := fmt.Errorf("read: %w", &forge.Refusal{Status: status, Err: errors.New("no")})
		got := matches{errors.Is(err, forge.ErrUnavailable), errors.Is(err, forge.ErrNotFound), errors.Is(err, forge.ErrUnauthorized)}
		if got != want {
			t.Errorf("%d matches %+v, want %+v", status, got, want)
		}
	}
}

func TestAddressesKeepNamesAsText(t *testing.T) {
	site := forge.Site{URL: "https://git.example", FilePath: "-/blob"}
	got := site.FileURL("acme/team/shop", "abc", "a b/c#d?.py")
	if want := "https://git.example/acme/team/shop/-/blob/abc/a%20b/c%23d%3F.py"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestADigestIgnoresWhichKeySignedTheCheckpoint(t *testing.T) {
	digest := func(checkpoint string) string {
		return forge.Check{Summary: "Refused.\n" + checkpoint, Checkpoint: checkpoint}.Digest()
	}
	first := digest("plumbgate/acme\n7\nab\n\n— plumbgate AAAA\n")
	if first != digest("plumbgate/acme\n7\nab\n\n— plumbgate BBBB\n") || first == digest("plumbgate/acme\n8\nab\n\n— plumbgate AAAA\n") {
		t.Error("a check must be posted again for another event, and not for another signature")
	}
}
