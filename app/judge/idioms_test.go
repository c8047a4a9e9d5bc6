package judge_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
	"github.com/plumbgate/plumbgate/engine/adopt"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/policy"
)

// Each line of the fixtures of package calls that makes a call or names a host is
// added as a change of its own.
func TestAddingAnyIdiomIsJudgedExactly(t *testing.T) {
	archives, _ := filepath.Glob(filepath.Join(judgetest.Root(t), "engine", "calls", "testdata", "*.txtar"))
	for _, name := range archives {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			files, j := governed(t, name), judge.New(lang.InProcess{})
			for _, path := range slices.Sorted(maps.Keys(files)) {
				for number, without := range withoutEachCall(path, files[path]) {
					c := judgetest.Case{Base: maps.Clone(files), Change: map[string]string{path: files[path]}}
					c.Base[path] = without
					if !judgetest.CheckExact(t, j, judge.Case{Landing: c.Landing(t), Date: today}) {
						t.Logf("the change adds %s:%d", path, number)
					}
				}
			}
		})
	}
}

// governed reads an archive, and adds a policy in which each folder is a node that may call nothing.
func governed(t *testing.T, name string) map[string]string {
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	files, nodes := map[string]string{}, map[string][]string{"billing": nil, "catalog": nil, "orders-db": nil, "cache": nil, "bus": nil}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
		if folder, _, nested := strings.Cut(file.Name, "/"); nested && folder != "shared" {
			nodes[folder] = []string{folder}
		}
	}
	var draft adopt.Draft
	for _, id := range slices.Sorted(maps.Keys(nodes)) {
		draft.Nodes = append(draft.Nodes, adopt.Node{ID: id, Type: "service", Paths: nodes[id], Hosts: []string{id}})
	}
	for _, file := range draft.Files() {
		files[file.Path] = file.Text
	}
	return files
}

// withoutEachCall gives, by line number, the text with that line left empty.
func withoutEachCall(path, text string) map[int]string {
	texts, lines := map[int]string{}, strings.Split(text, "\n")
	for i, line := range lines {
		if !strings.Contains(path, "calm") && (strings.Contains(line, " want ") || strings.Contains(line, "://")) {
			texts[i+1] = strings.Join(slices.Concat(lines[:i], []string{""}, lines[i+1:]), "\n")
		}
	}
	return texts
}

// The index asks again each query that read a file which is now gone.
func TestDeletingAnyCasesFilesIsJudgedExactly(t *testing.T) {
	j := judge.New(lang.InProcess{})
	for _, c := range slices.Concat(judgetest.Own(t), judgetest.Idioms(t), judgetest.Load(t, filepath.Join(judgetest.Root(t), "testdata", "data"))) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			undone := judgetest.Case{Base: maps.Clone(c.Base), Change: gittest.Files{}}
			for path, text := range c.Change {
				if text != gittest.Deleted && !policy.MayBePolicy(path) {
					undone.Base[path], undone.Change[path] = text, gittest.Deleted
				}
			}
			judgetest.CheckExact(t, j, judge.Case{Landing: undone.Landing(t), Date: today})
		})
	}
}
