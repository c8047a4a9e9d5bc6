// Package rehearsal runs real plumbgate-server processes beside a simulated
// forge, for the demo, the chaos test and the server's benchmark.
package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/plumbgate/plumbgate/app/dev/anyforge"
	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// CheckName is the check that the server reports on a governed branch.
const CheckName = anyforge.CheckName

// Tenants are the accounts that a stage's server works for.
var Tenants = []string{"acme", "bank", "clinic"}

// A Stage is a simulator and the replicas of a server that works for it.
type Stage struct {
	Forge anyforge.Forge
	// GitHub is nil on another forge.
	GitHub *githubsim.Sim
	// Dir holds the repositories, keys, data folders and logs.
	Dir string
	// Env is the environment of the server and its commands.
	Env []string

	program string

	mu       sync.Mutex
	started  int
	replicas []*Replica // those that are running
}

// NewStage starts the simulator of "github" or "gitlab", and prepares to run the
// plumbgate-server at the path program with settings, as "NAME=value", besides
// the forge's. Without DATABASE_URL it can run one replica, on a private Postgres.
func NewStage(forge, program, dir string, settings ...string) (*Stage, error) {
	sim, err := anyforge.Start(forge, filepath.Join(dir, forge), Tenants...)
	if err != nil {
		return nil, err
	}
	signingKey := filepath.Join(dir, "signing-key.pem")
	_, keyErr := chain.EnsureSigner(signingKey)
	forgeSettings, err := sim.Settings(dir)
	if err = errors.Join(err, keyErr); err != nil {
		sim.Close()
		return nil, err
	}
	storage := []string{"PLUMBGATE_DATA_DIR=" + filepath.Join(dir, "data"), "PLUMBGATE_SIGNING_KEY_FILE=" + signingKey}
	stage := &Stage{Forge: sim, Dir: dir, program: program, Env: slices.Concat(neutralEnv(), storage, forgeSettings, settings)}
	if github, ok := sim.(*anyforge.GitHub); ok {
		stage.GitHub = github.Sim
	}
	return stage, nil
}

// neutralEnv passes on only what finds or fetches git and Postgres, so that a
// rehearsal can never reach the database or the cloud account of whoever runs it.
func neutralEnv() []string {
	kept := []string{
		"PATH", "HOME", "TMPDIR", "XDG_CACHE_HOME", "CONDA_PREFIX", "PLUMBGATE_POSTGRES_MIRROR",
		"HTTPS_PROXY", "https_proxy", "SSL_CERT_FILE",
	}
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains(kept, name)
	})
}

// Command runs another command of the server, such as "ledger verify", with the
// same settings. It returns what the command printed.
func (s *Stage) Command(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, s.program, args...)
	cmd.Env = s.Env
	out, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("plumbgate-server %s: %w\n%s%s", strings.Join(args, " "), err, out, failed.Stderr)
	}
	return strings.TrimRight(string(out), "\n"), err
}

// Close stops the replicas, and then the simulator.
func (s *Stage) Close() (err error) {
	s.mu.Lock()
	running := slices.Clone(s.replicas)
	s.mu.Unlock()
	for _, r := range running {
		err = errors.Join(err, r.Stop())
	}
	s.Forge.Close()
	return err
}

// route adds a replica to those that get webhooks, or takes it away.
func (s *Stage) route(r *Replica, running bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replicas = slices.DeleteFunc(s.replicas, func(other *Replica) bool { return other == r })
	if running {
		s.replicas = append(s.replicas, r)
	}
	var urls []string
	for _, replica := range s.replicas {
		urls = append(urls, replica.URL)
	}
	s.Forge.Route(urls...)
}
