package mirror

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A setting is one key and value of git's config.
type setting struct{ key, value string }

// isolated is the environment that shuts out the machine's git config and prompts.
func isolated(dir string) []string {
	return []string{
		"GIT_DIR=" + dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GIT_ALLOW_PROTOCOL=https:http", "LC_ALL=C",
	}
}

// config is what git needs to talk to the remote.
func (remote Remote) config(ctx context.Context) ([]setting, error) {
	token, err := remote.Token(ctx)
	if err != nil {
		return nil, err
	}
	config := []setting{
		{"http.followRedirects", "false"}, // git would send the token after it
		{"http.lowSpeedLimit", "1"},
		{"http.lowSpeedTime", "60"},
		{"fetch.unpackLimit", "1"},
		{"core.fsync", "none"},
	}
	if token != "" {
		basic := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token))
		config = append(config, setting{"http.extraHeader", "Authorization: Basic " + basic})
	}
	return config, nil
}

func fetchFrom(ctx context.Context, dir string, remote Remote, depth int, refspecs []string) error {
	config, err := remote.config(ctx)
	if err != nil {
		return err
	}
	_, err = run(ctx, dir, config, append([]string{
		"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc",
		"--depth=" + strconv.Itoa(depth), "--", remote.URL,
	}, refspecs...)...)
	if err != nil && strings.Contains(err.Error(), "not our ref") {
		return fmt.Errorf("%w: %w", ErrNoCommit, err)
	}
	return err
}

// run passes config through the environment, which other users cannot read.
func run(ctx context.Context, dir string, config []setting, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Env = append(append(os.Environ(), isolated(dir)...), "GIT_CONFIG_COUNT="+strconv.Itoa(len(config)))
	for i, s := range config {
		cmd.Env = append(cmd.Env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s.value))
	}
	// On SIGTERM git and its helpers remove their lock files. A group of their own
	// also spares them the terminal's interrupt while the server drains.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %.500s (%w)", args[0], strings.Join(strings.Fields(stderr.String()), " "), err)
	}
	return strings.TrimSpace(string(out)), nil
}
