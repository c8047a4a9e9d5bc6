package forge

import (
	"context"
	"strings"

	"golang.org/x/oauth2"
)

// People answers questions about someone, with the server's own credentials.
// Someone whom the forge does not know has no rights, and is no error.
type People interface {
	// Permission is what someone may do in the repository. A bot may be known as
	// one only here, so it also returns the account as the forge has it.
	Permission(ctx context.Context, who Account) (Permission, Account, error)
	// InTeam reports whether someone is an active member of "org/team" on GitHub,
	// or of the group with that path on GitLab.
	InTeam(ctx context.Context, team string, who Account) (bool, error)
	// Identities are the names and addresses that someone is seen to use.
	Identities(ctx context.Context, who Account) ([]Identity, error)
}

// An Account is a person, a bot, an organisation or a group.
type Account struct {
	ID    int64  `json:"id"`
	Login string `json:"login"`
	Bot   bool   `json:"bot,omitempty"`
}

// Is reports whether login names this account. Logins ignore case.
func (a Account) Is(login string) bool { return login != "" && strings.EqualFold(a.Login, login) }

// An Identity is a name and an address, as git and a profile have them.
type Identity struct {
	Name, Email string
}

// A Permission includes all those below it.
type Permission int

// Write is GitLab's Developer, and Admin its Maintainer: the least that can
// push a branch, and the least that can change what blocks a merge.
const (
	NoPermission Permission = iota
	Read
	Write
	Admin
)

// CallbackPath is where a forge returns someone who has signed in.
const CallbackPath = "/auth/callback"

// SignIn lets people prove who they are, and has the forge say what they may see.
type SignIn interface {
	// OAuth is the server's client, for the code flow with PKCE. It has no
	// RedirectURL, and no ClientID if the operator has set up none.
	OAuth() oauth2.Config
	// User returns the client of a person's own access token.
	User(token string) User
}

// A User asks as one person. The error is [ErrUnauthorized] once their token has ended.
type User interface {
	Account(ctx context.Context) (Account, error)
	// Access is what the person, whose account is self, may see of an installation.
	Access(ctx context.Context, self Account, installation Installation) (Access, error)
}

// Access is what someone may see of one installation.
type Access struct {
	// Owner marks those who own its account, and see all of it.
	Owner bool
	// Repos are the ids of the repositories whose code anyone else may read as a member.
	Repos []int64
}
