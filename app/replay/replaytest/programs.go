package replaytest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/plumbgate/plumbgate/app/replay/kernel/compile"
)

const module = "github.com/plumbgate/plumbgate"

// Programs returns a folder with the client and the server, built with the kernel
// as by `make build`. All tests share it, so each is linked only when its source changes.
func Programs(t testing.TB) string {
	t.Helper()
	dir, err := builtPrograms()
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

var builtPrograms = sync.OnceValues(func() (string, error) {
	listed, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	if err != nil {
		return "", fmt.Errorf("find the module: %w", err)
	}
	root := strings.TrimSpace(string(listed))
	dir := filepath.Join(root, ".cache", "test-programs")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	return dir, buildPrograms(root, dir)
})

// buildPrograms embeds the kernel through an overlay, which leaves the source tree's own alone.
func buildPrograms(root, dir string) error {
	code, err := compile.Kernel(context.Background())
	if err != nil {
		return err
	}
	kernel, overlay := filepath.Join(dir, "kernel.wasm.gz"), filepath.Join(dir, "overlay.json")
	embedded := filepath.Join(root, "app", "replay", "kernel", filepath.Base(kernel))
	replacements, err := json.Marshal(map[string]map[string]string{"Replace": {embedded: kernel}})
	if err := errors.Join(err, os.WriteFile(kernel, code, 0o600), os.WriteFile(overlay, replacements, 0o600)); err != nil {
		return err
	}
	build := exec.Command("go", "build", "-tags", "kernel", "-overlay", overlay, "-buildvcs=false", "-ldflags=-s -w", "-o", dir,
		module+"/cmd/plumbgate", module+"/cmd/plumbgate-server")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build the programs: %w\n%s", err, out)
	}
	return nil
}
