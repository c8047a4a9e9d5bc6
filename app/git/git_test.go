package git_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumbgate/plumbgate/app/git"
	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/engine/tree"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, dir string) *git.Repo {
	repo := must(git.Open(t.Context(), dir))
	t.Cleanup(repo.Close)
	return repo
}

func treeOf(repo *git.Repo, revision string) tree.Tree { return repo.Tree(must(repo.Commit(revision))) }

func changedPaths(base, head tree.Tree) (names []string) {
	for _, change := range must(tree.Diff(base, head)) {
		names = append(names, change.Path)
	}
	return names
}

// Names are few, so that files turn into folders and back, and sort otherwise than in git.
func randomFiles(random *rand.Rand) gittest.Files {
	files, names := gittest.Files{}, []string{"a", "a.b", "a-b", "é", "a b"}
	for range 12 {
		name := names[random.IntN(len(names))]
		for random.IntN(2) == 0 {
			name += "/" + names[random.IntN(len(names))]
		}
		clashes := false
		for other := range files {
			clashes = clashes || strings.HasPrefix(other, name+"/") || strings.HasPrefix(name, other+"/")
		}
		if !clashes {
			files[name] = fmt.Sprintln(random.IntN(2))
		}
	}
	return files
}

func TestDiffAgreesWithGit(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 1))
	for _, format := range []string{"sha1", "sha256"} {
		r := gittest.New(t)
		r.Write(gittest.Files{".git": gittest.Deleted})
		r.Git("init", "--quiet", "--object-format="+format)
		r.Commit(randomFiles(random))
		for range 10 {
			r.Git("rm", "-rq", ".")
			r.Git("reset", "--quiet")
			r.Write(randomFiles(random))
			repo := open(t, r.Dir)
			before, uncommitted := treeOf(repo, "HEAD"), repo.WorkTree()
			onDisk := changedPaths(before, uncommitted)
			for _, files := range []tree.Tree{before, uncommitted} {
				if diff := cmp.Diff(must(tree.Walk(files, nil, "")), must(tree.Files(files))); diff != "" {
					t.Errorf("%s, a walk against the flat list:\n%s", format, diff)
				}
			}
			r.Commit()
			want := strings.FieldsFunc(r.Git("diff", "--name-only", "--no-renames", "-z", "HEAD^", "HEAD"), func(c rune) bool { return c == 0 })
			slices.Sort(want)
			if diff := cmp.Diff(want, changedPaths(before, treeOf(repo, "HEAD"))); diff != "" {
				t.Errorf("%s, between commits:\n%s", format, diff)
			}
			if diff := cmp.Diff(want, onDisk); diff != "" {
				t.Errorf("%s, against the working tree:\n%s", format, diff)
			}
		}
	}
}

func TestMergeAgreesWithGit(t *testing.T) {
	t.Parallel()
	random, dir := rand.New(rand.NewPCG(2, 2)), t.TempDir()
	var ancestor []string
	for i := range 12 {
		ancestor = append(ancestor, fmt.Sprintln("line", i))
	}
	edited := func(side string) string {
		at := random.IntN(len(ancestor) - 2)
		added := []string{side + " one\n", side + " two\n"}[random.IntN(2):]
		return strings.Join(slices.Replace(slices.Clone(ancestor), at, at+random.IntN(3), added...), "")
	}
	conflicts := 0
	for range 60 {
		texts := []string{edited("tip"), strings.Join(ancestor, ""), edited("head")}
		args := []string{"merge-file", "--stdout"}
		var trees []tree.Tree
		for i, text := range texts {
			args, trees = append(args, filepath.Join(dir, fmt.Sprint(i))), append(trees, tree.Of(gittest.Files{"f": text}))
			if err := os.WriteFile(args[len(args)-1], []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		want, err := exec.Command("git", args...).Output()
		if err != nil {
			want, conflicts = []byte(texts[2]), conflicts+1
		}
		landing := must(tree.Merge(trees[1], trees[0], trees[2]))
		if diff := cmp.Diff(string(want), string(must(tree.ReadOne(landing.Head, landing.Changes[0].Head)))); diff != "" {
			t.Errorf("merging %q and %q:\n%s", texts[0], texts[2], diff)
		}
	}
	if conflicts == 0 || conflicts > 50 {
		t.Errorf("%d of 60 merges conflict, which leaves one kind untested", conflicts)
	}
}

func TestMergeBase(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	fork := strings.TrimSpace(r.Git("rev-parse", "HEAD"))
	r.Branch("change")
	r.Commit(gittest.Files{"a": "1"})
	r.Git("checkout", "--quiet", "main")
	r.Commit(gittest.Files{"b": "1"})
	r.Git("checkout", "--quiet", "--orphan", "unrelated")
	r.Commit(gittest.Files{"c": "1"})
	repo := open(t, r.Dir)
	for _, base := range []string{"main", fork} {
		if got := must(repo.MergeBase(must(repo.Commit(base)), must(repo.Commit("change")))); got.ID != fork {
			t.Errorf("with %s the merge base is %s, want %s", base, got.ID, fork)
		}
	}
	if _, err := repo.MergeBase(must(repo.Commit("main")), must(repo.Commit("unrelated"))); !strings.Contains(fmt.Sprint(err), "no common ancestor") {
		t.Errorf("unrelated histories gave %v", err)
	}
	if _, err := repo.Commit("main\nchange"); !errors.Is(err, git.ErrNoCommit) {
		t.Errorf("a name of two lines gave %v", err)
	}
}

func TestAFolderThatIsNoRepositorySaysSo(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, ".git"), []byte("gitdir: gone\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := open(t, dir).Head(); !strings.Contains(fmt.Sprint(err), "not a git repository") {
		t.Errorf("got %v", err)
	}
}
