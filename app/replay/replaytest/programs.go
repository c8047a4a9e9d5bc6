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

	"github.com/plumbgate/plumbgate/app/replay/kernel/compile"
)

const module = "github.com/plumbgate/plumbgate/"

// BuildPrograms builds the client and the server into a folder as `make build`
// does, with the kernel, but writes nothing in the source tree.
func BuildPrograms(ctx context.Context, dir string) error {
	code, err := compile.Kernel(ctx)
	if err != nil {
		return err
	}
	source, err := exec.CommandContext(ctx, "go", "list", "-f", "{{.Dir}}", module+"app/replay/kernel").Output()
	if err != nil {
		return fmt.Errorf("find the kernel's package: %w", err)
	}
	kernel, overlay := filepath.Join(dir, "kernel.wasm.gz"), filepath.Join(dir, "overlay.json")
	embedded := filepath.Join(strings.TrimSpace(string(source)), filepath.Base(kernel))
	replacements, err := json.Marshal(map[string]map[string]string{"Replace": {embedded: kernel}})
	if err := errors.Join(err, os.WriteFile(kernel, code, 0o600), os.WriteFile(overlay, replacements, 0o600)); err != nil {
		return err
	}
	build := exec.CommandContext(ctx, "go", "build", "-tags", "kernel", "-overlay", overlay, "-o", dir, module+"cmd/plumbgate", module+"cmd/plumbgate-server")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build the programs: %w\n%s", err, out)
	}
	return nil
}
