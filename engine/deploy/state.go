package deploy

import (
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/index"
	"github.com/plumbgate/plumbgate/engine/reach"
	"github.com/plumbgate/plumbgate/engine/summary"
	"github.com/plumbgate/plumbgate/engine/tree"
)

// A state is how one answer or memo sees the tree. It belongs to one goroutine.
type state struct {
	*reach.Graph
	d *Deployment
	r *index.Reader
	// fetched has the memos' results whose reads r has already taken over.
	fetched map[any]any
}

func (d *Deployment) state(r *index.Reader) *state {
	return &state{Graph: d.graph, d: d, r: r, fetched: map[any]any{}}
}

// memos hold what the answers of one view share. Each result is complete when it
// is returned, and is never changed, so no answer depends on the order of questions.
type memos struct {
	files         index.Memo[string, *fileIndex]
	composed      index.Memo[string, *composed]
	composeUnits  index.Memo[string, *composeUnits]
	composeInputs index.Memo[string, map[string][]string]
	listeners     index.Memo[string, *listeners]
	published     index.Memo[string, map[string][]answer]
	appHosts      index.Memo[string, []*unit]
	protos        index.Memo[string, map[string]bool]
	units         index.Memo[string, *unit]
	bundles       index.Memo[string, []bundle]
	programs      index.Memo[string, *program]
	hosts         index.Memo[string, answer]
	examples      index.Memo[string, map[string]string]
}

func (d *Deployment) initMemos() {
	m := &d.memos
	m.files.Compute = computeOnce(d, (*state).indexFiles)
	m.composed.Compute = computeOnce(d, (*state).indexCompose)
	m.composeUnits.Compute = computeOnce(d, (*state).indexComposeUnits)
	m.composeInputs.Compute = computeOnce(d, (*state).indexComposeInputs)
	m.listeners.Compute = computeOnce(d, (*state).indexListeners)
	m.published.Compute = computeOnce(d, (*state).indexPublished)
	m.appHosts.Compute = computeOnce(d, (*state).findAppHosts)
	m.protos.Compute = computeOnce(d, (*state).indexProtos)
	m.units.Compute = compute(d, (*state).readUnit)
	m.bundles.Compute = compute(d, (*state).findBundles)
	m.programs.Compute = compute(d, (*state).readProgram)
	m.hosts.Compute = compute(d, (*state).findHost)
	m.examples.Compute = compute(d, (*state).findExamples)
}

// computeOnce is for a memo or a query whose only key is "".
func computeOnce[T any](d *Deployment, find func(*state) T) func(*index.Reader, string) T {
	return func(r *index.Reader, _ string) T { return find(d.state(r)) }
}

func fetch[T any](s *state, memo *index.Memo[string, T], key string) T {
	id := struct {
		memo *index.Memo[string, T]
		key  string
	}{memo, key}
	known, ok := s.fetched[id]
	if !ok {
		known = memo.Get(s.r, key)
		s.fetched[id] = known
	}
	return known.(T)
}

func (s *state) names() *names                      { return s.d.names() }
func (s *state) files() *fileIndex                  { return fetch(s, &s.d.memos.files, "") }
func (s *state) composed() *composed                { return fetch(s, &s.d.memos.composed, "") }
func (s *state) composeUnits() *composeUnits        { return fetch(s, &s.d.memos.composeUnits, "") }
func (s *state) composeInputs() map[string][]string { return fetch(s, &s.d.memos.composeInputs, "") }
func (s *state) listeners() *listeners              { return fetch(s, &s.d.memos.listeners, "") }
func (s *state) published() map[string][]answer     { return fetch(s, &s.d.memos.published, "") }
func (s *state) appHosts() []*unit                  { return fetch(s, &s.d.memos.appHosts, "") }
func (s *state) protos() map[string]bool            { return fetch(s, &s.d.memos.protos, "") }
func (s *state) unit(key string) *unit              { return fetch(s, &s.d.memos.units, key) }
func (s *state) at(host string) answer              { return fetch(s, &s.d.memos.hosts, host) }

func (s *state) examplesOf(node string) map[string]string { return fetch(s, &s.d.memos.examples, node) }

// program returns a node's, which reads any more through this state.
func (s *state) program(node string) *program {
	p := *fetch(s, &s.d.memos.programs, node)
	p.state = s
	return &p
}

// config is a file's summary, which is empty if it is absent or unreadable.
func (s *state) config(path string) *summary.Config {
	if file := s.r.File(path); file != nil {
		return &file.Config
	}
	return &summary.Config{}
}

func (s *state) exists(path string) bool {
	entry, _ := s.r.Resolve(path)
	return entry.Kind == tree.File
}

func step(path string, span summary.Span, note string) fact.Step {
	return fact.Step{Site: fact.Site{Path: path, Line: span.Line, EndLine: span.EndLine}, Note: note}
}
