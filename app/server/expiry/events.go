package expiry

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/ledger/chain"
)

// A Waiver is the warning that one is about to expire.
type Waiver struct {
	Waiver fact.Waiver `json:"waiver"`
	// Repos are those in which it held then.
	Repos []string `json:"repos"`
}

// Type implements [chain.Body].
func (Waiver) Type() chain.Type {
	return chain.Type{Kind: chain.KindEnforcement, Name: "waiver.expiring"}
}

func (w Waiver) String() string {
	const mostNamed = 3
	repos := strings.Join(w.Repos[:min(len(w.Repos), mostNamed)], ", ")
	if len(w.Repos) > mostNamed {
		repos += fmt.Sprintf(" and %d more", len(w.Repos)-mostNamed)
	}
	scope := cmp.Or(w.Waiver.Path, w.Waiver.Node, "all code")
	return fmt.Sprintf("The waiver of %s for %s in %s ends after %s. Its reason: %s", w.Waiver.Rule, scope, repos, w.Waiver.Expires, w.Waiver.Reason)
}

// A Key is the warning that an agent's key is about to expire.
type Key struct {
	ID      int64     `json:"id"`
	Name    string    `json:"name"`
	Expires time.Time `json:"expires"`
}

// Type implements [chain.Body].
func (Key) Type() chain.Type {
	return chain.Type{Kind: chain.KindEnforcement, Name: "agent_key.expiring"}
}

func (k Key) String() string {
	return fmt.Sprintf("The key %s stops working on %s UTC. Revoke it and issue the name again.", k.Name, k.Expires.Format("2006-01-02 at 15:04"))
}
