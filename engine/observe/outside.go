package observe

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// outside opens each other repository once, so that both sides see the same commit.
type outside struct {
	opener Opener

	mu     sync.Mutex
	opened map[string]opened

	// unavailable has why each repository that was needed could not be opened.
	unavailable map[string]error
}

type opened struct {
	files  tree.Tree
	commit string
	err    error
}

func newOutside(opener Opener) *outside {
	return &outside{opener: opener, opened: map[string]opened{}, unavailable: map[string]error{}}
}

func (o *outside) open(repo string) (tree.Tree, error) {
	if o.opener == nil {
		return nil, errors.New("this repository belongs to no account that is known here")
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	other, known := o.opened[repo]
	if !known {
		other.files, other.commit, other.err = o.opener(repo)
		o.opened[repo] = other
	}
	return other.files, other.err
}

// inputs lists the commits that were read.
func (o *outside) inputs() []fact.Input {
	var inputs []fact.Input
	for _, repo := range slices.Sorted(maps.Keys(o.opened)) {
		if other := o.opened[repo]; other.err == nil {
			inputs = append(inputs, fact.Input{Repo: repo, Commit: other.commit})
		}
	}
	return inputs
}
