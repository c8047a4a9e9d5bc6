package localpg

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const keepInterval = time.Second

// Dial connects to Postgres at the port where it listens now, which changes when
// it is started again. It has the form of pgconn's DialFunc.
func (s *Server) Dial(ctx context.Context, network, _ string) (net.Conn, error) {
	_, port, _ := s.cluster.postmaster()
	return new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(loopback, strconv.Itoa(port)))
}

// Keep starts Postgres again whenever it has stopped, until ctx ends. It tells
// restarted of each attempt's result. Call Close only after it has returned.
func (s *Server) Keep(ctx context.Context, restarted func(error)) {
	for {
		select {
		case <-time.After(keepInterval):
		case <-ctx.Done():
			return
		}
		if pid, _, _ := s.cluster.postmaster(); !isAlive(pid) {
			// A start that is cut short would leave a Postgres which Close cannot stop yet.
			restarted(s.revive(context.WithoutCancel(ctx)))
		}
	}
}

func (s *Server) revive(ctx context.Context) error {
	turn, err := s.lock("turn.lock", syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer turn.Close()
	if _, ready := s.cluster.status(); ready {
		return nil // another holder was quicker
	}
	return s.cluster.restart(ctx, s.settings)
}

// isAlive reports whether a process runs.
func isAlive(pid int) bool { return pid > 0 && syscall.Kill(pid, 0) == nil && !isZombie(pid) }

// isZombie reports a process that has ended and that nobody has waited for, as
// happens in a container with no init. Signals still find it.
func isZombie(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return strings.Contains(string(stat), ") Z ")
}

// buryZombie removes the lock file of a dead Postgres, which a new one would take to be alive.
func (c *cluster) buryZombie() error {
	if pid, _, _ := c.postmaster(); !isZombie(pid) {
		return nil
	}
	if err := os.Remove(c.path(dataFolder, pidFile)); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}
