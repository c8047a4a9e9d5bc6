package githubsim

import (
	"slices"
	"strings"
)

func (c *request) account(param string) *Account {
	return c.sim.accounts[strings.ToLower(c.PathValue(param))]
}

func getSelf(c *request) reply { return ok(c.token.user.wireProfile()) }

func getUser(c *request) reply { return wireFound(c.account("username"), (*Account).wireProfile) }

// listUserInstallations includes an installation if the person can read any of it.
func listUserInstallations(c *request) reply {
	visible := filter(c.sim.installations, func(in *Installation) bool {
		return slices.ContainsFunc(in.repos(), c.userHasAccess)
	})
	return ok(object{"total_count": len(visible), "installations": page(c, visible, (*Installation).wire)})
}

func listUserRepos(c *request) reply {
	in := c.installation()
	if in == nil || !slices.ContainsFunc(in.repos(), c.userHasAccess) {
		return notFound()
	}
	repos := filter(in.repos(), c.userHasAccess)
	return ok(object{"total_count": len(repos), "repository_selection": in.selection(), "repositories": page(c, repos, c.wireRepo)})
}

// userHasAccess leaves out a public repository in which the person has no role.
func (c *request) userHasAccess(r *Repo) bool {
	return r.roles[c.token.user] >= Read || r.role(c.token.user) == Admin
}

// wireRepo adds what a signed-in person may do in the repository.
func (c *request) wireRepo(r *Repo) object {
	out := r.wire()
	if c.token.user != nil {
		out["permissions"] = r.role(c.token.user).wire()
	}
	return out
}

func getPermission(c *request) reply {
	return wireFound(c.account("username"), func(person *Account) object {
		role := c.repo.role(person)
		user := person.wire()
		user["role_name"], user["permissions"] = role.String(), role.wire()
		return object{"permission": role.legacy(), "role_name": role.String(), "user": user}
	})
}

func getOwnMembership(c *request) reply {
	org, person := c.visibleOrg(), c.token.user
	if org == nil {
		return notFound()
	}
	owner, member := org.members[person]
	if !member {
		return notFound()
	}
	role, orgURL := "member", c.sim.URL+apiPrefix+"/orgs/"+org.Login
	if owner {
		role = "admin"
	}
	return ok(object{
		"url": orgURL + "/memberships/" + person.Login, "state": "active", "role": role,
		"organization_url": orgURL, "organization": org.wireOrg(), "user": person.wire(),
	})
}

func getTeamMembership(c *request) reply {
	org := c.visibleOrg()
	if org == nil || !org.teams[strings.ToLower(c.PathValue("team_slug"))][c.account("username")] {
		return notFound()
	}
	return ok(object{"url": c.sim.URL + apiPrefix + c.URL.EscapedPath(), "role": "member", "state": "active"})
}

// visibleOrg returns the organisation in the path, or nil if the token is of
// another account's installation.
func (c *request) visibleOrg() *Account {
	org := c.account("org")
	if in := c.token.installation; in != nil && in.Account != org {
		return nil
	}
	return org
}
