package settings

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// GitLab holds the settings of a GitLab. The server works for one once they name a token.
type GitLab struct {
	URL      string   `name:"gitlab-url" env:"PLUMBGATE_GITLAB_URL" default:"https://gitlab.com" help:"The root of a self-managed GitLab."`
	Groups   []string `name:"gitlab-groups" env:"PLUMBGATE_GITLAB_GROUPS" help:"The top-level GitLab groups to serve, comma-separated. Each is a tenant."`
	ClientID string   `name:"gitlab-client-id" env:"PLUMBGATE_GITLAB_CLIENT_ID" help:"The id of a GitLab OAuth application, for signing in to the console."`

	Token         Secret `kong:"-"` // PLUMBGATE_GITLAB_TOKEN
	WebhookSecret Secret `kong:"-"` // PLUMBGATE_GITLAB_WEBHOOK_SECRET
	ClientSecret  Secret `kong:"-"` // PLUMBGATE_GITLAB_CLIENT_SECRET
}

// IsSet reports whether the server is to work for a GitLab.
func (g *GitLab) IsSet() bool { return g.Token != "" }

// Load reads the secrets from the environment, tidies the groups, and names the first setting that cannot work.
func (g *GitLab) Load() error {
	g.Token = Secret(os.Getenv("PLUMBGATE_GITLAB_TOKEN"))
	g.WebhookSecret = Secret(os.Getenv("PLUMBGATE_GITLAB_WEBHOOK_SECRET"))
	g.ClientSecret = Secret(os.Getenv("PLUMBGATE_GITLAB_CLIENT_SECRET"))
	for i, group := range g.Groups {
		if g.Groups[i] = strings.Trim(group, " /"); strings.Contains(g.Groups[i], "/") {
			return fmt.Errorf("PLUMBGATE_GITLAB_GROUPS takes the paths of top-level groups, such as acme, and not %q", group)
		}
	}
	g.Groups = slices.DeleteFunc(g.Groups, func(group string) bool { return group == "" })
	given := []bool{g.Token != "", g.WebhookSecret != "", len(g.Groups) > 0}
	switch {
	case slices.Contains(given, true) && slices.Contains(given, false):
		return errors.New("set all of PLUMBGATE_GITLAB_TOKEN, PLUMBGATE_GITLAB_WEBHOOK_SECRET and PLUMBGATE_GITLAB_GROUPS, or none of them")
	case (g.ClientID == "") != (g.ClientSecret == ""):
		return errors.New("set both PLUMBGATE_GITLAB_CLIENT_ID and PLUMBGATE_GITLAB_CLIENT_SECRET, or neither")
	case !isWebAddress(g.URL):
		return errors.New("PLUMBGATE_GITLAB_URL must be an http or https address")
	}
	return nil
}
