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
	"github.com/plumbgate/plumbgate/engine/tree"
)

// A noting parser remembers which files it was given.
type noting struct{ paths sync.Map }

func (n *noting) Summarize(ctx context.Context, path string, src []byte) (*summary.File, error) {
	n.paths.Store(path, true)
	return lang.InProcess{}.Summarize(ctx, path, src)
}

func TestWithAWarmIndexOnlyTheEditedFileIsParsed(t *testing.T) {
	t.Parallel()
	const edited, client = "services/rooms/edited.py", "services/rooms/client.py"
	base := gittest.Read(t, judgetest.Root(t)+"/testdata/cases/policy")
	base[client] = "import requests\nfrom edited import PEER_URL\n\nrequests.get(PEER_URL)\n"
	base[edited] = "import requests\n\nPEER_URL = 'http://rooms'\n"
	for i := range 20 {
		base[fmt.Sprintf("services/rooms/plain%d.py", i)] = "# See https://example.org\ndef a(m):\n    return m.get(1)\n\ndef b(url):\n    return len(url)\n"
	}
	parser := &noting{}
	j := judge.New(parser)
	if _, err := j.Judge(t.Context(), judge.Case{Landing: &tree.Landing{Base: tree.Empty, Head: tree.Of(base)}, Scope: observe.Calls}); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		added    string
		decision fact.Decision
	}{
		{"def double(n):\n    return 2 * n\n", fact.Allowed},
		{"# requests.get('http://invoices')\n", fact.Allowed},
		{"def pay():\n    requests.get('http://invoices')\n", fact.Refused},
		{"PEER_URL = 'http://invoices'\n", fact.Refused},
	} {
		parser.paths.Clear()
		change := judgetest.Case{Base: base, Change: gittest.Files{edited: base[edited] + "\n" + c.added}}
		verdict := verdictOf(t, j, change.Landing(t))
		var parsed []string
		for path := range parser.paths.Range {
			parsed = append(parsed, path.(string))
		}
		slices.Sort(parsed)
		if diff := cmp.Diff([]string{edited}, parsed); diff != "" || verdict.Decision != c.decision {
			t.Errorf("adding %q is %s, and parses (-want +got):\n%s", c.added, verdict.Decision, diff)
		}
	}
}
