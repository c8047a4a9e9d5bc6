// Package localpg runs a private Postgres under a data folder.
//
// It listens on loopback behind a random password that only the folder's owner
// can read. Processes that name the same folder share one Postgres, and the
// last to close it stops it. One that was left running by a killed process is
// adopted by the next.
package localpg

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/jackc/pgx/v5"
)

// A Server is this process's hold on a private Postgres.
type Server struct {
	// URL reaches it as its superuser, and holds the password.
	URL string

	cluster  *cluster
	settings []string
	// use is locked, shared, for as long as the server is needed. The kernel
	// releases it however the process ends.
	use *os.File
}

// Exists reports whether dataDir holds a private Postgres, running or not.
func Exists(dataDir string) bool {
	return newCluster(dataDir).version() != ""
}

// Start returns the Postgres under dataDir, creating and starting it as needed.
// Settings, such as "fsync=off", apply if it has to be started.
func Start(ctx context.Context, dataDir string, settings ...string) (*Server, error) {
	s := &Server{cluster: newCluster(dataDir), settings: settings}
	if err := s.start(ctx); err != nil {
		return nil, fmt.Errorf("private Postgres in %s: %w", dataDir, err)
	}
	return s, nil
}

func (s *Server) start(ctx context.Context) error {
	if err := os.MkdirAll(s.cluster.dir, 0o700); err != nil {
		return err
	}
	turn, err := s.lock("turn.lock", syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer turn.Close()
	if err := s.cluster.prepare(ctx); err != nil {
		return err
	}
	if s.reach(ctx) != nil {
		if err := s.cluster.restart(ctx, s.settings); err != nil {
			return err
		}
		if err := s.reach(ctx); err != nil {
			return err
		}
	}
	s.use, err = s.lock("use.lock", syscall.LOCK_SH)
	return err
}

// reach sets URL to the running server's, and fails if none answers there.
func (s *Server) reach(ctx context.Context) error {
	port, ready := s.cluster.status()
	if !ready {
		return errors.New("it is not running")
	}
	password, err := os.ReadFile(s.cluster.path(passwordFile))
	if err != nil {
		return err
	}
	address := url.URL{
		Scheme:   "postgres",
		User:     url.UserPassword(superuser, string(password)),
		Host:     net.JoinHostPort(loopback, strconv.Itoa(port)),
		Path:     "postgres",
		RawQuery: "sslmode=disable&connect_timeout=30",
	}
	s.URL = address.String()
	conn, err := pgx.Connect(ctx, s.URL)
	if err != nil {
		return err
	}
	return conn.Close(ctx)
}

// Close lets go of the server, and stops it unless another holder remains.
func (s *Server) Close() error {
	turn, err := s.lock("turn.lock", syscall.LOCK_EX)
	if err != nil {
		return errors.Join(err, s.use.Close())
	}
	defer turn.Close()
	defer s.use.Close()
	err = syscall.Flock(int(s.use.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil
	}
	return errors.Join(err, s.cluster.stop(context.Background()))
}

func (s *Server) lock(name string, how int) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(s.cluster.dir, name), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), how); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
