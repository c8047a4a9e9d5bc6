package command_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/cli"
	"github.com/plumbgate/plumbgate/app/replay/replaytest"
	"github.com/plumbgate/plumbgate/app/server/command"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/pgtest"
	"github.com/plumbgate/plumbgate/ledger/store"
)

// An operator runs commands against a ledger whose event 2, of acme, is a refusal.
type operator struct {
	*testing.T
	dir    string
	ledger *store.Ledger
	exec   func(sql string)
}

func newOperator(t *testing.T) *operator {
	o := &operator{T: t, dir: t.TempDir()}
	address := pgtest.URL(t)
	t.Chdir(o.dir)
	t.Setenv("DATABASE_URL", address)
	t.Setenv("PLUMBGATE_DATA_DIR", o.dir)
	t.Setenv("PLUMBGATE_SIGNING_KEY_FILE", "")
	signer, err := chain.EnsureSigner("signing-key.pem")
	o.must(err)
	pool := pgtest.Connect(t, address)
	o.ledger = store.New(pool, store.Options{Signer: signer})
	o.exec = func(sql string) { _, err := pool.Exec(t.Context(), sql); o.must(err) }
	o.record(replaytest.Refusal())
	return o
}

func (o *operator) must(err error) {
	o.Helper()
	if err != nil {
		o.Fatal(err)
	}
}

func (o *operator) record(verdict chain.Verdict) {
	_, err := o.ledger.Append(o.Context(), chain.Draft{Tenant: "acme", Subject: chain.Subject{Commit: "c0ffee"}, Body: verdict})
	o.must(err)
}

// run runs a command line of either program, and returns its standard output.
func (o *operator) run(line string, code int, says string) string {
	o.Helper()
	var out, errOut strings.Builder
	var got int
	if args := strings.Fields(line); args[0] == "plumbgate" {
		got = cli.Main(&cli.Session{Context: o.Context(), Out: &out, Err: &errOut, Dir: o.dir}, args[1:])
	} else {
		got = command.Main(&command.Session{Context: o.Context(), Out: &out, Err: &errOut}, args[1:])
	}
	if got != code || !strings.Contains(out.String()+errOut.String(), says) {
		o.Errorf("%s: exit %d, want %d and %q:\n%s%s", line, got, code, says, &out, &errOut)
	}
	return out.String()
}

func (o *operator) save(name, text string) { o.must(os.WriteFile(name, []byte(text), 0o600)) }

func TestAnAuditorVerifiesAnExportOffline(t *testing.T) {
	o := newOperator(t)
	o.save("ledger.pub", o.run("plumbgate-server ledger key", 0, "ed25519:"))
	o.save("kept.txt", o.run("plumbgate-server ledger checkpoint --tenant acme", 0, "plumbgate/acme"))
	o.run("plumbgate-server ledger export --tenant acme -o acme.jsonl", 0, "")
	o.run("plumbgate verify acme.jsonl --key ledger.pub --checkpoint kept.txt", 0, "1 replayed: 1 identical")
	o.run("plumbgate verify acme.jsonl", 2, "give the ledger's public key with --key")
	o.run("plumbgate verify acme.jsonl --key ledger.pub --any-key", 2, "can't be used together")
	o.run("plumbgate verify acme.jsonl --any-key", 0, "1 replayed: 1 identical")
	o.run("plumbgate verify acme.jsonl --any-key", 0, "signer NOT CHECKED, the bundle names [ed25519:")
	o.run("plumbgate verify acme.jsonl --key "+chain.NewSigner().Public().String(), 1, "trusted key")
	o.run("plumbgate verify kept.txt --key ledger.pub", 2, "not a bundle")

	all := o.run("plumbgate-server ledger export", 0, `"chains":["_platform","acme"]`)
	o.save("all.jsonl", all)
	o.run("plumbgate verify all.jsonl --key ledger.pub", 0, "acme: verified to seq 4")
	o.save("edited.jsonl", strings.Replace(all, `"decision":"refused"`, `"decision":"allowed"`, 1))
	o.run("plumbgate verify edited.jsonl --key ledger.pub", 1, "acme: BROKEN at seq 2")
	o.run("plumbgate verify edited.jsonl --any-key", 1, "acme: BROKEN at seq 2")
	o.save("later.txt", o.run("plumbgate-server ledger checkpoint --tenant acme", 0, ""))
	o.run("plumbgate verify acme.jsonl --key ledger.pub --checkpoint later.txt", 1, "cut off")

	o.run("plumbgate-server ledger export --tenant acme --seq 1 -o acme.jsonl", 2, `not "verdict"`)
	o.run("plumbgate verify acme.jsonl --key ledger.pub", 0, "identical")
}

