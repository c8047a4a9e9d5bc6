package chain

import "fmt"

// An Attacher joins events to their attachments, checking each attachment once.
type Attacher struct {
	*Attachments
	// WithoutParts leaves snapshots and policies out, for lists.
	WithoutParts bool

	sound map[Hash]bool
}

// Attach checks all that e refers to, and makes it part of e's data.
func (a *Attacher) Attach(e *Event) error {
	if a.sound == nil {
		a.sound = map[Hash]bool{}
	}
	if cause := a.check(e.data, maxNesting); cause != "" {
		return faultf(e.Tenant, e.Seq, "%s", cause)
	}
	e.attached = a.Attachments
	return nil
}

func (a *Attacher) check(content []byte, nesting int) (cause string) {
	parts, excerpts := References(content)
	for _, digest := range excerpts {
		excerpt, found := a.Excerpts[digest]
		if !found {
			return fmt.Sprintf("excerpt %s was removed with no erasure event", digest.Short())
		}
		if !excerpt.matches(digest) {
			return fmt.Sprintf("excerpt %s does not match its digest, so it was edited or swapped", digest.Short())
		}
	}
	for _, digest := range parts {
		if a.WithoutParts || a.sound[digest] {
			continue
		}
		part, found := a.Parts[digest]
		if !found || nesting == 0 {
			return fmt.Sprintf("snapshot part %s is missing", digest.Short())
		}
		if Sum(part) != digest {
			return fmt.Sprintf("snapshot part %s does not match its digest, so it was edited or swapped", digest.Short())
		}
		if cause := a.check(part, nesting-1); cause != "" {
			return cause
		}
		a.sound[digest] = true
	}
	return ""
}
