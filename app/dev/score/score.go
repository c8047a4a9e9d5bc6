// Package score measures the graph of a system against labels of who calls whom.
package score

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/engine/adopt"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/observe"
)

// A System is a repository at a commit, with its nodes and true edges.
type System struct {
	Repo   string       `json:"repo"`
	Commit string       `json:"commit"`
	Nodes  []adopt.Node `json:"nodes"`
	Edges  []Label      `json:"edges"`
	// Ignore has globs for the folders that a team would not govern.
	Ignore []string `json:"ignore"`
}

// A Label is one true edge. An optional one counts neither way.
type Label struct {
	From      string `json:"from"`
	To        string `json:"to"`
	Mechanism string `json:"mechanism"`
	Evidence  string `json:"evidence"`
	Optional  bool   `json:"optional"`
}

// Read reads a file of labels.
func Read(file string) (s System, err error) {
	err = readJSON(file, &s)
	return s, err
}

func readJSON(file string, into any) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, into); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}

func (s System) open(ctx context.Context, clone string) (*judge.Checkout, error) {
	return judge.OpenCheckout(ctx, clone, fact.Commits{Base: s.Commit, Head: s.Commit})
}

// Clone finds the system's clone in a folder, by its repository's name in any case.
func (s System) Clone(clones string) (string, error) {
	entries, err := os.ReadDir(clones)
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), path.Base(s.Repo)) {
			return filepath.Join(clones, entry.Name()), nil
		}
	}
	if err == nil {
		err = fmt.Errorf("%s has no clone of %s", clones, s.Repo)
	}
	return "", err
}

// Declared is the policy that declares every labelled edge.
func (s System) Declared() *adopt.Draft {
	draft := &adopt.Draft{Nodes: s.Nodes, Ignored: s.Ignore}
	for _, label := range s.Edges {
		draft.Edges = append(draft.Edges, adopt.Edge{From: label.From, To: label.To})
	}
	return draft
}

// A Result is how a graph compares with the labels.
type Result struct {
	Found      int
	Missed     []Label
	Extra      []adopt.Edge
	Unknown    []adopt.Unknown
	Unresolved []adopt.Unresolved
}

// Measure finds the graph of a clone, given the nodes and none of the edges.
func (s System) Measure(ctx context.Context, j *judge.Judge, clone string) (Result, error) {
	checkout, err := s.open(ctx, clone)
	if err != nil {
		return Result{}, err
	}
	defer checkout.Close()
	whole := checkout.Whole(observe.Calls)
	whole.Policy = (&adopt.Draft{Nodes: s.Nodes, Ignored: s.Ignore}).Tree()
	snapshot, err := j.Observe(ctx, whole)
	if err != nil {
		return Result{}, err
	}
	return s.compare(adopt.GraphOf(snapshot)), nil
}

func (s System) compare(g *adopt.Graph) Result {
	r := Result{Unknown: g.Unknown, Unresolved: g.Unresolved}
	for _, label := range s.Edges {
		switch {
		case label.Optional:
		case slices.ContainsFunc(g.Edges, label.is):
			r.Found++
		default:
			r.Missed = append(r.Missed, label)
		}
	}
	for _, edge := range g.Edges {
		if !slices.ContainsFunc(s.Edges, func(label Label) bool { return label.is(edge) }) {
			r.Extra = append(r.Extra, edge)
		}
	}
	return r
}

func (l Label) is(edge adopt.Edge) bool { return l.From == edge.From && l.To == edge.To }

// Add pools another system's result with this one.
func (r *Result) Add(other Result) {
	r.Found += other.Found
	r.Missed, r.Extra = append(r.Missed, other.Missed...), append(r.Extra, other.Extra...)
	r.Unknown, r.Unresolved = append(r.Unknown, other.Unknown...), append(r.Unresolved, other.Unresolved...)
}

// Precision is the share of the edges found that are true.
func (r Result) Precision() float64 { return share(r.Found, len(r.Extra)) }

// Recall is the share of the true edges that were found.
func (r Result) Recall() float64 { return share(r.Found, len(r.Missed)) }

func share(right, wrong int) float64 {
	if wrong == 0 {
		return 1
	}
	return float64(right) / float64(right+wrong)
}

// String gives the figures on one line.
func (r Result) String() string {
	return fmt.Sprintf("precision %.3f, recall %.3f (%d found, %d missed, %d extra; %d unknown hosts, %d unresolved calls)",
		r.Precision(), r.Recall(), r.Found, len(r.Missed), len(r.Extra), len(r.Unknown), len(r.Unresolved))
}

// Details lists each disagreement.
func (r Result) Details(out io.Writer) {
	for _, label := range r.Missed {
		fmt.Fprintf(out, "  missed      %s -> %s  %s (%s)\n", label.From, label.To, label.Evidence, label.Mechanism)
	}
	for _, edge := range r.Extra {
		fmt.Fprintf(out, "  extra       %s -> %s  %s:%d\n", edge.From, edge.To, edge.Path, edge.Line)
	}
	for _, call := range r.Unknown {
		fmt.Fprintf(out, "  unknown     %s -> %s  %s:%d\n", call.From, call.Host, call.Path, call.Line)
	}
	for _, call := range r.Unresolved {
		fmt.Fprintf(out, "  unresolved  %s  %s:%d\n", call.From, call.Path, call.Line)
	}
}
