package localpg

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

const (
	superuser = "plumbgate"
	loopback  = "127.0.0.1"

	// The files of a cluster's home.
	passwordFile = "password"
	logFile      = "log"
	dataFolder   = "data"
	newFolder    = "data.new"

	pidFile = "postmaster.pid"
)

// A cluster is a Postgres data directory and the programs that can run it.
type cluster struct {
	// dir is ours alone. Its child "home" belongs to the account that Postgres runs as.
	dir     string
	account *syscall.Credential
	bin     string
}

func newCluster(dataDir string) *cluster {
	return &cluster{dir: filepath.Join(dataDir, "postgres")}
}

func (c *cluster) path(names ...string) string {
	return filepath.Join(c.dir, "home", filepath.Join(names...))
}

// version is the major version that wrote the data, or "" if there is none yet.
func (c *cluster) version() string {
	text, _ := os.ReadFile(c.path(dataFolder, "PG_VERSION"))
	return strings.TrimSpace(string(text))
}

func (c *cluster) prepare(ctx context.Context) (err error) {
	if err := os.MkdirAll(c.path(), 0o700); err != nil {
		return err
	}
	if c.account, err = accountFor(c.path()); err != nil {
		return err
	}
	if c.bin, err = c.findPrograms(ctx); err != nil || c.version() != "" {
		return err
	}
	return c.create(ctx)
}

// create builds the data directory aside, so that a crash leaves none half made.
func (c *cluster) create(ctx context.Context) error {
	if err := errors.Join(os.RemoveAll(c.path(newFolder)), os.RemoveAll(c.path(passwordFile))); err != nil {
		return err
	}
	if err := os.WriteFile(c.path(passwordFile), []byte(rand.Text()), 0o600); err != nil {
		return err
	}
	if err := c.handOver(c.path(passwordFile), c.path()); err != nil {
		return err
	}
	err := c.run(ctx, "initdb", "--pgdata", c.seen(newFolder), "--username", superuser,
		"--pwfile", c.seen(passwordFile), "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--data-checksums")
	if err != nil {
		return err
	}
	return os.Rename(c.path(newFolder), c.path(dataFolder))
}

// postmaster reads the file whose lines are listed in Postgres's pidfile.h.
func (c *cluster) postmaster() (pid, port int, state string) {
	text, _ := os.ReadFile(c.path(dataFolder, pidFile))
	lines := append(strings.Split(string(text), "\n"), make([]string, 8)...) // it is written line by line
	pid, _ = strconv.Atoi(lines[0])
	port, _ = strconv.Atoi(lines[3])
	return pid, port, strings.TrimSpace(lines[7])
}

func (c *cluster) status() (port int, ready bool) {
	pid, port, state := c.postmaster()
	return port, isAlive(pid) && state == "ready"
}

// restart starts Postgres, first ending one that was left starting or stopping.
func (c *cluster) restart(ctx context.Context, settings []string) error {
	if err := c.buryZombie(); err != nil {
		return err
	}
	err := c.launch(ctx, settings)
	if err != nil && c.stop(ctx) == nil {
		err = c.launch(ctx, settings)
	}
	if err != nil {
		return fmt.Errorf("%w\nits log is %s", err, c.path(logFile))
	}
	return nil
}

func (c *cluster) launch(ctx context.Context, settings []string) error {
	port, err := freePort()
	if err != nil {
		return err
	}
	options := fmt.Sprintf("-h %s -p %d -c unix_socket_directories=", loopback, port)
	for _, setting := range settings {
		options += " -c " + setting
	}
	return c.run(ctx, "pg_ctl", "start", "--wait", "--timeout=600",
		"--pgdata", c.seen(dataFolder), "--log", c.seen(logFile), "-o", options)
}

func (c *cluster) stop(ctx context.Context) error {
	return c.run(ctx, "pg_ctl", "stop", "--wait", "--mode=fast", "--pgdata", c.seen(dataFolder))
}

func freePort() (int, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(loopback)})
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port, nil
}
