package bench

import (
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// cache is where the client keeps its index during the benchmarks.
func (b *Bench) cache() string { return filepath.Join(b.Dir, "cache") }

// cold is a job that starts with no index.
func (b *Bench) cold(work job) job {
	return func(weigh bool) (int64, error) {
		if err := os.RemoveAll(b.cache()); err != nil {
			return 0, err
		}
		return work(weigh)
	}
}

// indexing is the job that indexes a repository's default branch.
func (b *Bench) indexing(repo string) job {
	return process(b.repo(repo), "", b.Client, "index", "--base", "main")
}

// warm runs some jobs, and returns what makes the index forget all that it learns
// after them. So each round meets a change that is new.
func (b *Bench) warm(jobs ...job) (forget func() error, err error) {
	for _, work := range jobs {
		if _, err := work(false); err != nil {
			return nil, err
		}
	}
	known := map[string][]byte{}
	const largestBookmark = 64
	err = b.eachCached(func(file string, info fs.FileInfo) (err error) {
		if known[file] = nil; info.Size() <= largestBookmark {
			known[file], err = os.ReadFile(file)
		}
		return err
	})
	return func() error {
		return b.eachCached(func(file string, _ fs.FileInfo) error {
			content, isKnown := known[file]
			switch {
			case !isKnown:
				return os.Remove(file)
			case content != nil:
				return os.WriteFile(file, content, 0o600)
			}
			return nil
		})
	}, err
}

func (b *Bench) eachCached(visit func(file string, info fs.FileInfo) error) error {
	return filepath.Walk(b.cache(), func(file string, info fs.FileInfo, err error) error {
		if err != nil || info.IsDir() {
			return err
		}
		return visit(file, info)
	})
}

// anew is a job whose change the index has not seen.
func (b *Bench) anew(work job) job {
	return func(weigh bool) (int64, error) {
		if err := b.forget(); err != nil {
			return 0, err
		}
		return work(weigh)
	}
}

// timed runs a job once.
func timed(work job) (measure, error) {
	start := time.Now()
	_, err := work(false)
	return measure{time: time.Since(start)}, err
}
