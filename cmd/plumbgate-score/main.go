// Command plumbgate-score prints the precision and recall of the engine's graph
// on labelled systems.
//
//	plumbgate-score [-policies DIR] [-replay N] CLONES LABELS
//
// LABELS is a JSON file for one system, or a folder of them. CLONES holds a
// clone of each, named as its repository.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/plumbgate/plumbgate/app/dev/score"
	"github.com/plumbgate/plumbgate/engine/adopt"
)

func main() {
	policies := flag.String("policies", "", "also write each system's policy, with its labelled edges declared, under this `folder`")
	commits := flag.Int("replay", 0, "also judge the last `N` commits of each system, with its labelled edges declared")
	flag.Parse()
	if err := run(flag.Args(), *policies, *commits); err != nil {
		fmt.Fprintln(os.Stderr, "plumbgate-score:", err)
		os.Exit(2)
	}
}

func run(args []string, policies string, commits int) error {
	if len(args) != 2 {
		return errors.New("usage: plumbgate-score [-policies DIR] [-replay N] CLONES LABELS")
	}
	files, _ := filepath.Glob(filepath.Join(args[1], "*.json"))
	if len(files) == 0 {
		files = args[1:]
	}
	var total score.Result
	for _, file := range files {
		result, err := measure(file, args[0], policies, commits)
		if err != nil {
			return err
		}
		total.Add(result)
	}
	fmt.Printf("all: %s\n", total)
	return nil
}

func measure(file, clones, policies string, commits int) (score.Result, error) {
	system, err := score.Read(file)
	if err != nil {
		return score.Result{}, err
	}
	clone, err := system.Clone(clones)
	if err == nil && policies != "" {
		err = adopt.Write(filepath.Join(policies, filepath.Base(clone)), system.Declared().Files())
	}
	if err != nil {
		return score.Result{}, err
	}
	result, err := system.Measure(context.Background(), clone)
	if err != nil {
		return result, err
	}
	fmt.Printf("%s: %s\n", system.Repo, result)
	result.Details(os.Stdout)
	if commits > 0 {
		err = replay(system, clone, commits)
	}
	return result, err
}

func replay(system score.System, clone string, commits int) error {
	history, err := system.Replay(context.Background(), clone, commits)
	if err == nil {
		fmt.Printf("%s: %s\n", system.Repo, history)
		history.Details(os.Stdout)
	}
	return err
}
