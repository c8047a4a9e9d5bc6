package git

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var statusArgs = []string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty"}

// cachingArgs let status remember in the index which folders hold no new file. They
// turn that on only by default, so a user's core.untrackedCache=false still holds.
var cachingArgs = []string{
	"-c", "feature.manyFiles=true", "-c", "status.showUntrackedFiles=all", "-c", "index.skipHash=false", "-c", "core.splitIndex=false",
}

// differing returns the paths at which the working tree may not be as HEAD has it.
func (r *Repo) differing() (paths []string, err error) {
	status, ok := r.cachedStatus()
	if !ok {
		status, err = r.Run(statusArgs...)
	}
	for _, record := range records(status) {
		paths = append(paths, strings.TrimSuffix(record[len("XY "):], "/"))
	}
	return paths, err
}

func records(out []byte) []string {
	return strings.FieldsFunc(string(out), func(c rune) bool { return c == 0 })
}

// cachedStatus runs status on a copy of git's index, where it can keep what it learns
// about file times. To write the index itself would take a lock from the user's git.
func (r *Repo) cachedStatus() (status []byte, ok bool) {
	located, err := r.Run("rev-parse", "--path-format=absolute", "--git-path", "index", "--git-path", "plumbgate-status")
	index, folder, _ := strings.Cut(strings.TrimSuffix(string(located), "\n"), "\n")
	if err != nil || !filepath.IsAbs(index) {
		return nil, false
	}
	copied, err := copyOfIndex(index, folder)
	if err != nil {
		return nil, false
	}
	cmd := r.command(slices.Concat(cachingArgs, statusArgs)...)
	cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+copied, "GIT_OPTIONAL_LOCKS=1")
	status, err = cmd.Output()
	// Git takes a missing index for an empty one, and another process may have cleared the folder.
	return status, err == nil && exists(copied)
}

// copyOfIndex returns the path of a copy of the index as it is now. A folder holds only one.
func copyOfIndex(index, folder string) (string, error) {
	original, err := os.Open(index)
	if err != nil {
		return "", err
	}
	defer original.Close()
	info, err := original.Stat()
	if err != nil {
		return "", err
	}
	var checksum [sha1.Size]byte
	if _, err := original.ReadAt(checksum[:], info.Size()-sha1.Size); err != nil {
		return "", err
	}
	name := filepath.Join(folder, fmt.Sprintf("%x-%x", info.ModTime().UnixNano(), checksum), "index")
	if known, _ := os.ReadFile(name); isWhole(known) {
		return name, nil
	}
	if err := cmp.Or(os.RemoveAll(folder), os.MkdirAll(filepath.Dir(name), 0o700)); err != nil {
		return "", err
	}
	unfinished, err := os.CreateTemp(filepath.Dir(name), "")
	if err != nil {
		return "", err
	}
	_, err = io.Copy(unfinished, original)
	// Git trusts a file's times only if they are before those of the index.
	if err := cmp.Or(err, unfinished.Close(), os.Chtimes(unfinished.Name(), info.ModTime(), info.ModTime())); err != nil {
		return "", err
	}
	return name, os.Rename(unfinished.Name(), name)
}

// isWhole checks the checksum that ends an index, which git itself does only in fsck.
func isWhole(index []byte) bool {
	if len(index) < sha256.Size {
		return false
	}
	if sum := sha1.Sum(index[:len(index)-sha1.Size]); bytes.HasSuffix(index, sum[:]) {
		return true
	}
	sum := sha256.Sum256(index[:len(index)-sha256.Size])
	return bytes.HasSuffix(index, sum[:])
}
