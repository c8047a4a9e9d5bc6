package keys

import (
	"time"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

// Issued records a new key. The Subject's Actor issued it.
type Issued struct {
	ID    int64    `json:"id"`
	Name  string   `json:"name"`
	All   bool     `json:"all_repos,omitempty"`
	Repos []string `json:"repos,omitempty"`
	// Expires is zero for a key that release 1.0.0 issued.
	Expires time.Time `json:"expires,omitzero"`
}

// Type implements [chain.Body].
func (Issued) Type() chain.Type { return chain.Type{Kind: chain.KindChange, Name: "agent_key.issued"} }

// Revoked records the end of a key. The Subject's Actor revoked it.
type Revoked struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
}

// Type implements [chain.Body].
func (Revoked) Type() chain.Type {
	return chain.Type{Kind: chain.KindChange, Name: "agent_key.revoked"}
}
