// Package bench times the client as whole processes, side by side with
// ast-grep, on repositories that it builds from real source.
package bench

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Bench is one run of the benchmarks.
type Bench struct {
	Sources  []string `arg:"" optional:"" help:"Folders of real Go, Python, JavaScript or Java source."`
	Client   string   `required:"" type:"existingfile" help:"The plumbgate binary."`
	Peer     string   `type:"path" help:"The ast-grep binary."`
	Rules    []string `type:"path" help:"The peer's rules. Without the files, the peer is not run."`
	Clones   string   `type:"existingdir" help:"A folder of real repositories."`
	Policies string   `type:"path" help:"A folder with a policy for each of those to time."`
	Copied   string   `default:"harbor" help:"The real repository that is also timed as ten copies of itself."`
	Dir      string   `required:"" type:"path" help:"A folder for the repositories, which is emptied."`
	Seed     uint64   `default:"1" help:"Chooses the files."`
	Commits  int      `default:"100" help:"How many of each real repository's last commits are timed."`
	Rounds   int      `default:"5" help:"How often each command runs."`

	out    io.Writer
	corpus []source
	rules  string
	forget func() error
}

// The sizes of the work.
const (
	repositoryFiles = 5000
	changedFiles    = 20
	newFiles        = 2000
	// samples is how many different changes of each kind of edit are timed.
	samples = 10
	// filesPerAgent is how many files of each are timed alone.
	filesPerAgent = 5
)

// Run prints a Markdown table of the results.
func (b *Bench) Run(ctx context.Context, out io.Writer) (err error) {
	b.out = out
	for _, file := range b.Rules {
		if rules, err := os.ReadFile(file); err == nil {
			b.rules = strings.TrimPrefix(b.rules+"\n---\n"+string(rules), "\n---\n")
		} else {
			fmt.Fprintf(out, "The peer lacks some rules: %v\n\n", err)
		}
	}
	if err := cmp.Or(os.RemoveAll(b.Dir), os.Setenv("XDG_CACHE_HOME", b.cache())); err != nil {
		return err
	}
	fmt.Fprint(out, "| Work | plumbgate | Compared with | Ratio |\n|---|---|---|---|\n")
	if err := b.products(ctx); err != nil || len(b.Sources) == 0 {
		return err
	}
	if b.corpus, err = readCorpus(b.Sources, repositoryFiles+newFiles, b.Seed); err != nil {
		return err
	}
	if err := cmp.Or(b.build("small", 1), b.build("large", 10)); err != nil {
		return err
	}
	if b.forget, err = b.warm(b.indexing("small"), b.indexing("large")); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{b.checks, b.uncommitted, b.agents, b.growth} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// build makes a repository of the corpus, repeated, with a branch for each change.
func (b *Bench) build(name string, copies int) error {
	old, fresh := b.corpus[:repositoryFiles], b.corpus[repositoryFiles:]
	branches := []branch{{"main", policyOf((copies*len(old) + len(fresh)) / filesPerNode)}, {"new", map[string][]byte{}}}
	for i := range copies * len(old) {
		branches[0].files[placed(i, old[i%len(old)])] = old[i%len(old)].text
	}
	for i, s := range fresh {
		branches[1].files[placed(copies*len(old)+i, s)] = s.text
	}
	for kind, e := range edits {
		for sample := range samples {
			change := branch{fmt.Sprint(e.branch, sample), map[string][]byte{}}
			for n := range changedFiles {
				i := edited(kind, sample, n)
				branches[0].files[placed(i, old[i])], change.files[placed(i, old[i])] = e.apply(old[i], n)
			}
			branches = append(branches, change)
		}
	}
	return makeRepository(b.repo(name), branches...)
}

// edited is the place in the corpus of a change's nth file. A change lies in one
// node, and takes every third file, so that it spans several folders.
func edited(kind, sample, n int) int { return sample*filesPerNode + n*len(edits) + kind }

func (b *Bench) repo(name string) string { return filepath.Join(b.Dir, name) }

func (b *Bench) check(repo, head string) job {
	return b.anew(process(b.repo(repo), "", b.Client, "check", "--base", "main", "--head", head, "--format", "json"))
}

// peer scans the files that git lists as changed since main, or else the one
// that is named. With no head, that is in the working tree.
func (b *Bench) peer(head string, named ...string) job {
	if b.rules == "" {
		return nil
	}
	return func(weigh bool) (int64, error) {
		list := exec.Command("git", strings.Fields("diff --name-only main "+head)...)
		list.Dir = b.repo("small")
		changed, err := list.Output()
		if err != nil {
			return 0, err
		}
		files := named
		if len(files) == 0 {
			files = strings.Split(strings.TrimSpace(string(changed)), "\n")
		}
		return process(list.Dir, "", b.Peer, append([]string{"scan", "--json=compact", "--inline-rules", b.rules}, files...)...)(weigh)
	}
}

func (b *Bench) checkOut(name string) error {
	return runGit(b.repo("small"), nil, "checkout", "--quiet", "--force", name)
}

func (b *Bench) checks(context.Context) error {
	for _, e := range edits {
		var againstPeer, againstLarge [][]measure
		for sample := range samples {
			head := fmt.Sprint(e.branch, sample)
			if err := b.checkOut(head); err != nil {
				return err
			}
			m, err := compare(b.Rounds, b.check("small", head), b.peer(head), b.check("large", head))
			if err != nil {
				return err
			}
			againstPeer, againstLarge = append(againstPeer, m), append(againstLarge, []measure{m[2], m[0]})
		}
		b.row("`check`, 20 files that "+e.does, "the peer", againstPeer...)
		b.row("the same in 50,000 files", "5,000 files", againstLarge...)
	}
	if err := b.checkOut("new"); err != nil {
		return err
	}
	m, err := compare(min(b.Rounds, 3), b.check("small", "new"), b.peer("new"))
	if err == nil {
		b.row("`check`, 2,000 new files", "the peer", m)
	}
	return err
}

// uncommitted times the first kind of edit as it lies in the working tree.
func (b *Bench) uncommitted(context.Context) error {
	var measures [][]measure
	for sample := range samples {
		if err := cmp.Or(b.checkOut("main"), runGit(b.repo("small"), nil, "restore", "--source", fmt.Sprint(edits[0].branch, sample), ".")); err != nil {
			return err
		}
		m, err := compare(b.Rounds, b.anew(process(b.repo("small"), "", b.Client, "check", "--format", "json")), b.peer(""))
		if err != nil {
			return err
		}
		measures = append(measures, m)
	}
	b.row("`check` in the working tree, 20 files that "+edits[0].does, "the peer", measures...)
	return nil
}

// row prints the means of the samples' first two measures, and the second over
// the first: of the means, then of the worst and the best sample.
func (b *Bench) row(work, other string, samples ...[]measure) {
	var mean [2]measure
	var ratios []float64
	for _, sample := range samples {
		for i := range mean {
			mean[i] = measure{mean[i].time + sample[i].time/time.Duration(len(samples)), max(mean[i].memory, sample[i].memory)}
		}
		ratios = append(ratios, float64(sample[1].time)/float64(sample[0].time))
	}
	fmt.Fprintf(b.out, "| %s | %v | %s: %v | %.2f (%.2f to %.2f) |\n",
		work, mean[0], other, mean[1], float64(mean[1].time)/float64(mean[0].time), slices.Min(ratios), slices.Max(ratios))
}
