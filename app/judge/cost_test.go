package judge_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/observe"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// A noting parser remembers which files it was given, whole or in part.
type noting struct{ paths sync.Map }

func (n *noting) Summarize(ctx context.Context, path string, src []byte) (*summary.File, error) {
	n.paths.Store(path, true)
	return lang.InProcess{}.Summarize(ctx, path, src)
}

func TestOnlyWhatAnEditEngagesIsParsed(t *testing.T) {
	t.Parallel()
	const edited, client = "services/rooms/edited.py", "services/rooms/client.py"
	base := gittest.Read(t, judgetest.Root(t)+"/testdata/cases/policy")
	base[client] = "import requests\nfrom edited import PEER_URL\n\nrequests.get(PEER_URL)\n"
	base[edited] = "import requests\n\nPEER_URL = 'http://rooms'\n"
	for i := range 20 {
		base[fmt.Sprintf("services/rooms/plain%d.py", i)] = "# See https://example.org\ndef a(m):\n    return m.get(1)\n\ndef b(url):\n    return len(url)\n"
	}
	for _, c := range []struct {
		added    string
		decision fact.Decision
		parsed   []string
	}{
		{"def double(n):\n    return 2 * n\n", fact.Allowed, nil},
		{"# requests.get('http://invoices')\n", fact.Allowed, nil},
		{"def pay():\n    requests.get('http://invoices')\n", fact.Refused, []string{edited}},
		{"PEER_URL = 'http://invoices'\n", fact.Refused, []string{client, edited}},
	} {
		parser := &noting{}
		change := judgetest.Case{Base: base, Change: gittest.Files{edited: base[edited] + "\n" + c.added}}
		verdict := verdictOf(t, judge.New(parser), change.Landing(t), observe.Engaged)
		var parsed []string
		for path := range parser.paths.Range {
			parsed = append(parsed, path.(string))
		}
		slices.Sort(parsed)
		if diff := cmp.Diff(c.parsed, parsed); diff != "" || verdict.Decision != c.decision {
			t.Errorf("adding %q is %s, and parses (-want +got):\n%s", c.added, verdict.Decision, diff)
		}
	}
}
