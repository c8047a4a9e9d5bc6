package githubsim

import (
	"fmt"
	"strings"
)

// An Account is a person, a bot or an organisation.
type Account struct {
	ID    int64
	Login string
	// Type is "User", "Bot" or "Organization".
	Type string

	sim     *Sim
	members map[*Account]bool // true for an owner of the organisation
	teams   map[string]map[*Account]bool
}

// A Role is what someone may do in a repository.
type Role int

// The roles, each including those before it.
const (
	NoAccess Role = iota
	Read
	Triage
	Write
	Maintain
	Admin
)

// String returns GitHub's role_name.
func (r Role) String() string {
	return [...]string{"none", "read", "triage", "write", "maintain", "admin"}[r]
}

// legacy returns the coarser permission that GitHub reports beside role_name.
func (r Role) legacy() string {
	return [...]string{"none", "read", "read", "write", "write", "admin"}[r]
}

// User returns the person with this login, creating them at first use.
func (s *Sim) User(login string) *Account {
	defer s.act()()
	return s.account(login, "User")
}

// Org returns the organisation with this login, creating it at first use.
func (s *Sim) Org(login string) *Account {
	defer s.act()()
	return s.account(login, "Organization")
}

// Bot returns the account of another App, whose login is name+"[bot]".
func (s *Sim) Bot(name string) *Account {
	defer s.act()()
	return s.account(name+"[bot]", "Bot")
}

func (s *Sim) account(login, kind string) *Account {
	key := strings.ToLower(login)
	if s.accounts[key] == nil {
		s.accounts[key] = &Account{
			ID: s.nextID(), Login: login, Type: kind, sim: s,
			members: map[*Account]bool{}, teams: map[string]map[*Account]bool{},
		}
	}
	return s.accounts[key]
}

// Email returns the address on the account's commits, by which GitHub also
// recognises it in a Co-authored-by trailer.
func (a *Account) Email() string {
	return fmt.Sprintf("%d+%s@users.noreply.github.com", a.ID, a.Login)
}

// Signature implements [githost.Person].
func (a *Account) Signature() string { return a.Login + " <" + a.Email() + ">" }

// AddOwner makes someone an owner of the organisation, and so an admin of each
// of its repositories.
func (a *Account) AddOwner(person *Account) {
	defer a.sim.act()()
	a.members[person] = true
}

// AddTeam adds people to a team of the organisation, and to the organisation.
func (a *Account) AddTeam(slug string, people ...*Account) {
	defer a.sim.act()()
	if a.teams[slug] == nil {
		a.teams[slug] = map[*Account]bool{}
	}
	for _, person := range people {
		a.teams[slug][person] = true
		if _, member := a.members[person]; !member {
			a.members[person] = false
		}
	}
}
