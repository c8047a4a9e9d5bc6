package judge

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/plumbgate/plumbgate/app/git"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// standbyTime bounds what a git process caches, and how long it holds packs open.
const standbyTime = 30 * time.Second

// A Standby opens one folder's checkout again and again. Calls that come close
// together share a git process, and still see the refs and files as they are now.
type Standby struct {
	// Dir is any folder of the repository.
	Dir string

	mu      sync.Mutex
	current *lease
}

type lease struct {
	repo  *git.Repo
	root  os.FileInfo
	users sync.WaitGroup
}

// Use shows the checkout to a function.
func (s *Standby) Use(ctx context.Context, use func(*Checkout) error) error {
	held, err := s.take(ctx)
	if err != nil {
		return err
	}
	defer held.users.Done()
	checkout, err := checkoutOf(held.repo, fact.Commits{})
	if err == nil {
		defer checkout.closeAccount()
		err = use(checkout)
	}
	if err != nil {
		s.end(held) // git may be the cause
	}
	return err
}

func (s *Standby) take(ctx context.Context) (*lease, error) {
	dir, err := git.Root(s.Dir)
	if err != nil {
		return nil, err
	}
	root, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// A folder that has been cloned anew is not the one that git stands in.
	if s.current == nil || !os.SameFile(s.current.root, root) {
		repo, err := git.Open(context.WithoutCancel(ctx), dir)
		if err != nil {
			return nil, err
		}
		held := &lease{repo: repo, root: root}
		s.current = held
		time.AfterFunc(standbyTime, func() {
			s.end(held)
			held.users.Wait()
			repo.Close()
		})
	}
	s.current.users.Add(1)
	return s.current, nil
}

// end gives a lease no more users.
func (s *Standby) end(held *lease) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == held {
		s.current = nil
	}
}
