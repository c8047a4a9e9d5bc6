package settings

import (
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestPrivatePostgresIsStartedAgain(t *testing.T) {
	dir := t.TempDir()
	if err := os.Chmod(filepath.Dir(dir), 0o711); err != nil { // Postgres may run as another user
		t.Fatal(err)
	}
	db, disconnect, err := (&Storage{DataDir: dir}).Connect(t.Context(), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer disconnect()
	if _, err := db.Exec(t.Context(), "CREATE TABLE kept ()"); err != nil {
		t.Fatal(err)
	}
	postmaster := func() int {
		text, _ := os.ReadFile(filepath.Join(dir, "postgres", "home", "data", "postmaster.pid"))
		line, _, _ := strings.Cut(string(text), "\n")
		pid, _ := strconv.Atoi(line)
		return pid
	}
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		stopped := postmaster()
		if stopped <= 0 || syscall.Kill(stopped, signal) != nil {
			t.Fatalf("cannot signal the process %d", stopped)
		}
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
			_, err := db.Exec(t.Context(), "SELECT FROM kept")
			if now := postmaster(); err == nil && now > 0 && now != stopped {
				break
			}
			if time.Now().After(deadline) {
				t.Fatalf("after %v: %v", signal, err)
			}
		}
	}
}
