package observe

import (
	"errors"
	"testing"

	"github.com/plumbgate/plumbgate/engine/tree"
)

func TestTheLimitOnTextHoldsWithinOneBatch(t *testing.T) {
	files := tree.Of(map[string]string{"a.txt": "fits", "b.txt": "does not"})
	named := func(name string) *file {
		return &file{path: name, tree: files, entry: tree.Entry{Path: name, Kind: tree.File}}
	}
	o, a, b := &observation{reader: reader{size: MaxText - int64(len("fits"))}}, named("a.txt"), named("b.txt")
	o.load(a, b)
	if string(a.text) != "fits" || a.fault != nil {
		t.Errorf("the file up to the limit has the text %q and the fault %v", a.text, a.fault)
	}
	if len(b.text) > 0 || !errors.Is(b.fault, errTooMuch) {
		t.Errorf("the file past the limit has the text %q and the fault %v", b.text, b.fault)
	}
}
