package sitter

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"
)

// childVariable marks a process as a Pool's child.
const childVariable = "PLUMBGATE_PARSER_CHILD"

// parseTimeout ends a child that hangs. Its memory is capped by the budget in
// flatten.c.
const parseTimeout = 30 * time.Second

// The ways in which a child fails to parse one file.
var (
	ErrCrashed    = errors.New("it crashes the parser")
	ErrNotStarted = errors.New("the parser cannot be started")
	ErrTimedOut   = errors.New("it takes the parser too long")
)

// A Pool parses in child processes, so that a crash costs only one file. It
// starts them as they are needed, up to one for each processor.
type Pool struct {
	// slots holds the idle children, and nil for each that is not running.
	slots   chan *child
	timeout time.Duration
}

// NewPool returns a pool of copies of this program, which must call
// [ServeIfChild] before anything else.
func NewPool() *Pool {
	p := &Pool{slots: make(chan *child, runtime.GOMAXPROCS(0)), timeout: parseTimeout}
	for range cap(p.slots) {
		p.slots <- nil
	}
	return p
}

// Parse is the ParseFunc that runs in a child.
func (p *Pool) Parse(ctx context.Context, grammar Grammar, text string) (*Tree, error) {
	var c *child
	select {
	case c = <-p.slots:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	defer func() { p.slots <- c }()
	for {
		// A child that died while idle must not be blamed on this file.
		fresh := c == nil
		if fresh {
			var err error
			if c, err = startChild(); err != nil {
				return nil, fmt.Errorf("%w: %w", ErrNotStarted, err)
			}
		}
		nodes, err := c.parse(ctx, p.timeout, grammar, text)
		if err == nil {
			return newTree(grammar, text, nodes), nil
		}
		c.stop()
		if c = nil; fresh || !errors.Is(err, ErrCrashed) {
			return nil, err
		}
	}
}

// Close waits for the parses under way and ends the children.
func (p *Pool) Close() {
	for range cap(p.slots) {
		if c := <-p.slots; c != nil {
			c.stop()
		}
	}
	for range cap(p.slots) {
		p.slots <- nil
	}
}

type child struct {
	process  *exec.Cmd
	requests io.Writer
	replies  io.Reader
}

func startChild() (*child, error) {
	// A child that got this far never called ServeIfChild, and its own
	// children would not either.
	if os.Getenv(childVariable) != "" {
		return nil, errors.New("this program does not serve as a parser")
	}
	self, err := executable()
	if err != nil {
		return nil, err
	}
	c := &child{process: exec.Command(self)}
	c.process.Env = []string{childVariable + "=1"} // it has no use for the parent's secrets
	if c.requests, err = c.process.StdinPipe(); err != nil {
		return nil, err
	}
	if c.replies, err = c.process.StdoutPipe(); err != nil {
		return nil, err
	}
	return c, c.process.Start()
}

// executable is this very program, on Linux even after an upgrade replaced its file.
func executable() (string, error) {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil
	}
	return os.Executable()
}

func (c *child) parse(ctx context.Context, timeout time.Duration, grammar Grammar, text string) ([]flatNode, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, ErrTimedOut)
	defer cancel()
	spared := context.AfterFunc(ctx, func() { _ = c.process.Process.Kill() })
	nodes, err := c.exchange(grammar, text)
	if !spared() {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, ErrCrashed
	}
	return nodes, nil
}

// A request comes before the text to parse. The reply is a count of nodes,
// and then the nodes.
type request struct {
	Grammar Grammar
	Length  uint32
}

func (c *child) exchange(grammar Grammar, text string) ([]flatNode, error) {
	if err := send(c.requests, request{grammar, uint32(len(text))}, []byte(text)); err != nil {
		return nil, err
	}
	var count uint32
	if err := binary.Read(c.replies, binary.NativeEndian, &count); err != nil {
		return nil, err
	}
	if int(count) > 16*len(text)+16 {
		return nil, ErrCrashed
	}
	nodes := make([]flatNode, count)
	_, err := io.ReadFull(c.replies, bytesOf(nodes))
	return nodes, err
}

func send(w io.Writer, header any, body []byte) error {
	message, err := binary.Append(nil, binary.NativeEndian, header)
	if err == nil {
		_, err = w.Write(append(message, body...))
	}
	return err
}

func (c *child) stop() {
	_ = c.process.Process.Kill() // fails only if it has already ended
	_ = c.process.Wait()         // reports that it was killed
}

// ServeIfChild returns at once, unless a Pool started this process. Then it
// parses until the parent goes away, and exits.
func ServeIfChild() {
	if os.Getenv(childVariable) == "" {
		return
	}
	requests := bufio.NewReader(os.Stdin)
	for serve(requests, os.Stdout) == nil {
		continue
	}
	os.Exit(0)
}

func serve(requests io.Reader, replies io.Writer) error {
	var r request
	if err := binary.Read(requests, binary.NativeEndian, &r); err != nil {
		return err
	}
	text := make([]byte, r.Length)
	if _, err := io.ReadFull(requests, text); err != nil {
		return err
	}
	nodes := flatten(r.Grammar, string(text))
	return send(replies, uint32(len(nodes)), bytesOf(nodes))
}
