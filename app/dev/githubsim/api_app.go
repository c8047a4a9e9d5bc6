package githubsim

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"time"
)

// redeliveryWindow is how long github.com keeps a delivery.
const redeliveryWindow = 3 * 24 * time.Hour

func getApp(c *request) reply {
	app := c.sim.app
	out := app.wire()
	if app.Enterprise != "" {
		// An enterprise has no login, and its ids are not those of accounts.
		out["owner"] = object{
			"id": 1, "node_id": nodeID("E", 1), "slug": app.Enterprise, "name": app.Enterprise, "created_at": nil, "updated_at": nil,
			"html_url": c.sim.URL + "/enterprises/" + app.Enterprise, "avatar_url": c.sim.URL + "/avatars/e/1",
		}
	}
	return ok(out)
}

func listInstallations(c *request) reply {
	return ok(page(c, c.sim.installations, (*Installation).wire))
}

func (c *request) installation() *Installation {
	return c.sim.installation(func(in *Installation) bool { return in.ID == c.id("installation_id") })
}

func wireFound[T any](item *T, wire func(*T) object) reply {
	if item == nil {
		return notFound()
	}
	return ok(wire(item))
}

func createToken(c *request) reply {
	var ask struct {
		Names       []string    `json:"repositories"`
		IDs         []int64     `json:"repository_ids"`
		Permissions Permissions `json:"permissions"`
	}
	if refused := c.decode(&ask); refused != nil {
		return *refused
	}
	in := c.installation()
	if in == nil {
		return notFound()
	}
	if in.suspended {
		return suspension()
	}
	t := &token{installation: in, permissions: in.permissions}
	if len(ask.Permissions) > 0 {
		t.permissions = Permissions{"metadata": "read"}
		maps.Copy(t.permissions, ask.Permissions)
	}
	for name, level := range ask.Permissions {
		if !in.permissions.allow(name, level) {
			return refusal(http.StatusUnprocessableEntity, "The permissions requested are not granted to this installation.")
		}
	}
	if asked := len(ask.Names) + len(ask.IDs); asked > 0 {
		t.only = filter(in.repos(), func(r *Repo) bool { return slices.Contains(ask.Names, r.name) || slices.Contains(ask.IDs, r.ID) })
		if len(t.only) < asked {
			return refusal(http.StatusUnprocessableEntity, "There is at least one repository that does not exist or is not accessible to the parent installation.")
		}
	}
	secret := c.sim.issueInstallationToken(t)
	return created(object{"token": secret, "expires_at": stamp(t.expires), "permissions": t.permissions, "repository_selection": in.selection()})
}

func listInstallationRepos(c *request) reply {
	in := c.token.installation
	repos := filter(in.repos(), c.token.sees)
	return ok(object{"total_count": len(repos), "repository_selection": in.selection(), "repositories": page(c, repos, (*Repo).wire)})
}

func listDeliveries(c *request) reply {
	// The filters go by status code, so a timeout matches neither.
	wanted := map[string][2]int{"success": {200, 399}, "failure": {400, 599}}
	codes := cmp.Or(wanted[c.query("status")], [2]int{0, 999})
	listed := filter(c.sim.hooks.deliveries, func(d *Delivery) bool {
		return c.sim.now().Sub(d.Time) <= redeliveryWindow && codes[0] <= d.Status && d.Status <= codes[1]
	})
	return ok(pageByCursor(c, "cursor", listed, (*Delivery).wire))
}

func redeliver(c *request) reply {
	d := first(c.sim.hooks.deliveries, func(d *Delivery) bool { return d.ID == c.id("delivery_id") })
	if d == nil || c.sim.now().Sub(d.Time) > redeliveryWindow {
		return invalid("No such delivery in the last three days.")
	}
	c.sim.background.Go(func() { c.sim.deliver(d.Event, true) })
	return reply{http.StatusAccepted, object{}}
}
