package chain

import (
	"cmp"
	"maps"
	"slices"
)

// A walk makes the checks that depend on the order of events.
type walk struct {
	Summary
	verifier *Verifier

	trusted     bool
	checkpoints []Checkpoint // those not yet reached, by seq
	met         []Checkpoint
	kernels     map[Hash]bool
	// emptied has the first seq to use each excerpt that is gone, and erased
	// those that an event accounts for.
	emptied map[tombstone]int64
	erased  map[tombstone]bool
}

// A tombstone is an excerpt and the seq of the event that erased it.
type tombstone struct {
	digest Hash
	by     int64
}

func newWalk(v *Verifier) *walk {
	checkpoints := slices.DeleteFunc(slices.Clone(v.Checkpoints), func(c Checkpoint) bool { return c.Tenant != v.Tenant })
	slices.SortFunc(checkpoints, func(a, b Checkpoint) int { return cmp.Compare(a.Seq, b.Seq) })
	return &walk{
		verifier: v, trusted: len(v.Trusted) == 0, checkpoints: checkpoints,
		kernels: map[Hash]bool{{}: true}, emptied: map[tombstone]int64{}, erased: map[tombstone]bool{},
	}
}

func (w *walk) faultf(seq int64, format string, args ...any) error {
	return faultf(w.verifier.Tenant, seq, format, args...)
}

func (w *walk) page(opened *openedPage) error {
	if opened.page == nil {
		return opened.err
	}
	for digest, code := range opened.page.Kernels {
		w.kernels[digest] = Sum(code) == digest
	}
	for i, record := range opened.page.Records {
		switch next := w.Seq + 1; {
		case record.Seq > next:
			return w.faultf(next, "the event was removed: the next row is seq %d", record.Seq)
		case record.Seq < next:
			return w.faultf(record.Seq, "the row was inserted: seq %d comes next", next)
		case i == len(opened.events):
			return opened.err
		}
		if err := w.step(opened.events[i]); err != nil {
			return err
		}
	}
	w.noteEmptied(opened)
	if w.verifier.Verified != nil {
		return w.verifier.Verified(opened.page)
	}
	return nil
}

func (w *walk) step(e *Event) error {
	if e.Tenant != w.verifier.Tenant {
		return w.faultf(e.Seq, "the row was inserted from the chain of %q", e.Tenant)
	}
	if err := w.Keys.Admit(e); err != nil {
		return err
	}
	if e.Prev != w.Hash {
		return w.faultf(e.Seq, "it does not follow the event before it, so one of the two was replaced")
	}
	if !w.kernels[e.Kernel] {
		return w.faultf(e.Seq, "kernel %s is missing or does not match its digest", e.Kernel.Short())
	}
	if err := cmp.Or(w.noteCertificate(e), w.noteErasure(e), w.meetCheckpoints(e)); err != nil {
		return err
	}
	w.trusted = w.trusted || slices.Contains(w.verifier.Trusted, e.Authority())
	w.Seq, w.Hash = e.Seq, e.Hash
	return nil
}

// noteCertificate refuses a key that was used after it expired. Its holder can date
// an event as they like, but only the root can date a certificate.
func (w *walk) noteCertificate(e *Event) error {
	if w.hasOutlived(e.Certificate) {
		return w.faultf(e.Seq, "its short-lived key had expired before the key of an earlier event was certified")
	}
	if e.Certificate != nil {
		w.lastCertified = max(w.lastCertified, e.Certificate.From)
	}
	return nil
}

func (w *walk) meetCheckpoints(e *Event) error {
	for len(w.checkpoints) > 0 && w.checkpoints[0].Seq <= e.Seq {
		checkpoint := w.checkpoints[0]
		if checkpoint.Hash != e.Hash {
			return w.faultf(e.Seq, "a checkpoint has the hash %s here, so the chain was rebuilt", checkpoint.Hash.Short())
		}
		w.met, w.checkpoints = append(w.met, checkpoint), w.checkpoints[1:]
	}
	return nil
}

func (w *walk) noteErasure(e *Event) error {
	if !e.Is(Erasure{}) {
		return nil
	}
	erasure, err := Decode[Erasure](e)
	for _, digest := range erasure.Excerpts {
		w.erased[tombstone{digest, e.Seq}] = true
	}
	return err
}

func (w *walk) noteEmptied(opened *openedPage) {
	if len(w.newlyEmptied(opened.page.Excerpts)) == 0 {
		return
	}
	for _, e := range opened.events {
		for _, gone := range w.newlyEmptied(e.Excerpts()) {
			w.emptied[gone] = e.Seq
		}
	}
}

func (w *walk) newlyEmptied(excerpts map[Hash]Excerpt) (found []tombstone) {
	for digest, excerpt := range excerpts {
		if gone := (tombstone{digest, excerpt.ErasedBy}); gone.by != 0 && w.emptied[gone] == 0 {
			found = append(found, gone)
		}
	}
	return found
}

// finish makes the checks that only the whole chain can pass.
func (w *walk) finish() error {
	if len(w.checkpoints) > 0 {
		last := w.checkpoints[len(w.checkpoints)-1]
		return w.faultf(w.Seq+1, "the tail was cut off: a checkpoint shows that the chain reached seq %d", last.Seq)
	}
	if w.Seq == 0 {
		return w.faultf(1, "the chain has no events")
	}
	if !w.trusted {
		return w.faultf(1, "no event is signed by a trusted key: the chain was rebuilt under another key, or the key given is not this ledger's")
	}
	for _, checkpoint := range w.met {
		if !checkpoint.SignedByAny(w.Keys.All()) {
			return w.faultf(checkpoint.Seq, "the checkpoint for it is not signed by a key of this chain")
		}
	}
	byFirstUse := func(a, b tombstone) int { return cmp.Compare(w.emptied[a], w.emptied[b]) }
	for _, gone := range slices.SortedFunc(maps.Keys(w.emptied), byFirstUse) {
		if !w.erased[gone] {
			return w.faultf(w.emptied[gone], "excerpt %s was erased with no erasure event", gone.digest.Short())
		}
	}
	w.Erased, w.Checkpoints = len(w.emptied), len(w.met)
	return nil
}
