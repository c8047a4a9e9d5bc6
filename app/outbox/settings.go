package outbox

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// The variables that name a server and its key.
const (
	serverVariable = "PLUMBGATE_SERVER"
	keyVariable    = "PLUMBGATE_KEY"
)

// An Outbox is the reports that wait for one server and key.
type Outbox struct {
	// Server is the root address.
	Server string

	key string
	// spool is shared by all of a user's outboxes.
	spool string
}

// Open returns the outbox that the user has configured for work in dir, or nil.
// Nothing in a repository has a say: it could send a key or snapshots elsewhere.
func Open(dir string) (*Outbox, error) {
	server, key := os.Getenv(serverVariable), os.Getenv(keyVariable)
	// A key from git's config goes only to the server that is named beside it.
	if server == "" && mayBeConfigured() {
		settings := userSettings(dir)
		server, key = settings["plumbgate.server"], cmp.Or(key, settings["plumbgate.key"])
	}
	if server = strings.TrimRight(strings.TrimSpace(server), "/"); server == "" {
		return nil, nil
	}
	if err := checkServer(server); err != nil {
		return nil, err
	}
	if key = strings.TrimSpace(key); key == "" {
		return nil, errors.New("a server is set with no key beside it: set " + keyVariable + ", or both plumbgate.server and plumbgate.key in your global git config")
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	return &Outbox{Server: server, key: key, spool: filepath.Join(cache, "plumbgate", "reports")}, nil
}

// mayBeConfigured looks for our section in the user's git config, which spares
// everyone else a git process.
func mayBeConfigured() bool {
	home, _ := os.UserHomeDir() // without one, these files are just not found
	files := []string{
		os.Getenv("GIT_CONFIG_GLOBAL"),
		filepath.Join(cmp.Or(os.Getenv("HOME"), home), ".gitconfig"),
		filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "config"),
	}
	return slices.ContainsFunc(files, func(name string) bool {
		text, _ := os.ReadFile(name)
		return bytes.Contains(bytes.ToLower(text), []byte("[plumbgate]"))
	})
}

// userSettings reads our section of the global config, and of no other scope.
// Git runs in dir, since an include may depend on where a repository is.
func userSettings(dir string) map[string]string {
	git := exec.Command("git", "config", "--null", "--show-scope", "--get-regexp", `^plumbgate\.`)
	git.Dir = dir
	out, _ := git.Output() // it fails when there is no such setting
	settings := map[string]string{}
	for entry := range slices.Chunk(strings.Split(string(out), "\x00"), 2) {
		if entry[0] == "global" {
			name, value, _ := strings.Cut(entry[1], "\n")
			settings[name] = value
		}
	}
	return settings
}

func checkServer(server string) error {
	address, err := url.Parse(server)
	if err != nil || address.Host == "" || address.User != nil || strings.ContainsAny(server, "?#") {
		return errors.New("the server must be an address such as https://plumbgate.example.com")
	}
	if address.Scheme != "https" && (address.Scheme != "http" || !IsLoopback(address)) {
		return fmt.Errorf("%s is neither https nor on this machine, so the key is not sent there", server)
	}
	return nil
}

// IsLoopback reports whether an address is on this machine, the one place that
// the client speaks to without TLS.
func IsLoopback(address *url.URL) bool {
	ip, _ := netip.ParseAddr(address.Hostname())
	return ip.IsLoopback() || address.Hostname() == "localhost"
}
