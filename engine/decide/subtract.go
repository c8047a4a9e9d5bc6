package decide

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/rules"
)

// An identity is what is wrong, wherever and however it is written.
type identity struct{ rule, node, target, subject string }

func identityOf(v rules.Violation) identity { return identity{v.Rule, v.Node, v.Target, v.Subject} }

// A matchKey is an identity and as much else as one round of matching compares.
type matchKey struct {
	identity
	shape, path, symbol string
	hunk                int
}

// subtract returns the head's violations that the base lacks. Each old violation
// excuses at most one, so a second copy is new. The closest matches pair off
// first, which leaves over the copy that the change wrote.
func subtract(head, base []rules.Violation, d diff) []rules.Violation {
	slices.SortStableFunc(head, byPlace)
	slices.SortStableFunc(base, byPlace)
	inPlace := func(v rules.Violation) matchKey {
		return matchKey{identity: identityOf(v), shape: v.Shape, path: v.Site.Path, symbol: v.Site.Symbol}
	}
	inFile := func(v rules.Violation) matchKey {
		return matchKey{identity: identityOf(v), shape: v.Shape, path: v.Site.Path}
	}
	moved := func(v rules.Violation) matchKey { return matchKey{identity: identityOf(v), shape: v.Shape} }
	reworded := func(v rules.Violation) matchKey {
		// Files that only one side has may be one file renamed with its class, which
		// the function's own name then has to confirm.
		if d.oneSided(v.Site.Path) && v.Site.Symbol != "" {
			return matchKey{identity: identityOf(v), symbol: v.Site.Symbol[strings.LastIndexByte(v.Site.Symbol, '.')+1:]}
		}
		return matchKey{identity: identityOf(v), path: v.Site.Path, symbol: v.Site.Symbol}
	}

	var kept, written []rules.Violation
	for _, v := range head {
		if d.wrote(v) {
			written = append(written, v)
		} else {
			kept = append(kept, v)
		}
	}
	kept, base = removeMatches(kept, base, inPlace)
	kept, base = removeMatches(kept, base, inFile)
	head = slices.Concat(kept, written)
	for _, like := range []func(rules.Violation) matchKey{inPlace, inFile, moved, reworded} {
		head, base = removeMatches(head, base, like)
	}
	head, base = removeMatchesBy(head, base, d.rewritten(false), d.rewritten(true))
	// One in shared code that loses its last caller is no longer any node's, and is not new for that.
	ofNoNode := func(v rules.Violation) matchKey { v.Node = ""; return inFile(v) }
	head, _ = removeMatchesBy(head, base, inFile, ofNoNode)
	return head
}

// rewritten likens a violation to one that it is written over, as when its
// function is renamed and it is reworded at once.
func (d diff) rewritten(inBase bool) func(rules.Violation) matchKey {
	return func(v rules.Violation) matchKey {
		hunk := d.hunkAt(v.Site, inBase)
		if hunk == 0 && inBase {
			hunk = -1 // outside any hunk, the two sides must not match
		}
		return matchKey{identity: identityOf(v), path: v.Site.Path, hunk: hunk}
	}
}

// removeMatches removes the pairs of a head's and a base's violation that are alike.
func removeMatches(head, base []rules.Violation, like func(rules.Violation) matchKey) (restOfHead, restOfBase []rules.Violation) {
	return removeMatchesBy(head, base, like, like)
}

func removeMatchesBy(head, base []rules.Violation, ofHead, ofBase func(rules.Violation) matchKey) (restOfHead, restOfBase []rules.Violation) {
	if len(head) == 0 || len(base) == 0 {
		return head, base
	}
	unpaired := map[matchKey]int{}
	for _, v := range base {
		unpaired[ofBase(v)]++
	}
	for _, v := range head {
		if l := ofHead(v); unpaired[l] > 0 {
			unpaired[l]--
		} else {
			restOfHead = append(restOfHead, v)
		}
	}
	for _, v := range base {
		if l := ofBase(v); unpaired[l] > 0 {
			unpaired[l]--
			restOfBase = append(restOfBase, v)
		}
	}
	return restOfHead, restOfBase
}

// A fingerprinter numbers the copies of each violation within a verdict. Old
// copies are not counted, as their number depends on how much was read.
type fingerprinter map[matchKey]int

func (copies fingerprinter) next(v rules.Violation) string {
	l := matchKey{identity: identityOf(v), shape: v.Shape}
	sum := sha256.Sum256(fmt.Appendf(nil, "%+q %d", []string{v.Rule, v.Node, v.Target, v.Subject, v.Shape}, copies[l]))
	copies[l]++
	return hex.EncodeToString(sum[:16])
}
