package rehearsal

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A Replica is one running plumbgate-server.
type Replica struct {
	URL string
	// Log is the path of its output.
	Log string

	stage  *Stage
	cmd    *exec.Cmd
	exited chan struct{}
}

// StartReplica starts a server, and sends it webhooks once it is ready.
func (s *Stage) StartReplica(ctx context.Context) (*Replica, error) {
	r, err := s.launch()
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", s.program, err)
	}
	if err := r.awaitReady(ctx); err != nil {
		_ = r.Stop() // the cause is err
		return nil, fmt.Errorf("%w\n%s", err, r.LastWords())
	}
	s.route(r, true)
	return r, nil
}

func (s *Stage) launch() (*Replica, error) {
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	s.started++
	logName := fmt.Sprintf("server-%d.log", s.started)
	s.mu.Unlock()
	log, err := os.Create(filepath.Join(s.Dir, logName))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	address := fmt.Sprint("127.0.0.1:", port)
	r := &Replica{URL: "http://" + address, Log: log.Name(), stage: s, cmd: exec.Command(s.program, "serve"), exited: make(chan struct{})}
	r.cmd.Env = append(slices.Clone(s.Env), "PLUMBGATE_LISTEN="+address)
	r.cmd.Stdout, r.cmd.Stderr, r.cmd.SysProcAttr = log, log, apart()
	if err := r.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = r.cmd.Wait() // the outcome is kept in ProcessState
		close(r.exited)
	}()
	return r, nil
}

// FreePort returns a loopback port on which nothing listens just now. It lies below
// those that the system hands out, so no other socket gets it before it is used.
func FreePort() (port int, err error) {
	const first, count, tries = 20000, 12000, 20
	for range tries {
		var listener net.Listener
		port = first + rand.IntN(count)
		if listener, err = net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, err
}

func (r *Replica) awaitReady(ctx context.Context) error {
	for tick := time.Tick(50 * time.Millisecond); !r.Ready(ctx); {
		select {
		case <-tick:
		case <-r.exited:
			return fmt.Errorf("the server ended: %s", r.cmd.ProcessState)
		case <-ctx.Done():
			return fmt.Errorf("the server did not become ready: %w", ctx.Err())
		}
	}
	return nil
}

// Ready reports whether the server says that it is.
func (r *Replica) Ready(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	req, _ := http.NewRequestWithContext(ctx, http.MethodGet, r.URL+"/readyz", nil) // the address is our own
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return false
	}
	defer resp.Body.Close()
	return resp.StatusCode == http.StatusOK
}

// Stop asks the server to finish its work and end. It is an error if the server
// ends badly, or had ended so already.
func (r *Replica) Stop() error {
	const patience = 45 * time.Second // as in the Helm chart
	defer time.AfterFunc(patience, r.Kill).Stop()
	r.end(syscall.SIGTERM)
	if !r.cmd.ProcessState.Success() {
		return fmt.Errorf("the server ended badly: %s\n%s", r.cmd.ProcessState, r.LastWords())
	}
	return nil
}

// Kill ends the server at once, with SIGKILL.
func (r *Replica) Kill() { r.end(syscall.SIGKILL) }

func (r *Replica) end(signal syscall.Signal) {
	r.stage.route(r, false)
	_ = r.cmd.Process.Signal(signal) // fails only if it has ended
	<-r.exited
}

// LastWords returns the end of the server's log.
func (r *Replica) LastWords() string {
	text, _ := os.ReadFile(r.Log)
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return strings.Join(lines[max(0, len(lines)-15):], "\n")
}
