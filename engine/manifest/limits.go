package manifest

import (
	"errors"
	"fmt"
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// The limits on one file, far above what people write by hand.
const (
	maxSize  = 8 << 20
	maxDepth = 100
	maxNodes = 500_000
	// maxVariables bounds an env file, each of whose lines is followed as a possible address.
	maxVariables = 50_000
	// maxKeyBytes bounds the dotted keys, each of which repeats its parents.
	maxKeyBytes = 64 << 20
)

// errLimit marks a file that may be valid, and so is never taken for a template.
var errLimit = errors.New("past the limit")

func isPastLimit(err error) bool { return errors.Is(err, errLimit) }

// pastLimit stands for a value that is not read, so that whoever needs it knows.
func pastLimit() summary.Value { return summary.Value{Text: summary.PastLimit} }

func tooLarge(what string, limit int) error {
	return fmt.Errorf("%s %w of %d MB", what, errLimit, limit>>20)
}

func tooNested(line int) error {
	return fmt.Errorf("line %d: it nests %w of %d levels", line, errLimit, maxDepth)
}

func tooMany(line int) error {
	return fmt.Errorf("line %d: it expands %w of %d values", line, errLimit, maxNodes)
}

// A budget stops a document that expands or nests without bound.
type budget struct {
	nodes int
	// err is the first limit that a part of the file passed, whose reader went on.
	err error
}

func (b *budget) isSpent() bool { return b.nodes > maxNodes }

// spend counts one value.
func (b *budget) spend(depth, line int) error {
	b.nodes++
	switch {
	case depth > maxDepth:
		return tooNested(line)
	case b.isSpent():
		return tooMany(line)
	}
	return nil
}

// tooDeep returns the line at which brackets nest past the limit, or zero. It
// guards the libraries that recurse without a limit of their own.
func tooDeep(text, openers, closers string) int {
	depth := 0
	for i := range len(text) {
		if strings.IndexByte(openers, text[i]) >= 0 {
			depth++
		} else if strings.IndexByte(closers, text[i]) >= 0 {
			depth = max(0, depth-1)
		}
		if depth > maxDepth {
			return strings.Count(text[:i], "\n") + 1
		}
	}
	return 0
}
