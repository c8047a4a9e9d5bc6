package lang

import (
	"context"
	"errors"
	"fmt"

	"github.com/plumbgate/plumbgate/engine/lang/build"
	"github.com/plumbgate/plumbgate/engine/lang/sitter"
	"github.com/plumbgate/plumbgate/engine/summary"
)

// MaxSize is the size, in bytes, of the largest file that is summarised.
const MaxSize = 16 << 20

// A Parser summarises source files and scripts. It is safe for concurrent use.
type Parser interface {
	// Summarize reads src, which has no byte order mark and is not UTF-16.
	// Code that does not compile is no error. Unless it is ctx's, an error
	// completes the sentence "This file cannot be judged: ...".
	Summarize(ctx context.Context, path string, src []byte) (*summary.File, error)
}

// InProcess is the Parser for a command that runs once. No input is known to
// abort the C parser. One that did would end the process, and so pass nothing.
type InProcess struct{}

// Summarize implements [Parser].
func (InProcess) Summarize(ctx context.Context, path string, src []byte) (*summary.File, error) {
	return summarize(ctx, sitter.Parse, path, src)
}

// A Pool is the Parser for a process that must outlive any file. It runs the C
// parser in child processes, and gives the same summaries as [InProcess].
type Pool struct{ children *sitter.Pool }

// NewPool returns a Pool. Its children are copies of this program, which must
// call [ServeIfChild].
func NewPool() *Pool { return &Pool{sitter.NewPool()} }

// Summarize implements [Parser].
func (p *Pool) Summarize(ctx context.Context, path string, src []byte) (*summary.File, error) {
	return summarize(ctx, p.children.Parse, path, src)
}

// Close ends the children.
func (p *Pool) Close() { p.children.Close() }

// MayPass reports a failure to summarise a file that need not happen again.
func MayPass(err error) bool {
	return errors.Is(err, sitter.ErrTimedOut) || errors.Is(err, sitter.ErrCrashed) || errors.Is(err, sitter.ErrNotStarted)
}

// ServeIfChild comes first in main and in TestMain. It returns at once, unless
// a Pool started this process; then it never does.
func ServeIfChild() { sitter.ServeIfChild() }

func summarize(ctx context.Context, parse sitter.ParseFunc, path string, src []byte) (_ *summary.File, err error) {
	language, ok := OfContent(path, src)
	switch {
	case !ok:
		return nil, errors.New("it is not source code")
	case language.Support == Unreadable:
		return nil, fmt.Errorf("it is written in %s, which plumbgate cannot read", language.Name)
	case len(src) > MaxSize:
		return nil, fmt.Errorf("it is larger than %d MB", MaxSize>>20)
	}
	defer contain(language, &err)
	plan := planFor(language.Name, path)
	if err := disguised(src, plan.dialect); err != nil && language.Support == Source {
		return nil, err
	}
	tree, err := plan.read(ctx, parse, src)
	if err != nil {
		return nil, err
	}
	code, err := build.Code(tree, plan.scoping(), src)
	if err != nil {
		return nil, err
	}
	code.Language = language.Name
	addImplicitImports(&code, plan.dialect, src)
	return &summary.File{Code: code}, nil
}

// contain makes a fault in a reader cost one file its verdict, and no more.
func contain(language Language, err *error) {
	if fault := recover(); fault != nil {
		*err = fmt.Errorf("the reader of %s failed on it: %v", language.Name, fault)
	}
}
