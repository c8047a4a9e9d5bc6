package auth

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

// Recheck is how long access that the forge has withdrawn can last here.
const Recheck = time.Minute

// A Viewer is someone who is signed in.
type Viewer struct {
	Account forge.Account `json:"account"`
	// Grants holds one for each tenant of which they may see anything.
	Grants []Grant `json:"grants"`
	// FormToken shows that a form came from a page that was served to this session.
	FormToken string `json:"form_token"`

	credential
}

// A Grant is what someone may see of one tenant.
type Grant struct {
	Tenant string `json:"tenant"`
	// Admin marks the account's owners. They see all of the chain, including
	// the events of no repository, and of those that are gone.
	Admin   bool    `json:"admin"`
	RepoIDs []int64 `json:"repos"`
}

// Grant returns what the viewer may see of a tenant, if anything.
func (v *Viewer) Grant(tenant string) (Grant, bool) {
	at := slices.IndexFunc(v.Grants, func(g Grant) bool { return g.Tenant == tenant })
	if at < 0 {
		return Grant{}, false
	}
	return v.Grants[at], true
}

// Site is the forge that signed the viewer in, which hosts all that they may see.
func (v *Viewer) Site() forge.Site { return v.provider.Site() }

// Sent reports whether a form's token is the viewer's.
func (v *Viewer) Sent(token string) bool { return same(v.FormToken, token) }

// Sees reports whether the grant covers a repository. Zero stands for the whole tenant.
func (g Grant) Sees(repo int64) bool { return g.Admin || slices.Contains(g.RepoIDs, repo) }

// Repos is the grant as the ledger's queries take it: nil for every repository.
func (g Grant) Repos() []int64 {
	if g.Admin {
		return nil
	}
	return append([]int64{}, g.RepoIDs...)
}

// Identity says whose session a request has, without asking the forge, and so
// grants nothing. The error is [ErrSignedOut] if it has none.
func (a *Authenticator) Identity(r *http.Request) (*Viewer, error) {
	s, err := a.load(r)
	if err != nil {
		return nil, err
	}
	s.Viewer.Grants = nil
	return &s.Viewer, nil
}

// Viewer says who sent a request, and what they may see. The error is [ErrSignedOut] if nobody did.
func (a *Authenticator) Viewer(r *http.Request) (*Viewer, error) {
	s, err := a.load(r)
	if err != nil {
		return nil, err
	}
	if a.now().Sub(s.Checked).Abs() < Recheck {
		return &s.Viewer, nil
	}
	fresh, err, _ := a.rechecks.Do(s.secret, func() (any, error) { return &s.Viewer, a.recheck(r.Context(), s) })
	if err != nil {
		return nil, err
	}
	return fresh.(*Viewer), nil
}

// recheck outlives the request that began it, since others may be waiting for it.
func (a *Authenticator) recheck(ctx context.Context, s *session) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), forgeTimeout)
	defer cancel()
	err := a.ask(ctx, s)
	if errors.Is(err, forge.ErrUnauthorized) {
		return errors.Join(ErrSignedOut, a.end(ctx, s.credential))
	} else if err != nil {
		return err
	}
	return a.update(ctx, s)
}

// ask has the forge say whose token a session holds, and what they may see.
func (a *Authenticator) ask(ctx context.Context, s *session) error {
	installations, err := a.inventory.Installations(ctx)
	if err != nil {
		return err
	}
	user := s.provider.User(s.Token)
	s.Viewer, s.Checked = Viewer{FormToken: hex.EncodeToString(s.derive("form")), credential: s.credential}, a.now()
	if s.Viewer.Account, err = user.Account(ctx); err != nil {
		return fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	for _, installation := range installations {
		if !s.provider.Site().Owns(installation.ID) {
			continue
		}
		access, err := user.Access(ctx, s.Viewer.Account, installation.OnForge())
		grant := Grant{Tenant: installation.Tenant, Admin: access.Owner, RepoIDs: access.Repos}
		if err != nil {
			return fmt.Errorf("%w: %w", ErrUnreachable, err)
		}
		if grant.Admin || len(grant.RepoIDs) > 0 {
			s.Viewer.Grants = append(s.Viewer.Grants, grant)
		}
	}
	return nil
}
