package judge_test

import (
	"encoding/json"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
	"github.com/plumbgate/plumbgate/engine/lang"
)

func snapshotOf(t testing.TB, j *judge.Judge, c judgetest.Case) string {
	t.Helper()
	snapshot, err := j.Observe(t.Context(), judge.Case{Landing: c.Landing(t), Date: today})
	if err != nil {
		t.Error(err)
	}
	text, _ := json.Marshal(snapshot)
	return string(text)
}

// someCases are spread over all the kinds.
func someCases(t *testing.T, every int) (cases []judgetest.Case) {
	for i, c := range judgetest.Own(t) {
		if i%every == 0 {
			cases = append(cases, c)
		}
	}
	return cases
}

// Each case is a tree far from the one before it, and each judge a new process.
func TestAWarmIndexGivesTheSameBytesAsAnEmptyOne(t *testing.T) {
	t.Parallel()
	dir, cases := t.TempDir(), append(judgetest.Own(t), someIdioms(t)...)
	rand.New(rand.NewPCG(3, 4)).Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
	for _, c := range cases {
		if snapshotOf(t, judge.Indexed(lang.InProcess{}, dir), c) != snapshotOf(t, cold(), c) {
			t.Errorf("%s has another snapshot on a warm index", c.Name)
		}
	}
}

func TestNoStateOfTheIndexChangesASnapshot(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(5, 6))
	for name, harm := range map[string]func(file string, content []byte) error{
		"a flipped byte": func(file string, content []byte) error {
			content[random.IntN(len(content))] ^= 0x20
			return os.WriteFile(file, content, 0o600)
		},
		"a write that was cut short": func(file string, content []byte) error { return os.Truncate(file, int64(random.IntN(len(content)))) },
		"a missing file": func(file string, _ []byte) error {
			if random.IntN(2) == 0 {
				return nil
			}
			return os.Remove(file)
		},
	} {
		dir := t.TempDir()
		for _, c := range someCases(t, 8) {
			want := snapshotOf(t, judge.Indexed(lang.InProcess{}, dir), c)
			harmed := 0
			err := filepath.WalkDir(dir, func(file string, _ fs.DirEntry, _ error) error {
				if content, _ := os.ReadFile(file); len(content) > 0 {
					harmed++
					return harm(file, content)
				}
				return nil
			})
			if err != nil || harmed == 0 {
				t.Fatalf("%d files of the index were harmed: %v", harmed, err)
			}
			if snapshotOf(t, judge.Indexed(lang.InProcess{}, dir), c) != want {
				t.Errorf("%s has another snapshot after %s", c.Name, name)
			}
		}
	}
}

func TestAnIndexThatCannotBeWrittenChangesNothing(t *testing.T) {
	t.Parallel()
	notAFolder := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(notAFolder, nil, 0o400); err != nil {
		t.Fatal(err)
	}
	for _, c := range someCases(t, 20) {
		if snapshotOf(t, judge.Indexed(lang.InProcess{}, notAFolder), c) != snapshotOf(t, cold(), c) {
			t.Errorf("%s has another snapshot", c.Name)
		}
	}
}

func TestManyJudgesShareOneIndex(t *testing.T) {
	t.Parallel()
	dir, cases, shared := t.TempDir(), someCases(t, 10), cold()
	var judges sync.WaitGroup
	for i := range 24 {
		c := cases[i%len(cases)]
		want := snapshotOf(t, cold(), c)
		judges.Go(func() {
			if snapshotOf(t, judge.Indexed(lang.InProcess{}, dir), c) != want || snapshotOf(t, shared, c) != want {
				t.Errorf("%s has another snapshot", c.Name)
			}
		})
	}
	judges.Wait()
}