func TestAnAuditorVerifiesAStatementOffline(t *testing.T) {
	o := newOperator(t)
	o.save("ledger.pub", o.run("plumbgate-server ledger key", 0, ""))
	o.save("kept.txt", o.run("plumbgate-server ledger checkpoint --tenant acme", 0, ""))
	statement := o.run("plumbgate-server ledger export --tenant acme --seq 2", 0, `"payloadType":"application/vnd.in-toto+json"`)
	o.save("later.txt", o.run("plumbgate-server ledger checkpoint --tenant acme", 0, ""))
	var indented bytes.Buffer
	o.must(json.Indent(&indented, []byte(statement), "", "    "))

	for _, saved := range []string{statement, "\ufeff" + strings.ReplaceAll(indented.String(), "\n", "\r\n")} {
		o.save("2.json", saved)
		o.run("plumbgate verify 2.json --key ledger.pub --checkpoint kept.txt", 0, `acme: verified verdict 2, "refused"`)
	}
	o.run("plumbgate verify 2.json --any-key", 0, "signer NOT CHECKED")
	o.run("plumbgate verify 2.json --key ledger.pub --checkpoint later.txt", 2, "no checkpoint given is for seq 2")
	o.run("plumbgate verify 2.json --key "+chain.NewSigner().Public().String(), 1, "not a trusted key")
	o.save("rebuilt.txt", chain.NewSigner().Checkpoint("acme", 2, chain.Sum(nil)))
	o.run("plumbgate verify 2.json --key ledger.pub --checkpoint rebuilt.txt", 1, "the chain was rebuilt")
	o.save("edited.json", strings.Replace(statement, `"payload":"e`, `"payload":"f`, 1))
	o.run("plumbgate verify edited.json --any-key", 1, "BROKEN: the signature is not valid")
}

func TestVerifyAndReplayExitCodes(t *testing.T) {
	o := newOperator(t)
	o.run("plumbgate-server ledger verify", 0, "acme: verified to seq 2")
	o.run("plumbgate-server ledger replay", 0, "acme: 1 replayed: 1 identical")
	o.run("plumbgate-server ledger replay --tenant acme --seq 2", 0, "seq 2 is identical")
	o.run("plumbgate-server ledger replay --tenant acme --seq 1", 2, "no snapshot")
	o.run("plumbgate-server ledger verify --tenant globex", 2, "no chain")
	if events, err := o.ledger.List(t.Context(), store.Query{Tenant: "acme", Kind: chain.KindAccess}); len(events) != 2 {
		t.Errorf("%d replays were recorded: %v", len(events), err)
	}

	// DATABASE_URL alone is enough.
	t.Setenv("PLUMBGATE_DATA_DIR", filepath.Join(o.dir, "none"))
	o.run("plumbgate-server ledger verify", 0, "rebuilt whole would pass")
	o.run("plumbgate-server ledger replay", 0, "unrecorded")
	o.run("plumbgate-server ledger export", 2, "this command signs")

	doctored := replaytest.Refusal()
	doctored.Verdict.Decision = fact.Allowed
	o.record(doctored)
	o.run("plumbgate-server ledger replay", 1, `verdict.decision: recorded "allowed", replayed "refused"`)

	o.exec("ALTER TABLE evidence DISABLE TRIGGER USER; UPDATE evidence SET kind = 'access' WHERE tenant = 'acme' AND seq = 2")
	o.run("plumbgate-server ledger verify", 1, "acme: BROKEN at seq 2: the kind was edited")
	o.run("plumbgate-server ledger replay", 1, "BROKEN at seq 2")

	t.Setenv("DATABASE_URL", pgtest.Empty(t))
	o.run("plumbgate-server ledger verify", 2, "reading the ledger")
	t.Setenv("DATABASE_URL", "")
	o.run("plumbgate-server ledger verify", 2, "there is no ledger")
}

func TestEraseRotateAndRebuild(t *testing.T) {
	o := newOperator(t)
	var shown struct{ Excerpts map[string]string }
	o.must(json.Unmarshal([]byte(o.run("plumbgate-server ledger show --tenant acme --seq 2", 0, replaytest.Excerpt)), &shown))
	for digest := range shown.Excerpts {
		o.run("plumbgate-server ledger erase --tenant acme --seq 2 --reason leaked --excerpt "+digest, 0, "recorded as seq")
		o.run("plumbgate-server ledger erase --tenant acme --seq 2 --reason leaked --excerpt "+digest, 2, "erased already")
	}
	o.run("plumbgate-server ledger show --tenant acme --seq 2", 0, "[erased excerpt ")

	old := o.run("plumbgate-server ledger key", 0, "")
	o.run("plumbgate-server ledger add-key next.pem", 0, "may now sign")
	t.Setenv("PLUMBGATE_SIGNING_KEY_FILE", "next.pem")
	o.run("plumbgate-server ledger retire-key "+old, 0, "is retired")
	o.run("plumbgate-server ledger rebuild", 0, "acme: rebuilt")
	o.run("plumbgate-server ledger verify --key "+old, 0, "excerpts erased on record: 1")
	o.run("plumbgate-server ledger replay", 0, "1 identical")
}
