package mirror

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"
)

// reserve is the free space that the cache gives up its idle copies for, since the
// disk may be smaller than the limit, and may also hold a private Postgres.
const reserve = 256 << 20

// oversizeMemory is how long commits that did not fit are not tried again. It
// outlasts a job's retries.
const oversizeMemory = 2 * time.Hour

// FreeSpace returns the bytes that can still be written on a folder's disk.
func FreeSpace(dir string) (int64, error) {
	var disk syscall.Statfs_t
	err := syscall.Statfs(dir, &disk)
	return int64(disk.Bavail) * int64(disk.Bsize), err //nolint:unconvert // Bsize's type differs by platform
}

// makeRoom deletes the idle copies that were used longest ago, while the cache
// is over its limit or the disk has less than wanted free.
func (m *Mirror) makeRoom(wanted int64) {
	for _, dropped := range m.evict(wanted) {
		_ = os.RemoveAll(dropped.dir)
	}
}

func (m *Mirror) evict(wanted int64) (dropped []*repoCopy) {
	free, err := m.freeSpace()
	if err != nil {
		free = reserve // the fetch will say what is wrong with the folder
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for {
		total, oldest := m.survey()
		m.metrics.CacheBytes.Set(float64(total))
		if total <= m.limit && free >= wanted || m.copies[oldest] == nil {
			return dropped
		}
		free += m.copies[oldest].size.Load()
		dropped = append(dropped, m.copies[oldest])
		delete(m.copies, oldest)
	}
}

// survey returns the cache's size, and the idle copy that was used longest ago, or -1.
func (m *Mirror) survey() (total, oldest int64) {
	oldest = -1
	for id, c := range m.copies {
		total += c.size.Load()
		if c.readers == 0 && (oldest < 0 || c.used.Before(m.copies[oldest].used)) {
			oldest = id
		}
	}
	return total, oldest
}

// isDiskFull reads git's message, or our own error.
func isDiskFull(err error) bool {
	if err == nil {
		return false
	}
	said := strings.ToLower(err.Error())
	return strings.Contains(said, "no space left") || strings.Contains(said, "quota exceeded") || strings.Contains(said, "out of diskspace")
}

// An oversizeError says that a copy outgrew the whole cache.
type oversizeError struct {
	limit int64
	// certain is set if the copy held nothing but what was asked for, so that no retry can succeed.
	certain bool
}

func (e *oversizeError) Error() string {
	return fmt.Sprintf("the repository needs more than the %d MB that PLUMBGATE_CACHE_MB allows", e.limit>>20)
}

// unlessOversize downloads commits to a depth, unless that is known not to fit.
// It goes by the commits, so that one huge pull request blocks no other.
func (m *Mirror) unlessOversize(remote Remote, depth int, commits []string, download func() error) error {
	key := fmt.Sprint(remote.ID, depth, slices.Compact(slices.Sorted(slices.Values(commits))))
	if _, known := m.oversize.Load(key); known {
		return &oversizeError{limit: m.limit}
	}
	err := download()
	if oversize, ok := errors.AsType[*oversizeError](err); ok && oversize.certain {
		m.oversize.Store(key, nil)
		time.AfterFunc(oversizeMemory, func() { m.oversize.Delete(key) })
	}
	return err
}
