package gitlab

import (
	"context"
	"fmt"
	"regexp"

	api "gitlab.com/gitlab-org/api/client-go/v3"
	"golang.org/x/oauth2"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

// botName fits the users that GitLab makes for access tokens and service accounts.
var botName = regexp.MustCompile(`^((project|group)_\d+_bot|service_account_)`)

// account knows a bot only by its name. Most replies say no more.
func account(id int64, username string) forge.Account {
	return forge.Account{ID: id, Login: username, Bot: botName.MatchString(username)}
}

func accountOf(user *api.BasicUser) forge.Account {
	if user == nil {
		return forge.Account{}
	}
	return account(user.ID, user.Username)
}

// Permission counts the server's own user as a bot, which on GitLab.com Free is an ordinary account.
func (p *project) Permission(ctx context.Context, who forge.Account) (forge.Permission, forge.Account, error) {
	member, err := result(p.api.ProjectMembers.GetInheritedProjectMember(p.id, who.ID, api.WithContext(ctx)))
	if err != nil || !isActive(member.State) {
		return forge.NoPermission, who, optional(err)
	}
	user, err := p.profile(ctx, who)
	if err != nil {
		return forge.NoPermission, who, err
	}
	bot, err := p.bot(ctx)
	who.Bot = who.Bot || user.Bot || who.ID == bot
	return permissionOf(member.AccessLevel), who, err
}

// isActive is false for a member who is blocked, or still waits to be let in.
func isActive(state string) bool { return state == "active" || state == "" }

func permissionOf(role api.AccessLevelValue) forge.Permission {
	switch {
	case role >= api.MaintainerPermissions:
		return forge.Admin
	case role >= api.DeveloperPermissions:
		return forge.Write
	case role >= api.ReporterPermissions:
		return forge.Read
	}
	return forge.NoPermission
}

// profile is empty for someone whom GitLab does not show.
func (p *project) profile(ctx context.Context, who forge.Account) (api.User, error) {
	user, err := result(p.api.Users.GetUser(who.ID, nil, api.WithContext(ctx)))
	if err != nil {
		return api.User{}, optional(err)
	}
	return *user, nil
}

// InTeam counts direct members only, as GitLab's own approval rules do. Everyone
// in a top-level group is an inherited member of each group below it.
func (p *project) InTeam(ctx context.Context, team string, who forge.Account) (bool, error) {
	member, err := result(p.api.GroupMembers.GetGroupMember(team, who.ID, api.WithContext(ctx)))
	return err == nil && isActive(member.State), optional(err)
}

func (p *project) Identities(ctx context.Context, who forge.Account) ([]forge.Identity, error) {
	user, err := p.profile(ctx, who)
	private := fmt.Sprintf("%d-%s@users.noreply.%s", who.ID, who.Login, p.root.Hostname())
	return []forge.Identity{{Name: user.Name, Email: user.PublicEmail}, {Email: private}}, err
}

// OAuth asks for no refresh, which replicas would have to take turns at. A
// session ends with its token, after two hours.
func (g *GitLab) OAuth() oauth2.Config {
	return oauth2.Config{
		ClientID: g.config.ClientID, ClientSecret: string(g.config.ClientSecret), Scopes: []string{"read_api"},
		Endpoint: oauth2.Endpoint{
			AuthURL: g.root.JoinPath("oauth", "authorize").String(), TokenURL: g.root.JoinPath("oauth", "token").String(),
			AuthStyle: oauth2.AuthStyleInParams,
		},
	}
}

// User implements [forge.SignIn].
func (g *GitLab) User(token string) forge.User {
	client, _ := g.connect(api.OAuthTokenSource{TokenSource: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token})}) // as it did in New
	return user{client}
}

type user struct{ api *api.Client }

func (u user) Account(ctx context.Context) (forge.Account, error) {
	self, err := result(u.api.Users.CurrentUser(api.WithContext(ctx)))
	if err != nil {
		return forge.Account{}, err
	}
	return forge.Account{ID: self.ID, Login: self.Username, Bot: self.Bot}, nil
}

// Access asks for a reporter's role, the least that can read a private project's code.
func (u user) Access(ctx context.Context, self forge.Account, installation forge.Installation) (forge.Access, error) {
	group := installation.ID - firstID
	member, err := result(u.api.GroupMembers.GetInheritedGroupMember(group, self.ID, api.WithContext(ctx)))
	if optional(err) != nil {
		return forge.Access{}, err
	}
	if err == nil && member.AccessLevel >= api.OwnerPermissions && isActive(member.State) {
		return forge.Access{Owner: true}, nil
	}
	projects, err := listProjects(ctx, u.api, group, new(api.ReporterPermissions))
	return forge.Access{Repos: convert(projects, func(p *api.Project) int64 { return firstID + p.ID })}, optional(err)
}
