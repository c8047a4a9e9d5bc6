package guards

import (
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
)

// All returns every handler of some files, which is what Compare must stand for.
func (f *Finder) All(view *index.View, paths []string) []fact.Handler {
	return f.newSide(view).handlers(f.judged(paths))
}
