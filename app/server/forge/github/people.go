package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	gogithub "github.com/google/go-github/v62/github"
	"golang.org/x/oauth2"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

// permissions are GitHub's coarse ones, in which maintain is write and triage is read.
var permissions = map[string]forge.Permission{"read": forge.Read, "write": forge.Write, "admin": forge.Admin}

func (r *repo) Permission(ctx context.Context, who forge.Account) (forge.Permission, forge.Account, error) {
	if who.Bot = who.Bot || isBotLogin(who.Login); who.Bot {
		return forge.NoPermission, who, nil
	}
	reply, err := get[struct{ Permission string }](ctx, r.client, r.path("collaborators/%s/permission", url.PathEscape(who.Login)))
	return permissions[reply.Permission], who, optional(err)
}

func (r *repo) InTeam(ctx context.Context, team string, who forge.Account) (bool, error) {
	org, slug, _ := strings.Cut(team, "/")
	path := fmt.Sprintf("orgs/%s/teams/%s/memberships/%s", url.PathEscape(org), url.PathEscape(slug), url.PathEscape(who.Login))
	membership, err := get[struct{ State string }](ctx, r.client, path)
	return membership.State == "active", optional(err)
}

// Identities come from someone's profile, and from their latest commits to the repository.
func (r *repo) Identities(ctx context.Context, who forge.Account) ([]forge.Identity, error) {
	profile, err := get[forge.Identity](ctx, r.client, "users/"+url.PathEscape(who.Login))
	if optional(err) != nil {
		return nil, err
	}
	commits, err := get[[]commit](ctx, r.client, r.path("commits?per_page=100&author=%s", url.QueryEscape(who.Login)))
	identities := []forge.Identity{profile}
	for _, c := range commits {
		if who.Is(c.Author.Login) {
			identities = append(identities, c.Commit.Author)
		}
	}
	return identities, optional(err)
}

// OAuth implements [forge.SignIn].
func (a *App) OAuth() oauth2.Config {
	login := a.config.Host.Web.JoinPath("login", "oauth").String()
	return oauth2.Config{
		ClientID: a.config.ClientID, ClientSecret: a.config.ClientSecret,
		Endpoint: oauth2.Endpoint{AuthURL: login + "/authorize", TokenURL: login + "/access_token", AuthStyle: oauth2.AuthStyleInParams},
	}
}

// User implements [forge.SignIn].
func (a *App) User(token string) forge.User {
	transport := &oauth2.Transport{Source: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token})}
	// Only RoundTrip is passed on: at a timeout net/http would call CancelRequest, which logs that it is deprecated.
	return user{a.config.Host.client(struct{ http.RoundTripper }{transport})}
}

type user struct{ *client }

func (u user) Account(ctx context.Context) (forge.Account, error) {
	self, err := get[account](ctx, u.client, "user")
	return self.neutral(), err
}

func (u user) Access(ctx context.Context, self forge.Account, in forge.Installation) (access forge.Access, err error) {
	if access.Owner, err = u.owns(ctx, self, in.Account); err != nil || access.Owner {
		return access, err
	}
	err = pages(ctx, u.client, fmt.Sprintf("user/installations/%d/repositories", in.ID), func(page struct{ Repositories []repository }) bool {
		for _, repo := range page.Repositories {
			access.Repos = append(access.Repos, repo.ID)
		}
		return true
	})
	return access, hidden(err)
}

// owns goes by id, since another account can take a login that was given up.
func (u user) owns(ctx context.Context, self, owned forge.Account) (bool, error) {
	if self.ID == owned.ID {
		return true, nil
	}
	membership, err := get[struct {
		State, Role  string
		Organization account
	}](ctx, u.client, "user/memberships/orgs/"+url.PathEscape(owned.Login))
	return membership.State == "active" && membership.Role == "admin" && membership.Organization.ID == owned.ID, hidden(err)
}

// hidden takes any 403 but a rate limit as a lack of access. One organisation's SAML
// or IP allow list must not keep a person from seeing the others.
func hidden(err error) error {
	if refusal, ok := errors.AsType[*gogithub.ErrorResponse](err); ok && refusal.Response.StatusCode == http.StatusForbidden {
		return nil
	}
	return optional(err)
}
