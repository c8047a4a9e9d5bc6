package console

import (
	"cmp"
	"slices"

	"github.com/plumbgate/plumbgate/app/server/redact"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// An excerpt is text that an admin can erase.
type excerpt struct {
	Digest chain.Hash
	Text   string
}

func (v viewed) excerpts() (all []excerpt) {
	for digest, found := range v.Excerpts() {
		if found.ErasedBy == 0 {
			all = append(all, excerpt{digest, string(found.Text)})
		}
	}
	slices.SortFunc(all, func(a, b excerpt) int { return cmp.Compare(a.Text, b.Text) })
	return all
}

// chosen is the excerpt that the request names, if that is still there.
func (r *request) chosen(among []excerpt) (excerpt, bool) {
	at := slices.IndexFunc(among, func(x excerpt) bool { return x.Digest.String() == r.Field("excerpt") })
	if at < 0 {
		return excerpt{}, false
	}
	return among[at], true
}

// confirmErase offers the excerpt that the request names, or else all of the event's.
func (c *console) confirmErase(r *request) error {
	v, err := r.viewed()
	if err != nil {
		return err
	}
	excerpts := v.excerpts()
	if x, ok := r.chosen(excerpts); ok {
		excerpts = []excerpt{x}
	}
	return r.show("erase", "Erase an excerpt", struct {
		viewed
		Excerpts   []excerpt
		OutOfReach []string
	}{v, excerpts, redact.OutOfReach()})
}

func (c *console) erase(r *request) (outcome, error) {
	v, err := r.viewed()
	if err != nil {
		return outcome{}, err
	}
	digest, _ := chain.ParseHash(r.Field("excerpt")) // any other text names no excerpt
	if by := v.Excerpts()[digest].ErasedBy; by != 0 {
		return withNotice(r.Path("events", by), info, "It was erased already.", "This is the record of that. Nothing more was done.")
	}
	x, ok := r.chosen(v.excerpts())
	if !ok {
		_ = r.refuse("excerpt", "Choose one of this event's excerpts.")
	}
	reason := r.reason()
	if err := r.faulty(); err != nil {
		return outcome{}, err
	}
	receipt, err := c.Ledger.Erase(r.Context(), r.Tenant, x.Digest, v.About(r.Viewer.Account.Login), reason)
	if err == nil {
		err = redact.Request(r.Context(), c.DB, r.Tenant, receipt.Seq)
	}
	if err != nil {
		return outcome{}, err
	}
	return withNotice(r.Path("events", receipt.Seq), good, "Erased from the ledger.", "Our checks and comments that quoted it are being replaced, and an event will say which could not be. If it held a secret, change that secret.")
}
