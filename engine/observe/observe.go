package observe

import (
	"cmp"
	"context"
	"errors"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// An Observer takes snapshots. It is safe for concurrent use.
type Observer struct {
	parser lang.Parser
	store  *index.Store
}

// New returns an observer that reads source with a parser, and keeps its index
// in a folder. With "" it keeps it only in memory.
func New(parser lang.Parser, indexDir string) *Observer {
	return &Observer{parser: parser, store: index.NewStore(indexDir)}
}

// A Request says what to observe.
type Request struct {
	*tree.Landing
	Scope Scope
	// AllData asks for every data access, where the policy has no asset to judge it by.
	AllData bool
	// Policy, if set, holds the policy for both sides, in place of their own.
	Policy tree.Tree
	// Repo is the repository's name in its account, where it is known.
	Repo string
	// Account keeps the answers of one account apart from those of all others.
	Account string
	// Elsewhere opens the account's other repositories. It may be nil.
	Elsewhere Opener
	Commits   fact.Commits
	// Date is the UTC day, as 2006-01-02.
	Date string
	// Progress, if set, is told how many files have been read. It may be called from any goroutine.
	Progress func(done, total int)

	// onlyDeployments spares the analysis of code.
	onlyDeployments bool
}

// An Opener returns the default branch of another repository, and its commit.
// The error is fs.ErrNotExist when there is no such repository.
type Opener func(repo string) (files tree.Tree, commit string, err error)

// A Scope says what a snapshot is of.
type Scope uint8

const (
	// Change compares Head with Base.
	Change Scope = iota
	// Standing takes Head alone, under its own policy, as if all of it were new.
	Standing
	// Calls is Standing, with only the facts that join nodes: endpoints and imports.
	Calls
)

// An observation is one snapshot in the making.
type observation struct {
	Request
	*Observer
	ctx      context.Context
	snapshot *fact.Snapshot
	outside  *outside

	// policy is the base's. It alone says what is read: a change cannot authorise itself.
	policy *fact.Policy
	index  *policy.Index
	// isPolicy reports whether either side's policy is read from a path.
	isPolicy func(path string) bool

	// analysis is nil where there is no policy.
	*analysis
	base, head *side
	// changes are the files to judge, in the order of their paths.
	changes []change
	failure error
}

// Observe takes the snapshot of a change. A file that cannot be read is a fact
// in the snapshot; an error means that the trees themselves failed.
func (o *Observer) Observe(ctx context.Context, request Request) (*fact.Snapshot, error) {
	return observing(ctx, o, request, func(run *observation) *fact.Snapshot {
		run.selectChanges()
		if run.head.view != nil {
			run.observeFacts()
		}
		run.record()
		run.quotePolicies()
		return run.snapshot
	})
}

// Warm indexes a request's head, so that changes to it are judged quickly.
func (o *Observer) Warm(ctx context.Context, request Request) error {
	request.Scope = Calls
	_, err := observing(ctx, o, request, func(*observation) any { return nil })
	return err
}

// observing opens both sides for some work. If the index turns out to be damaged,
// it starts again without it.
func observing[Result any](ctx context.Context, o *Observer, request Request, work func(*observation) Result) (result Result, err error) {
	for range 2 {
		run := o.newObservation(ctx, request)
		if err = run.open(); err == nil {
			result = work(run)
			err = cmp.Or(run.failure, run.base.err(), run.head.err(), ctx.Err())
		}
		if !errors.Is(err, index.ErrDamaged) {
			break
		}
		o.store.Discard()
	}
	if err != nil {
		var none Result
		return none, err
	}
	return result, nil
}

func (o *Observer) newObservation(ctx context.Context, request Request) *observation {
	run := &observation{Request: request, Observer: o, ctx: ctx, outside: newOutside(request.Elsewhere)}
	run.base, run.head = &side{observation: run, tree: request.Base}, &side{observation: run, tree: request.Head}
	run.snapshot = &fact.Snapshot{
		Format: fact.Format, Engine: fact.Engine,
		Date: request.Date, Repo: request.Repo, Commits: request.Commits, Standing: request.Scope != Change,
	}
	return run
}

func (o *observation) fail(err error) { o.failure = cmp.Or(o.failure, err) }
