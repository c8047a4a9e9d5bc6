package chain

import (
	"errors"
	"fmt"

	"github.com/plumbgate/plumbgate/ledger/canon"
)

// maxExpanded stops a crafted event from repeating one part without end.
const maxExpanded = 512 << 20

// Data returns the event's body as JSON in canon's escaping, with its parts and
// excerpts in place. A part that was not loaded is null.
func (e *Event) Data() ([]byte, error) {
	if e.attached.weigh(e.data, maxNesting, maxExpanded) > maxExpanded {
		return nil, errors.New("the event is over 512 MB with its parts in place")
	}
	return e.attached.expand(e.data, maxNesting)
}

// SignedData returns the event's body as it was signed, with only the digests of
// its parts and excerpts. The caller must not change it.
func (e *Event) SignedData() []byte { return e.data }

// weigh is about the size of content once it is expanded. It stops counting past limit.
func (a *Attachments) weigh(content []byte, nesting, limit int) int {
	weight := len(content)
	for ref := range canon.Refs(content) {
		digest, _ := ParseHash(ref.ID)
		switch {
		case weight > limit:
			return weight
		case ref.Sort == excerptRef:
			weight += len(a.Excerpts[digest].Text)
		case ref.Sort == partRef && nesting > 0:
			weight += a.weigh(a.Parts[digest], nesting-1, limit-weight)
		}
	}
	return weight
}

func (a *Attachments) expand(content []byte, nesting int) ([]byte, error) {
	return canon.Expand(content, func(ref canon.Ref) ([]byte, error) {
		if ref.Sort != partRef && ref.Sort != excerptRef {
			return nil, nil
		}
		digest, err := ParseHash(ref.ID)
		if err != nil {
			return nil, err
		}
		if ref.Sort == excerptRef {
			return a.quote(digest)
		}
		if part, loaded := a.Parts[digest]; loaded && nesting > 0 {
			return a.expand(part, nesting-1)
		}
		return []byte("null"), nil
	})
}

// quote is an excerpt as a JSON string.
func (a *Attachments) quote(digest Hash) ([]byte, error) {
	switch excerpt, loaded := a.Excerpts[digest]; {
	case !loaded:
		return nil, fmt.Errorf("excerpt %s was not loaded", digest.Short())
	case excerpt.ErasedBy != 0:
		return canon.AppendString(nil, erasedText(digest)), nil
	default:
		return canon.AppendString(nil, string(excerpt.Text)), nil
	}
}
