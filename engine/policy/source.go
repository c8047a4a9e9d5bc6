// Package policy turns a repository's architecture, controls and config into a
// [fact.Policy], answers questions about one ([Index]), and compares two ([Diff]).
package policy

import (
	"errors"
	"path"
	"slices"
	"strings"
)

// A Source is one repository at one commit. Paths are slash-separated and
// relative to its root.
type Source struct {
	// Name is the repository's name in its account, or empty if it has none.
	Name string
	// Read returns a file, or fs.ErrNotExist when no file is at the path.
	Read func(path string) ([]byte, error)
	// Walk lists every file. It is called only where a policy must be searched for.
	Walk func() ([]string, error)
	// Open returns another repository of the account, or fs.ErrNotExist when the
	// account is known to have none of that name. It is nil where there is no account.
	Open func(name string) (Source, error)
}

// IsCentral reports whether the repository holds its account's policy.
func (s Source) IsCentral() bool { return strings.EqualFold(s.Name, CentralRepo) }

// ErrUnreadable marks a Read error for a file that is there and cannot be used,
// such as one past a limit. It is a fault of the policy, and not a failure to load.
var ErrUnreadable = errors.New("the file cannot be read")

// CentralRepo is the name of the repository that holds an account's policy.
const CentralRepo = ".plumbgate"

// ConfigPath is where a new config belongs.
const ConfigPath = ".plumbgate/config.yaml"

// configPaths are in order of precedence.
var configPaths = []string{ConfigPath, ".plumbgate/config.yml", ".archrails/config.yaml", ".archrails/config.yml"}

// MayBePolicy reports whether a file can become policy merely by appearing.
func MayBePolicy(file string) bool {
	return slices.Contains(configPaths, file) || file == pinsPath || isDiscoverable(file) || isMisnamedConfig(file)
}

// isDiscoverable reports whether a file counts as the architecture of a
// repository whose config names none.
func isDiscoverable(file string) bool {
	ext := path.Ext(file)
	return strings.EqualFold(path.Ext(strings.TrimSuffix(file, ext)), ".calm") && isDocumentName(strings.ToLower(ext)) && isOwn(file)
}

// isOwn leaves out fixtures and dependencies.
func isOwn(file string) bool {
	reason := builtinReason(file, "", false)
	return reason == "" || reason == documentation
}
