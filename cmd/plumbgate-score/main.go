// Command plumbgate-score prints the precision and recall of the engine's graph
// on labelled systems.
//
//	plumbgate-score [-policies DIR] [-edits] [-replay N] CLONES LABELS...
//
// LABELS is a JSON file for one system, or a folder of them. CLONES holds a
// clone of each, named as its repository. It exits 1 if a seeded edit gets a wrong verdict.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/plumbgate/plumbgate/app/dev/score"
	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/engine/adopt"
	"github.com/plumbgate/plumbgate/engine/lang"
)

var (
	policies = flag.String("policies", "", "also write each system's policy, with its labelled edges declared, under this `folder`")
	edits    = flag.Bool("edits", false, "also judge the seeded edits of each system, from the folder edits beside that of its labels")
	commits  = flag.Int("replay", 0, "also judge the last `N` commits of each system, with its labelled edges declared")
)

func main() {
	flag.Parse()
	var s scorer
	if err := s.run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "plumbgate-score:", err)
		os.Exit(2)
	}
	if s.right < s.seeded {
		os.Exit(1)
	}
}

type scorer struct {
	total         score.Result
	right, seeded int
}

func (s *scorer) run(args []string) error {
	if len(args) < 2 {
		return errors.New("usage: plumbgate-score [-policies DIR] [-edits] [-replay N] CLONES LABELS [LABELS]")
	}
	for _, labels := range args[1:] {
		files, _ := filepath.Glob(filepath.Join(labels, "*.json"))
		if len(files) == 0 {
			files = []string{labels}
		}
		for _, file := range files {
			if err := s.measure(file, args[0]); err != nil {
				return err
			}
		}
	}
	if fmt.Printf("all: %s\n", s.total); *edits {
		fmt.Printf("all: %d of %d seeded edits get their verdict\n", s.right, s.seeded)
	}
	return nil
}

func (s *scorer) measure(file, clones string) error {
	system, err := score.Read(file)
	if err != nil {
		return err
	}
	clone, err := system.Clone(clones)
	if err == nil && *policies != "" {
		err = adopt.Write(filepath.Join(*policies, filepath.Base(clone)), system.Declared().Files())
	}
	if err != nil {
		return err
	}
	j := judge.New(lang.InProcess{})
	result, err := system.Measure(context.Background(), j, clone)
	if err != nil {
		return err
	}
	fmt.Printf("%s: %s\n", system.Repo, result)
	result.Details(os.Stdout)
	if s.total.Add(result); *edits {
		err = s.seed(system, j, clone, filepath.Join(filepath.Dir(file), "..", "edits", filepath.Base(file)))
	}
	if err != nil || *commits == 0 {
		return err
	}
	history, err := system.Replay(context.Background(), j, clone, *commits)
	if err == nil {
		fmt.Printf("%s: %s\n", system.Repo, history)
		history.Details(os.Stdout)
	}
	return err
}

func (s *scorer) seed(system score.System, j *judge.Judge, clone, file string) error {
	outcomes, err := system.Seed(context.Background(), j, clone, file)
	for _, outcome := range outcomes {
		if s.seeded++; outcome.IsRight() {
			s.right++
			continue
		}
		fmt.Printf("  wrong       %s: want %s %s, got %s\n", outcome.Name, outcome.Expect, outcome.Rule, outcome.Verdict.Decision)
		for _, f := range outcome.Verdict.Findings {
			fmt.Printf("                %s  %s:%d  %s\n", f.RuleID, f.Path, f.Line, f.Summary)
		}
	}
	return err
}
