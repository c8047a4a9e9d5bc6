package chain

import "slices"

// A Keyring follows a chain's [Keys] events, and so knows who could sign at each seq.
type Keyring struct {
	epochs []epoch
}

// An epoch is the keys that were active after one event.
type epoch struct {
	seq    int64
	hash   Hash
	signer PublicKey
	active []PublicKey
}

// Admit checks that e's key had the right to sign it, and follows e if it is a
// Keys event. Those must come in order; other events may come in any.
func (r *Keyring) Admit(e *Event) error {
	switch {
	case !e.Is(Keys{}):
		return r.authorise(e)
	case e.Seq > r.last().seq:
		return r.follow(e)
	case slices.ContainsFunc(r.epochs, func(at epoch) bool { return at.hash == e.Hash }):
		return nil // it was followed already
	}
	return outOfLine(e)
}

func outOfLine(e *Event) error {
	return faultf(e.Tenant, e.Seq, "the change of keys does not follow from the one before")
}

func (r *Keyring) authorise(e *Event) error {
	for _, at := range slices.Backward(r.epochs) {
		if at.seq >= e.Seq {
			continue
		}
		if slices.Contains(at.active, e.Authority()) {
			return nil
		}
		return faultf(e.Tenant, e.Seq, "it is signed by %s, which is not a registered key at that point", e.Authority())
	}
	return faultf(e.Tenant, e.Seq, "the chain does not start by naming its keys")
}

func (r *Keyring) follow(e *Event) error {
	keys, err := Decode[Keys](e)
	if err != nil {
		return faultf(e.Tenant, e.Seq, "%v", err)
	}
	// Otherwise whoever stole a short-lived key could register a lasting one.
	namesOnlyItsRoot := e.Seq == 1 && len(keys.Active) == 1
	if e.Certificate != nil && !namesOnlyItsRoot {
		return faultf(e.Tenant, e.Seq, "a short-lived key cannot change the keys")
	}
	if first := e.Seq == 1 && slices.Contains(keys.Active, e.Authority()); !first {
		if err := r.authorise(e); err != nil {
			return err
		}
	}
	if keys.Previous != r.last().hash {
		return outOfLine(e)
	}
	// Clipping keeps copies of a ring independent.
	r.epochs = append(slices.Clip(r.epochs), epoch{e.Seq, e.Hash, e.Authority(), keys.Active})
	return nil
}

func (r *Keyring) last() epoch {
	if len(r.epochs) == 0 {
		return epoch{}
	}
	return r.epochs[len(r.epochs)-1]
}

// Next returns the event that would make these the active keys.
func (r *Keyring) Next(active []PublicKey) Keys {
	return Keys{Active: active, Previous: r.last().hash}
}

// Active lists the keys that may sign now.
func (r *Keyring) Active() []PublicKey { return slices.Clone(r.last().active) }

// All lists the keys that were ever active, oldest first.
func (r *Keyring) All() (keys []PublicKey) {
	for _, at := range r.epochs {
		for _, key := range at.active {
			if !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// EndorsedBy reports whether key signed one of the ring's events, and with it
// all before. Being listed proves nothing: anyone can list a public key.
func (r *Keyring) EndorsedBy(key PublicKey) bool {
	return slices.ContainsFunc(r.epochs, func(at epoch) bool { return at.signer == key })
}
