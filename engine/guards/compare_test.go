package guards_test

import (
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/judge/judgetest"
	"github.com/plumbgate/plumbgate/engine/decide"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/guards"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/link/linktest"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/tree"
)

func policyOf(t *testing.T, files map[string]string) *fact.Policy {
	t.Helper()
	p, err := policy.Load(policy.Source{
		Walk: func() ([]string, error) { return slices.Sorted(maps.Keys(files)), nil },
		Read: func(name string) ([]byte, error) {
			if text, ok := files[name]; ok {
				return []byte(text), nil
			}
			return nil, fs.ErrNotExist
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func next(t *testing.T, base *index.View, files tree.Tree) *index.View {
	t.Helper()
	head, err := base.Next(files)
	if err != nil {
		t.Fatal(err)
	}
	return head
}

func verdictOn(p *fact.Policy, before, after []fact.Handler) fact.Verdict {
	return decide.Decide(&fact.Snapshot{Base: fact.Side{Policy: p, Handlers: before}, Head: fact.Side{Handlers: after}})
}

func TestCompareGivesTheVerdictOfAllHandlers(t *testing.T) {
	for _, c := range judgetest.Own(t) {
		if !strings.HasPrefix(c.Name, "guards/") {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			p, changed := policyOf(t, c.Base), slices.Sorted(maps.Keys(c.Change))
			finder := guards.New(linktest.Program(p))
			base := linktest.Files(c.Base).Open(t, finder.Program, finder.Queries()...)
			head := next(t, base, c.Landing(t).Head)
			paths := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(changed), maps.Keys(c.Base)))))
			want := verdictOn(p, finder.All(base, paths), finder.All(head, paths))
			before, after := finder.Compare(base, head, changed)
			if got := verdictOn(p, before, after); !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v\nwant %+v", got.Findings, want.Findings)
			}
		})
	}
}

func TestAnEditThatTouchesNoGuardComparesNothing(t *testing.T) {
	const view = "@app.route('/rooms')\n@login_required\ndef rooms():\n    return all_rooms()\n"
	files := linktest.Files{"rooms/views.py": view}
	finder := guards.New(linktest.Program(files.Policy()))
	base := files.Open(t, finder.Program, finder.Queries()...)
	edited := "def by_floor(room):\n    return room.floor\n\n" + strings.Replace(view, "all_rooms()", "sorted(all_rooms(), key=by_floor)", 1)
	head := next(t, base, tree.Of(map[string]string{"rooms/views.py": edited}))
	if before, after := finder.Compare(base, head, files.Paths()); before != nil || after != nil {
		t.Errorf("got %+v and %+v", before, after)
	}
}
