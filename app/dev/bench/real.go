package bench

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A product is a real repository with its policy.
type product struct {
	*Bench
	name, dir, policy string
}

// products times the client on each real repository that has a policy and a clone.
func (b *Bench) products(context.Context) error {
	governed, _ := os.ReadDir(b.Policies)
	for _, repo := range governed {
		p := product{b, repo.Name(), filepath.Join(b.Clones, repo.Name()), filepath.Join(b.Policies, repo.Name())}
		if _, err := os.Stat(p.dir); err != nil {
			continue
		}
		if err := cmp.Or(p.whole(), p.commits()); err != nil {
			return err
		}
		if p.name != b.Copied {
			continue
		}
		if err := p.copies(); err != nil {
			return err
		}
	}
	return nil
}

func (p product) client(args ...string) job {
	return process(p.dir, "", p.Client, append(args, "--policy", p.policy)...)
}

func (p product) scan(files ...string) job {
	if p.rules == "" {
		return nil
	}
	return process(p.dir, "", p.Peer, append([]string{"scan", "--json=compact", "--inline-rules", p.rules}, files...)...)
}

func (p product) whole() error {
	all := p.client("check", "--all", "--format", "json")
	m, err := compare(min(p.Rounds, 2), p.cold(all), p.scan("."), all)
	if err == nil {
		p.row(p.name+": `check --all`, cold", "the peer", m)
		p.row(p.name+": the same, warm", "the peer", []measure{m[2], m[1]})
	}
	return err
}

// commits judges each commit in order, as a server would, so each is new to the index.
// The peer scans the files that it changed and that the working tree still has.
func (p product) commits() error {
	history := p.Commits
	before := func(back int) string { return fmt.Sprint("HEAD~", back) }
	forget, err := p.warm(p.cold(p.client("index", "--base", before(history))))
	if err != nil {
		return err
	}
	var ours, peers []measure
	var all measure
	for back := history; back > 0; back-- {
		own, err := timed(p.client("check", "--base", before(back), "--head", before(back-1), "--format", "json"))
		peer, peerErr := timed(p.scanChanged(before(back), before(back-1)))
		if err := cmp.Or(err, peerErr); err != nil {
			return err
		}
		ours, peers, all.time = append(ours, own), append(peers, peer), all.time+peer.time
	}
	byTime := func(a, b measure) int { return cmp.Compare(a.time, b.time) }
	slices.SortFunc(ours, byTime)
	slices.SortFunc(peers, byTime)
	p.row(p.name+": `check` of real commits, median", "the peer", []measure{ours[history/2], peers[history/2]})
	p.row(p.name+": the same, p95", "the peer", []measure{ours[history*95/100], peers[history*95/100]})
	if err := forget(); err != nil {
		return err
	}
	backtest, err := timed(p.client("backtest", "--ref", "HEAD", "--commits", fmt.Sprint(history)))
	if err == nil {
		p.row(fmt.Sprintf("%s: `backtest` of the same %d commits", p.name, history), "the peer on each", []measure{backtest, all})
	}
	return err
}

func (p product) scanChanged(base, head string) job {
	return func(weigh bool) (int64, error) {
		list := exec.Command("git", "diff", "--name-only", "-z", base, head)
		list.Dir = p.dir
		changed, err := list.Output()
		files := slices.DeleteFunc(strings.Split(string(changed), "\x00"), func(name string) bool {
			info, err := os.Stat(filepath.Join(p.dir, name))
			return err != nil || info.IsDir()
		})
		if err != nil || len(files) == 0 || p.rules == "" {
			return 0, err
		}
		return p.scan(files...)(weigh)
	}
}
