// Package observe reads a change and writes down all that a decision on it
// depends on. It reads only what the change engages, and the same region on
// both sides, so that what was already there subtracts.
package observe

import (
	"context"
	"sync"

	"github.com/plumbgate/plumbgate/engine/catalog"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// An Observer takes snapshots, and remembers what it learns of blobs from one to the next.
// It is safe for concurrent use.
type Observer struct {
	parser lang.Parser
	memory memory
}

// New returns an observer that reads source with a parser.
func New(parser lang.Parser) *Observer {
	return &Observer{parser: parser, memory: memory{young: map[studyKey]*study{}}}
}

// A Request says what to observe.
type Request struct {
	*tree.Landing
	Scope Scope
	// Policy, if set, holds the policy for both sides, in place of their own.
	Policy tree.Tree
	// Repo is the repository's name in its account, where it is known.
	Repo string
	// Elsewhere opens the account's other repositories. It may be nil.
	Elsewhere Opener
	Commits   fact.Commits
	// Date is the UTC day, as 2006-01-02.
	Date string
}

// An Opener returns the default branch of another repository, and its commit.
// The error is fs.ErrNotExist when there is no such repository.
type Opener func(repo string) (files tree.Tree, commit string, err error)

// A Scope is how much of the trees is read.
type Scope uint8

const (
	// Engaged reads what the change can affect.
	Engaged Scope = iota
	// Exhaustive takes no shortcut: it parses every changed file and resolves
	// every node on both sides. It must lead to the same verdict as Engaged.
	Exhaustive
	// Standing reads Head alone, under its own policy, as if all of it were new.
	Standing
	// Calls is Standing, with no facts but endpoints.
	Calls
)

// An observation is one snapshot in the making.
type observation struct {
	Request
	*Observer
	ctx context.Context
	reader
	snapshot *fact.Snapshot
	outside  *outside
	// policy is the base's. It alone says what is read: a change cannot authorise itself.
	policy  *fact.Policy
	index   *policy.Index
	catalog *catalog.Catalog
	// isPolicy reports whether either side's policy is read from a path.
	isPolicy   func(path string) bool
	base, head *side
	// changes are the files to judge, in the order of their paths.
	changes []change
	reach   reach
	// unavailable holds, by name, why a repository that was needed could not be opened.
	unavailable sync.Map
	failure     firstError
}

// Observe takes the snapshot of a change. A file that cannot be read is a fact
// in the snapshot; an error means that the trees themselves failed.
func (o *Observer) Observe(ctx context.Context, request Request) (*fact.Snapshot, error) {
	run, err := o.begin(ctx, request)
	if err != nil {
		return nil, err
	}
	run.selectChanges()
	if run.policy != nil {
		run.observeFacts()
	}
	run.record()
	run.quotePolicies()
	run.failure.set(ctx.Err())
	if err := run.failure.get(); err != nil {
		return nil, err
	}
	return run.snapshot, nil
}

// begin loads the policy and opens both sides.
func (o *Observer) begin(ctx context.Context, request Request) (*observation, error) {
	run := &observation{Request: request, Observer: o, ctx: ctx, outside: newOutside(request.Elsewhere)}
	run.blobs = map[string]tree.Blob{}
	run.snapshot = &fact.Snapshot{
		Format: fact.Format, Engine: fact.Engine,
		Date: request.Date, Repo: request.Repo, Commits: request.Commits, Standing: request.Scope >= Standing,
	}
	run.reach.add(request.Scope != Engaged)
	if err := run.loadPolicies(); err != nil {
		return nil, err
	}
	run.base, run.head = newSide(run, request.Base), newSide(run, request.Head)
	return run, nil
}

// observeFacts adds each kind of fact to both sides of the snapshot.
func (o *observation) observeFacts() {
	if o.Scope != Calls {
		o.observeImports() // first, since it may add files to judge
	}
	o.observeEndpoints()
	if o.Scope == Calls {
		return
	}
	o.observeControls()
	o.observeGuards()
}
