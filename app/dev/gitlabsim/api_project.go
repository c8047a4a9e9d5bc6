package gitlabsim

import (
	"maps"
	"net/http"
	"slices"
	"time"
)

func (c *request) namedUser() *User {
	return find(c.sim.users, func(u *User) bool { return u.ID == c.number("user") })
}

func getUser(c *request) reply {
	if u := c.namedUser(); u != nil {
		return ok(u.wireFull())
	}
	return notFound
}

func getToken(c *request) reply {
	t := c.token
	return ok(object{"id": 1, "user_id": t.user.ID, "scopes": t.scopes, "active": true, "expires_at": t.expires.UTC().Format(time.DateOnly)})
}

func getNamespace(c *request) reply {
	namespace := c.group.wire()
	if namespace["plan"] = "default"; c.sim.options.Hosted {
		namespace["plan"] = []string{"free", "premium", "ultimate"}[c.sim.options.Tier]
	}
	return ok(namespace)
}

func getMember(c *request) reply {
	u := c.namedUser()
	if c.group != nil {
		return membership(u, c.group.role(u))
	}
	return membership(u, c.project.role(u))
}

func getDirectMember(c *request) reply {
	return membership(c.namedUser(), c.group.roles[c.namedUser()])
}

func membership(u *User, role Role) reply {
	if role == NoAccess {
		return notFound
	}
	member := u.wire()
	member["access_level"] = role
	return ok(member)
}

func listProjects(c *request) reply {
	user := c.token.user
	return page(c, filter(c.sim.projects, func(p *Project) bool {
		inside := p.group == c.group || p.isUnder(c.group) && c.text("include_subgroups") == "true"
		return inside && p.reach(user) > NoAccess && p.role(user) >= Role(c.number("min_access_level"))
	}), (*Project).wire)
}

func listEvents(c *request) reply {
	return page(c, filter(newestFirst(c.project.activity), func(a activity) bool {
		action := "commented"
		if a.push != nil {
			action = "pushed"
		}
		return c.wants("action", action) && a.time.UTC().Format(time.DateOnly) > c.text("after")
	}), activity.wire)
}

func listProtectedBranches(c *request) reply {
	protected := c.project.settings.Protected
	return page(c, slices.Sorted(maps.Keys(protected)), func(name string) object {
		return object{"name": name, "push_access_levels": []object{{"access_level": protected[name]}}, "allow_force_push": false}
	})
}

func getBranch(c *request) reply {
	name := c.PathValue("branch")
	tip := c.project.branches[name]
	if tip == nil {
		return notFound
	}
	pusher, protected := c.project.settings.Protected[name]
	return ok(object{"name": name, "commit": wireCommit(tip), "default": name == "main", "protected": protected, "developers_can_push": pusher == Developer})
}

func getMergeBase(c *request) reply {
	refs := c.URL.Query()["refs[]"]
	if len(refs) != 2 {
		return refusal(http.StatusBadRequest, "Provide at least 2 refs")
	}
	a, b := c.project.resolve(refs[0]), c.project.resolve(refs[1])
	if a == nil || b == nil {
		return refusal(http.StatusBadRequest, "Could not find ref")
	}
	return ok(wireCommit(a.MergeBase(b)))
}

func compare(c *request) reply {
	from, to := c.project.resolve(c.text("from")), c.project.resolve(c.text("to"))
	if from == nil || to == nil {
		return notFound
	}
	return ok(object{"commits": wireAll(to.Since(from), wireCommit), "diffs": wireAll(c.project.git.Diff(from, to), wireDiff)})
}

func headFile(c *request) reply {
	at := c.project.resolve(c.text("ref"))
	if at == nil || at.Tree[c.PathValue("path")].ID == "" {
		return notFound
	}
	return ok(nil)
}

func getCommit(c *request) reply {
	if found := c.project.resolve(c.PathValue("sha")); found != nil {
		return ok(wireCommit(found))
	}
	return notFound
}

// hooks are those of the group or the project that the path names.
func (c *request) hooks() *[]*Hook {
	if c.group != nil {
		return &c.group.hooks
	}
	return &c.project.hooks
}

func (c *request) named(hooks []*Hook) *Hook {
	return find(hooks, func(h *Hook) bool { return h.id == c.number("hook") })
}

func listHooks(c *request) reply { return page(c, *c.hooks(), c.sim.wireHook) }

func addHook(c *request) reply {
	h := &Hook{id: c.sim.nextID()}
	answer := c.setHook(h)
	if answer.status != http.StatusOK {
		return answer
	}
	*c.hooks() = append(*c.hooks(), h)
	return created(answer.body)
}

func editHook(c *request) reply {
	if h := c.named(*c.hooks()); h != nil {
		return c.setHook(h)
	}
	return notFound
}

func (c *request) setHook(h *Hook) reply {
	if c.text("url") == "" {
		return refusal(http.StatusBadRequest, "url is missing")
	}
	if signing := c.text("signing_token"); signing != "" && c.sim.options.SigningTokens {
		if _, valid := signingKey(signing); !valid {
			return refusal(http.StatusUnprocessableEntity, "signing_token is invalid")
		}
		h.SigningToken = signing
	}
	if token, given := c.body["token"].(string); given {
		h.Token = token
	}
	h.Name, h.URL, h.Kinds = c.text("name"), c.text("url"), nil
	for kind, flag := range hookFlags {
		if c.body[flag] == true {
			h.Kinds = append(h.Kinds, kind)
		}
	}
	return ok(c.sim.wireHook(h))
}

// testHook reaches a hook that is turned off, and its success turns that on again.
func testHook(c *request) reply {
	s, h, p := c.sim, c.named(*c.hooks()), c.project
	if p == nil {
		p = find(s.projects, func(p *Project) bool { return p.isUnder(c.group) })
	}
	if h == nil || p == nil {
		return notFound
	}
	sample := s.event(h, p.samplePush(c.token.user))
	s.mu.Unlock()
	defer s.mu.Lock()
	if status := s.deliver(sample); status/100 != 2 {
		return refusal(http.StatusUnprocessableEntity, "Hook execution failed")
	}
	return created(object{"message": "201 Created"})
}
