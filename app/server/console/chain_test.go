package console_test

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/cli"
	"github.com/plumbgate/plumbgate/app/dev/rehearsal"
	"github.com/plumbgate/plumbgate/app/server/servertest"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// verifyFiles saves some files, and runs "plumbgate verify" among them.
func verifyFiles(t *testing.T, files map[string]string, line string) (code int, printed string) {
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	code = cli.Main(&cli.Session{Context: t.Context(), Out: &out, Err: &out, Dir: dir}, strings.Fields(line)[1:])
	return code, out.String()
}

func TestTheChainsPageHasAllThatItsCommandNeeds(t *testing.T) {
	t.Parallel()
	s := &story{Rig: servertest.New(t)}
	_, verdict := propose(s.Rig, s.Shop, rehearsal.LogTaxID)
	dana := s.SignIn(s.Dana)

	confirmation := links(expect(t, ok, "trade.tax_id")(dana.Get(verdict)), `href="([^"]+/erase[^"]+)"`)[0]
	expect(t, ok, "cannot be undone", "even one that holds the same secret", "the commits that hold the text")(dana.Get(confirmation))
	erasure := url.Values{"excerpt": links(confirmation, `excerpt=(\w+)`), "reason": {"Personal data"}}
	expect(t, http.StatusNotFound)(s.SignIn(s.Alice).Post(asEvent(verdict)+"/erase", erasure))
	expect(t, ok, "Personal data")(dana.Post(asEvent(verdict)+"/erase", erasure))
	expect(t, ok, "erased already")(dana.Post(asEvent(verdict)+"/erase", erasure))
	expect(t, ok, "Identical.", "[erased excerpt", "!trade.tax_id}")(dana.Post(verdict+"/replay", nil))

	expect(t, ok)(dana.Post("/chain/acme/verify", url.Values{"replay": {"1"}}))
	s.awaitVerification()
	page := expect(t, ok, ">intact<", " identical", "The evidence is guarded", "None has been raised")(dana.Get("/chain/acme"))
	files := map[string]string{
		"acme.jsonl":     expect(t, ok, "excerpt.erased")(dana.Post("/chain/acme/bundle", nil)),
		"ledger.pub":     expect(t, ok)(dana.Get("/chain/acme/key")),
		"checkpoint.txt": expect(t, ok)(dana.Get("/chain/acme/checkpoint")),
	}
	expect(t, 0, "checkpoints met: 1", "1 identical")(verifyFiles(t, files, links(page, `<pre>(plumbgate verify .*)</pre>`)[0]))
	exports, verifications := servertest.Entries[chain.Export](s.Rig), servertest.Entries[chain.Verification](s.Rig)
	if len(exports) != 1 || exports[0].Subject.Actor != "dana" || len(verifications) != 1 || verifications[0].Subject.Actor != "dana" {
		t.Errorf("the exports are %+v, and the verifications %+v", exports, verifications)
	}
}

func TestABreakShowsOnEveryPageAndInTheReport(t *testing.T) {
	t.Parallel()
	r := servertest.New(t)
	_, edited := propose(r, r.Shop, rehearsal.LogTaxID)
	_, sound := propose(r, r.Shop, rehearsal.ReadPaymentsDB)
	seq := edited[strings.LastIndex(edited, "/")+1:]
	_, err := r.DB.Exec(r.Context(), `ALTER TABLE evidence DISABLE TRIGGER USER; UPDATE evidence SET body = body || ' ' WHERE tenant = 'acme' AND seq = `+seq)
	r.Must(err)

	// Nobody presses Verify: a member's list comes upon it.
	const banner = "The evidence of acme does not verify"
	alice, dana := r.SignIn(r.Alice), r.SignIn(r.Dana)
	expect(t, ok, banner, "Tell an admin", sound, `!href="`+edited+`"`)(alice.Get("/verdicts/acme"))
	for _, folder := range strings.Fields("overview changes findings verdicts estate standing trust attestations keys report controls events chain") {
		expect(t, ok, banner)(dana.Get("/" + folder + "/acme"))
	}
	expect(t, ok, ">broken<", "Event "+seq+": the body does not match", "Chain broken", "!None has been raised")(dana.Get("/chain/acme"))
	expect(t, http.StatusInternalServerError, banner, "Event "+seq)(dana.Get(edited))
	expect(t, http.StatusInternalServerError, "does not verify")(dana.Post("/chain/acme/bundle", nil))

	hasLines(t, exported(t, dana, ""), line{"alarms", "broken", "The chain is broken now"}, line{"alarms", "broken", "Event " + seq + " of acme is left out"})
	// It also casts doubt on a period that ended before it was found.
	hasLines(t, exported(t, dana, "from=2020-01-01&to=2020-12-31"), line{"alarms", "alarm", "At event " + seq})
	if alarms := servertest.Entries[chain.Break](r); len(alarms) != 1 {
		t.Errorf("the alarms are %+v", alarms)
	}
}
