package github

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bradleyfalzon/ghinstallation/v2"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/metrics"
	"github.com/plumbgate/plumbgate/engine/policy"
)

// Config is an App's credentials, and whom it works for.
type Config struct {
	Host Host
	ID   int64
	// PrivateKey is in PEM form.
	PrivateKey                            string
	WebhookSecret, ClientID, ClientSecret string
	// Accounts are the logins to serve. None means the App's owner.
	Accounts []string
}

// An App is the GitHub App itself.
type App struct {
	config    Config
	client    *client
	transport http.RoundTripper
	metrics   *metrics.Metrics

	mu            sync.Mutex
	owner         *account
	installations map[int64]*installation
}

var _ forge.Forge = (*App)(nil)

// New returns the App with these credentials. It calls nothing yet.
func New(config Config, m *metrics.Metrics) (*App, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 32
	app := &App{config: config, transport: transport, metrics: m, installations: map[int64]*installation{}}
	signer, err := ghinstallation.NewAppsTransport(app.limiter("app"), config.ID, []byte(config.PrivateKey))
	if err != nil {
		return nil, fmt.Errorf("the App's private key: %w", err)
	}
	app.client = config.Host.client(signer)
	return app, nil
}

func (a *App) limiter(identity string) *limiter {
	return &limiter{next: a.transport, identity: identity, metrics: a.metrics}
}

// Site implements [forge.Forge].
func (a *App) Site() forge.Site {
	return forge.Site{
		Name: "GitHub", URL: a.config.Host.Web.String(), AppID: a.config.ID, CentralRepo: policy.CentralRepo, HasButtons: true,
		PullNoun: "pull request", PullSign: "#", PullPath: "pull", CommitPath: "commit", FilePath: "blob",
	}
}

// Serves implements [forge.Forge].
func (a *App) Serves(ctx context.Context, account forge.Account) (bool, error) {
	if listed := a.config.Accounts; len(listed) > 0 {
		return slices.ContainsFunc(listed, func(login string) bool { return account.Is(strings.TrimSpace(login)) }), nil
	}
	owner, err := a.ownerOnce(ctx)
	switch {
	case err != nil:
		return false, err
	case owner.Login == "" && owner.ID != 0:
		return true, nil // an enterprise's App, which only its own organisations can install
	}
	// The id outlives a change of name.
	return account.Is(owner.Login) || owner.ID != 0 && account.ID == owner.ID, nil
}

func (a *App) ownerOnce(ctx context.Context) (account, error) {
	a.mu.Lock()
	known := a.owner
	a.mu.Unlock()
	if known != nil {
		return *known, nil
	}
	app, err := get[struct{ Owner account }](ctx, a.client, "app")
	if err != nil {
		return account{}, fmt.Errorf("ask who owns the App: %w", err)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.owner = &app.Owner
	return app.Owner, nil
}

// Installations implements [forge.Forge].
func (a *App) Installations(ctx context.Context) ([]forge.Installation, error) {
	installs, err := list[install](ctx, a.client, "app/installations")
	return convert(installs, install.neutral), err
}

// Client implements [forge.Forge]. Each installation has its own token and rate limit.
func (a *App) Client(id int64) forge.Client { return a.installation(id) }

func (a *App) installation(id int64) *installation {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.installations[id] == nil {
		tokens := &tokens{app: a, installation: id, next: a.limiter(strconv.FormatInt(id, 10))}
		a.installations[id] = &installation{client: a.config.Host.client(tokens), app: a, tokens: tokens}
	}
	return a.installations[id]
}

// An installation calls GitHub on behalf of one account.
type installation struct {
	*client
	app    *App
	tokens *tokens
}

func (i *installation) Repositories(ctx context.Context) (repos []forge.Repository, complete bool, err error) {
	type listing struct {
		Repositories []repository `json:"repositories"`
		Selection    string       `json:"repository_selection"`
	}
	err = pages(ctx, i.client, "installation/repositories", func(page listing) bool {
		repos, complete = append(repos, convert(page.Repositories, repository.neutral)...), page.Selection == "all"
		return true
	})
	return repos, complete, err
}

func (i *installation) Repository(ctx context.Context, fullName string) (forge.Repository, error) {
	seen, err := get[repository](ctx, i.client, "repos/"+fullName)
	return seen.neutral(), err
}

func (i *installation) Repo(known forge.Repository) forge.Repo {
	return &repo{installation: i, known: known}
}

func (i *installation) ForgetToken() { i.tokens.doubt() }
