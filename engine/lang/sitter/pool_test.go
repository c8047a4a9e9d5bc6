package sitter

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	ServeIfChild()
	os.Exit(m.Run())
}

func mustParse(t *testing.T, p *Pool) {
	t.Helper()
	for range cap(p.slots) + 1 {
		if tree, err := p.Parse(t.Context(), Ruby, "puts 1"); err != nil || tree.Root().Kid(0).Kind() != "call" {
			t.Fatalf("a harmless file: %v", err)
		}
	}
}

func TestACrashCostsOneFile(t *testing.T) {
	p := NewPool()
	defer p.Close()
	mustParse(t, p)
	// No text is known to crash a child, but a grammar that does not exist does.
	if _, err := p.Parse(t.Context(), Grammars, "puts 1"); !errors.Is(err, ErrCrashed) {
		t.Errorf("got %v, want a crash", err)
	}
	mustParse(t, p)
}

func TestAChildThatDiedIdleIsReplaced(t *testing.T) {
	p := NewPool()
	defer p.Close()
	mustParse(t, p)
	for range cap(p.slots) {
		c := <-p.slots
		if err := c.process.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		p.slots <- c
	}
	mustParse(t, p)
}

func TestASlowParseIsEnded(t *testing.T) {
	p := NewPool()
	defer p.Close()
	p.timeout = time.Nanosecond
	if _, err := p.Parse(t.Context(), Python, strings.Repeat("f(1)\n", 50_000)); !errors.Is(err, ErrTimedOut) {
		t.Errorf("got %v, want a timeout", err)
	}
	p.timeout = parseTimeout
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.Parse(cancelled, Python, strings.Repeat("f(1)\n", 50_000)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
	mustParse(t, p)
}

func TestTheParserGivesUpOnDepth(t *testing.T) {
	if tree, err := Parse(t.Context(), JavaScript, strings.Repeat("[", 3000)+strings.Repeat("]", 3000)); tree != nil || err != nil {
		t.Errorf("got a tree or the error %v", err)
	}
}
