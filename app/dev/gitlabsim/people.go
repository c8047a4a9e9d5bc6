package gitlabsim

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// A Role is what a member may do. Each includes those below it.
type Role int

// The roles, by GitLab's numbers.
const (
	NoAccess   Role = 0
	Guest      Role = 10
	Planner    Role = 15
	Reporter   Role = 20
	Developer  Role = 30
	Maintainer Role = 40
	Owner      Role = 50
)

// A User is a person or a bot.
type User struct {
	ID       int64
	Username string
	Bot      bool
}

// Email is the address on the user's commits.
func (u *User) Email() string {
	return fmt.Sprintf("%d-%s@users.noreply.gitlab.example", u.ID, u.Username)
}

// Signature implements [githost.Person].
func (u *User) Signature() string { return u.Username + " <" + u.Email() + ">" }

// User returns the person with this name, creating them at first use.
func (s *Sim) User(username string) *User {
	defer s.act()()
	return s.user(username, false)
}

// Bot is like [Sim.User] for a service account.
func (s *Sim) Bot(username string) *User {
	defer s.act()()
	return s.user(username, true)
}

func (s *Sim) user(username string, bot bool) *User {
	u := find(s.users, func(u *User) bool { return u.Username == username })
	if u == nil {
		u = &User{ID: s.nextID(), Username: username, Bot: bot}
		s.users = append(s.users, u)
	}
	return u
}

// A Group holds projects and other groups, which inherit its members.
type Group struct {
	ID int64
	// Path is the full one, such as "acme/payments".
	Path string

	sim    *Sim
	parent *Group
	roles  map[*User]Role
	hooks  []*Hook
}

// Group returns the group with this full path, creating it and its parents at first use.
func (s *Sim) Group(path string) *Group {
	defer s.act()()
	return s.group(path)
}

func (s *Sim) group(path string) *Group {
	if g := find(s.groups, func(g *Group) bool { return g.Path == path }); g != nil {
		return g
	}
	g := &Group{Path: path, sim: s, roles: map[*User]Role{}}
	if slash := strings.LastIndex(path, "/"); slash >= 0 {
		g.parent = s.group(path[:slash])
	}
	g.ID = s.nextID()
	s.groups = append(s.groups, g)
	return g
}

// Grant sets someone's role in the group and all below it.
func (g *Group) Grant(u *User, role Role) {
	defer g.sim.act()()
	g.roles[u] = role
}

// lineage is the group and its ancestors, the top-level one last.
func (g *Group) lineage() (groups []*Group) {
	for ; g != nil; g = g.parent {
		groups = append(groups, g)
	}
	return groups
}

func (g *Group) role(u *User) (role Role) {
	for _, ancestor := range g.lineage() {
		role = max(role, ancestor.roles[u])
	}
	return role
}

// shows reports whether someone can see the group: as a member of it, or of any project in it.
func (g *Group) shows(u *User) bool {
	return g.role(u) > NoAccess || slices.ContainsFunc(g.sim.projects, func(p *Project) bool { return p.isUnder(g) && p.role(u) > NoAccess })
}

type token struct {
	user    *User
	scopes  []string
	expires time.Time
}

// Token issues an access token that lasts for so long.
func (s *Sim) Token(u *User, life time.Duration, scopes ...string) string {
	defer s.act()()
	return s.issue(u, life, scopes)
}

// Revoke ends every token of a user.
func (s *Sim) Revoke(u *User) {
	defer s.act()()
	for _, t := range s.tokens {
		if t.user == u {
			t.expires = time.Time{}
		}
	}
}

func (s *Sim) issue(u *User, life time.Duration, scopes []string) string {
	secret := "simulated-" + rand.Text()
	s.tokens[secret] = &token{user: u, scopes: scopes, expires: s.now().Add(life)}
	return secret
}

// liveToken returns the token of a request to the API or to git, or nil.
func (s *Sim) liveToken(r *http.Request) *token {
	_, password, _ := r.BasicAuth()
	bearer, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	for _, secret := range []string{r.Header.Get("Private-Token"), bearer, password} {
		if t := s.tokens[secret]; t != nil && s.now().Before(t.expires) {
			return t
		}
	}
	return nil
}

func (t *token) has(scopes ...string) bool {
	return slices.ContainsFunc(scopes, func(scope string) bool { return slices.Contains(t.scopes, scope) })
}
