package githubsim

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"maps"
	"slices"
	"sync"
)

// An App is the GitHub App registered on the simulator. The manifest flow
// replaces it.
type App struct {
	ID    int64
	Slug  string
	Owner *Account
	// Bot is the author of what the App posts.
	Bot *Account
	// PrivateKey is in PEM form.
	PrivateKey    []byte
	WebhookSecret string
	ClientID      string
	ClientSecret  string
	// CallbackURLs are where sign-in may return to. With none, any address is taken.
	CallbackURLs []string
	Permissions  Permissions
	Events       []string
	// Private keeps the App to its owner: for installing it, and for signing in.
	Private bool
	// Enterprise, if set, is the slug of the enterprise that owns the App in Owner's place.
	Enterprise string
}

// GiveAppTo transfers the App to an enterprise, whose organisations may install it.
func (s *Sim) GiveAppTo(enterprise string) {
	defer s.act()()
	s.app.Enterprise, s.app.Private = enterprise, false
}

func (app App) admits(account *Account) bool {
	_, member := app.Owner.members[account]
	return !app.Private || account == app.Owner || member
}

// Permissions maps a permission's name to "read" or "write".
type Permissions map[string]string

func (p Permissions) allow(name, level string) bool {
	return p[name] == level || p[name] == "write"
}

// Making an RSA key costs as much as a whole test, so simulators share one.
var appKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(err)
	return key
})

func (s *Sim) newApp(slug string, owner *Account) App {
	return App{
		ID: s.nextID(), Slug: slug, Owner: owner, Bot: s.account(slug+"[bot]", "Bot"),
		PrivateKey:    pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(appKey())}),
		WebhookSecret: rand.Text(), ClientID: "Iv23" + rand.Text()[:16], ClientSecret: rand.Text(),
	}
}

func (s *Sim) defaultApp() App {
	app := s.newApp("plumbgate", s.account("acme", "Organization"))
	app.Permissions = Permissions{
		"checks": "write", "pull_requests": "write", "contents": "read",
		"metadata": "read", "merge_queues": "read", "members": "read", "statuses": "write", "issues": "read",
	}
	app.Events = []string{"pull_request", "pull_request_review", "check_run", "check_suite", "merge_group", "push", "repository", "issue_comment"}
	return app
}

// App returns the registered App. At first it is "plumbgate", owned by the
// organisation "acme".
func (s *Sim) App() App {
	defer s.look()()
	return s.app
}

// An Installation is the App installed on one account.
type Installation struct {
	ID      int64
	Account *Account

	sim         *Sim
	permissions Permissions
	selected    map[*Repo]bool // nil for all of the account's repositories
	suspended   bool
	requests    window
	writes      window
}

// Install installs the App on some of an account's repositories or, with none
// given, on all that it has and will have.
func (s *Sim) Install(account *Account, repos ...*Repo) *Installation {
	defer s.act()()
	if s.app.Private && account != s.app.Owner {
		panic("githubsim: a private App installs only on its owner")
	}
	in := &Installation{ID: s.nextID(), Account: account, sim: s, permissions: maps.Clone(s.app.Permissions)}
	if len(repos) > 0 {
		in.selected = map[*Repo]bool{}
	}
	for _, r := range repos {
		in.selected[r] = true
	}
	s.installations = append(s.installations, in)
	in.announce("created")
	return in
}

// Suspend stops the installation's tokens and webhooks.
func (in *Installation) Suspend() {
	defer in.sim.act()()
	in.suspended = true
	in.announce("suspend")
}

// Unsuspend undoes [Installation.Suspend].
func (in *Installation) Unsuspend() {
	defer in.sim.act()()
	in.suspended = false
	in.announce("unsuspend")
}

// Uninstall removes the installation.
func (in *Installation) Uninstall() {
	defer in.sim.act()()
	in.announce("deleted")
	in.sim.installations = slices.DeleteFunc(in.sim.installations, func(other *Installation) bool { return other == in })
}

// Add gives the installation another repository.
func (in *Installation) Add(r *Repo) {
	defer in.sim.act()()
	if in.selected != nil {
		in.selected[r] = true
	}
	in.announceRepo("added", r)
}

// AddAll gives the installation all of the account's repositories, present and future.
func (in *Installation) AddAll() {
	defer in.sim.act()()
	had := in.repos()
	in.selected = nil
	for _, r := range in.repos() {
		if !slices.Contains(had, r) {
			in.announceRepo("added", r)
		}
	}
}

// Remove takes a repository from the installation.
func (in *Installation) Remove(r *Repo) {
	defer in.sim.act()()
	kept := map[*Repo]bool{}
	for _, other := range in.repos() {
		kept[other] = other != r
	}
	in.selected = kept
	in.announceRepo("removed", r)
}

func (in *Installation) covers(r *Repo) bool {
	return r.owner == in.Account && (in.selected == nil || in.selected[r])
}

func (in *Installation) repos() []*Repo {
	var repos []*Repo
	for _, id := range slices.Sorted(maps.Keys(in.sim.repos)) {
		if r := in.sim.repos[id]; in.covers(r) {
			repos = append(repos, r)
		}
	}
	return repos
}

func (in *Installation) announce(action string) {
	in.sim.raise("installation", in, nil, in.Account, object{
		"action": action, "installation": in.wire(), "repositories": wireAll(in.repos(), (*Repo).wireBrief),
	})
}

func (in *Installation) announceRepo(action string, r *Repo) {
	payload := object{
		"action": action, "installation": in.wire(), "repository_selection": in.selection(),
		"repositories_added": []object{}, "repositories_removed": []object{},
	}
	payload["repositories_"+action] = []object{r.wireBrief()}
	in.sim.raise("installation_repositories", in, nil, in.Account, payload)
}

func (in *Installation) selection() string {
	if in.selected == nil {
		return "all"
	}
	return "selected"
}

// installation returns the first installation that matches, or nil.
func (s *Sim) installation(match func(*Installation) bool) *Installation {
	return first(s.installations, match)
}

func first[T any](items []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return nil
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// copies returns what a caller may read without the lock.
func copies[T any](items []*T) []T {
	out := make([]T, len(items))
	for i, item := range items {
		out[i] = *item
	}
	return out
}
