package chain

import (
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/ledger/canon"
)

// The sorts of reference in a body or a part.
const (
	partRef    = "part"
	excerptRef = "excerpt"
)

// maxNesting allows a body to refer to a snapshot, and that to a policy.
const maxNesting = 2

const erasedPrefix = "[erased excerpt "

// Attachments are what events refer to by digest.
type Attachments struct {
	Parts    map[Hash][]byte
	Excerpts map[Hash]Excerpt
}

// An Excerpt is source text kept beside the chain. Its salt goes with it when it
// is erased, so that the digest that remains confirms no guess.
type Excerpt struct {
	Salt []byte
	Text []byte
	// ErasedBy is the seq of the event that erased it, or zero.
	ErasedBy int64
}

func (x Excerpt) digest() Hash {
	return Sum(slices.Concat(x.Salt, x.Text))
}

func (x Excerpt) matches(digest Hash) bool {
	if x.ErasedBy != 0 {
		return len(x.Salt)+len(x.Text) == 0
	}
	return len(x.Salt) == sha256.Size && x.digest() == digest
}

// IsErased reports whether text is what stands in for an erased excerpt.
func IsErased(text string) bool {
	return len(text) == len(erasedText(Hash{})) && strings.HasPrefix(text, erasedPrefix)
}

func erasedText(digest Hash) string { return erasedPrefix + digest.Short() + "]" }

// AddPart keeps a part under the digest that it claims.
func (a *Attachments) AddPart(digest Hash, content []byte) {
	if a.Parts == nil {
		a.Parts = map[Hash][]byte{}
	}
	a.Parts[digest] = content
}

// AddExcerpt keeps an excerpt under the digest that it claims.
func (a *Attachments) AddExcerpt(digest Hash, excerpt Excerpt) {
	if a.Excerpts == nil {
		a.Excerpts = map[Hash]Excerpt{}
	}
	a.Excerpts[digest] = excerpt
}

// References lists the digests that bodies or parts refer to directly, each once.
func References(contents ...[]byte) (parts, excerpts []Hash) {
	seen := map[canon.Ref]bool{}
	for _, content := range contents {
		for ref := range canon.Refs(content) {
			digest, err := ParseHash(ref.ID)
			switch {
			case err != nil || seen[ref]:
			case ref.Sort == partRef:
				parts = append(parts, digest)
			case ref.Sort == excerptRef:
				excerpts = append(excerpts, digest)
			}
			seen[ref] = true
		}
	}
	return parts, excerpts
}

// Reach lists, each once, all that bodies refer to directly or through parts.
// It leaves out the parts to skip, and what only those refer to.
func (a *Attachments) Reach(skip map[Hash]bool, bodies ...[]byte) (parts, excerpts []Hash) {
	seen := map[Hash]bool{}
	unseen := func(digests []Hash) []Hash {
		return slices.DeleteFunc(digests, func(digest Hash) bool {
			known := seen[digest] || skip[digest]
			seen[digest] = true
			return known
		})
	}
	for contents := bodies; len(contents) > 0; {
		moreParts, moreExcerpts := References(contents...)
		excerpts, contents = append(excerpts, unseen(moreExcerpts)...), nil
		for _, digest := range unseen(moreParts) {
			parts, contents = append(parts, digest), append(contents, a.Parts[digest])
		}
	}
	return parts, excerpts
}

// Excerpts returns the excerpts of the event and of its parts, by digest.
func (e *Event) Excerpts() map[Hash]Excerpt {
	found := map[Hash]Excerpt{}
	_, digests := e.attached.Reach(nil, e.data)
	for _, digest := range digests {
		found[digest] = e.attached.Excerpts[digest]
	}
	return found
}
