// Package gitlab is the [forge.Forge] of a GitLab, at any tier. It acts as one
// bot user, through one access token, for some top-level groups.
//
// GitLab has nothing like a required check. A commit status is a job in a
// pipeline, and blocks only while that pipeline is the merge request's latest, so
// most of what is particular here lies in status.go.
package gitlab

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/app/server/metrics"
	"github.com/plumbgate/plumbgate/app/server/settings"
)

// WebhookPath is where the server receives GitLab's deliveries.
const WebhookPath = "/webhook/gitlab"

// firstID is added to the ids of groups and projects.
const firstID = forge.IDRange

// A GitLab is one server, reached with one token.
type GitLab struct {
	config    settings.GitLab
	publicURL string
	metrics   *metrics.Metrics
	log       *slog.Logger
	root      *url.URL
	transport http.RoundTripper
	api       *api.Client
	// pipelineEvents holds the key of the first event of each recent pipeline.
	pipelineEvents *lru.Cache[int64, string]

	mu sync.Mutex
	// botID is the token's user, and zero until it has been asked for.
	botID int64
	// groups holds the served groups that were found, by their paths in lower case.
	groups       map[string]forge.Installation
	tokenChecked time.Time
	// unlicensed holds when each project was last seen to lack external status checks.
	unlicensed map[int64]time.Time
}

// New calls nothing yet. GitLab reaches the server at publicURL.
func New(config settings.GitLab, publicURL string, m *metrics.Metrics, log *slog.Logger) (*GitLab, error) {
	root, err := url.Parse(strings.TrimSuffix(strings.TrimRight(config.URL, "/"), "/api/v4"))
	if err != nil {
		return nil, fmt.Errorf("GitLab's address: %w", err)
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 32
	g := &GitLab{
		config: config, publicURL: publicURL, metrics: m, log: log, root: root, transport: transport,
		groups: map[string]forge.Installation{}, unlicensed: map[int64]time.Time{},
	}
	if g.pipelineEvents, err = lru.New[int64, string](rememberedPipelines); err != nil {
		return nil, err
	}
	g.api, err = g.connect(api.AccessTokenAuthSource{Token: string(config.Token)})
	return g, err
}

// Site implements [forge.Forge].
func (g *GitLab) Site() forge.Site {
	return forge.Site{
		Name: "GitLab", URL: g.root.String(), FirstID: firstID, CentralRepo: "plumbgate-policy", ResolvesThreads: true,
		PullNoun: "merge request", PullSign: "!", PullPath: "-/merge_requests", CommitPath: "-/commit", FilePath: "-/blob",
	}
}

// Serves implements [forge.Forge].
func (g *GitLab) Serves(_ context.Context, account forge.Account) (bool, error) {
	return slices.ContainsFunc(g.config.Groups, account.Is), nil
}

// Installations reads each served group afresh. Since every sweep calls it, it also watches the token.
func (g *GitLab) Installations(ctx context.Context) (installations []forge.Installation, err error) {
	g.watchToken(ctx)
	for _, path := range g.config.Groups {
		installation, readErr := g.readGroup(ctx, path)
		if err = errors.Join(err, readErr); readErr == nil {
			installations = append(installations, installation)
		}
	}
	return installations, err
}

func (g *GitLab) readGroup(ctx context.Context, path string) (forge.Installation, error) {
	group, err := result(g.api.Groups.GetGroup(path, &api.GetGroupOptions{WithProjects: new(false)}, api.WithContext(ctx))) //nolint:staticcheck // by default the reply lists projects
	if err != nil {
		return forge.Installation{}, fmt.Errorf("read the group %s: %w", path, err)
	}
	installation := forge.Installation{ID: firstID + group.ID, Account: forge.Account{ID: firstID + group.ID, Login: group.FullPath}}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.groups[strings.ToLower(path)] = installation
	return installation, nil
}

// groupOf finds the top-level group of a project's path. The error is
// [forge.ErrIgnored] if that group is not served.
func (g *GitLab) groupOf(ctx context.Context, fullName string) (forge.Installation, error) {
	path := topGroup(fullName)
	if served, _ := g.Serves(ctx, forge.Account{Login: path}); !served {
		g.log.Warn("ignored a group that PLUMBGATE_GITLAB_GROUPS does not name", "group", path)
		return forge.Installation{}, forge.ErrIgnored
	}
	g.mu.Lock()
	installation, known := g.groups[path]
	g.mu.Unlock()
	if known {
		return installation, nil
	}
	return g.readGroup(ctx, path)
}

func topGroup(fullName string) string {
	path, _, _ := strings.Cut(strings.ToLower(fullName), "/")
	return path
}

// bot returns the id of the token's user.
func (g *GitLab) bot(ctx context.Context) (int64, error) {
	g.mu.Lock()
	known := g.botID
	g.mu.Unlock()
	if known != 0 {
		return known, nil
	}
	user, err := result(g.api.Users.CurrentUser(api.WithContext(ctx)))
	if err != nil {
		return 0, fmt.Errorf("ask whose token this is: %w", err)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.botID = user.ID
	return user.ID, nil
}

// Client implements [forge.Forge].
func (g *GitLab) Client(installation int64) forge.Client { return group{g, installation - firstID} }

// A group is a top-level one, by GitLab's own id.
type group struct {
	*GitLab
	id int64
}

// Repositories is complete while the token's user is in the group itself, and not just in some of its projects.
func (g group) Repositories(ctx context.Context) ([]forge.Repository, bool, error) {
	projects, err := listProjects(ctx, g.api, g.id, nil)
	if err != nil {
		return nil, false, err
	}
	bot, err := g.bot(ctx)
	if err != nil {
		return nil, false, err
	}
	_, err = result(g.api.GroupMembers.GetInheritedGroupMember(g.id, bot, api.WithContext(ctx)))
	return convert(projects, g.repository), err == nil, optional(err)
}

// listProjects leaves out those that other groups have shared with this one.
func listProjects(ctx context.Context, client *api.Client, group int64, leastRole *api.AccessLevelValue) ([]*api.Project, error) {
	return all(ctx, func(page ...api.RequestOptionFunc) ([]*api.Project, *api.Response, error) {
		return client.Groups.ListGroupProjects(group, &api.ListGroupProjectsOptions{
			ListOptions: fullPage, IncludeSubGroups: new(true), WithShared: new(false), MinAccessLevel: leastRole, OrderBy: new("id"), Sort: new("asc"),
		}, page...)
	})
}

func (g group) Repository(ctx context.Context, fullName string) (forge.Repository, error) {
	return g.readProject(ctx, fullName)
}

// readProject takes a project's path, or GitLab's own id.
func (g *GitLab) readProject(ctx context.Context, name any) (forge.Repository, error) {
	found, err := result(g.api.Projects.GetProject(name, nil, api.WithContext(ctx)))
	if err != nil {
		return forge.Repository{}, err
	}
	return g.repository(found), nil
}

func (g group) Repo(repository forge.Repository) forge.Repo { return g.project(repository) }

// ForgetToken has nothing to forget: the token is the operator's.
func (group) ForgetToken() {}

// repository counts an internal project as private, so that a public one never quotes it.
func (g *GitLab) repository(p *api.Project) forge.Repository {
	return forge.Repository{
		ID: firstID + p.ID, FullName: p.PathWithNamespace, DefaultBranch: p.DefaultBranch, CloneURL: g.cloneURL(p.PathWithNamespace, p.HTTPURLToRepo),
		Private: p.Visibility != api.PublicVisibility, Archived: p.Archived,
	}
}

// cloneURL keeps the token on the host that the operator named, whatever GitLab calls itself.
func (g *GitLab) cloneURL(fullName, reported string) string {
	address, err := url.Parse(reported)
	if err == nil && address.Scheme == g.root.Scheme && strings.EqualFold(address.Hostname(), g.root.Hostname()) {
		return reported
	}
	return g.root.JoinPath(fullName + ".git").String()
}
