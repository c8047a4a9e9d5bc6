package githubsim

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// An object is a JSON object on its way out. GitHub's have up to a hundred
// fields that the simulator never reads back, so they are checked against
// GitHub's OpenAPI description in tests rather than declared here.
type object = map[string]any

func wireAll[T any](items []T, wire func(T) object) []object {
	out := make([]object, len(items))
	for i, item := range items {
		out[i] = wire(item)
	}
	return out
}

func orNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

func stamp(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UTC().Format(time.RFC3339)
}

func nodeID(kind string, id int64) string { return fmt.Sprint(kind, "_", id) }

// withLinks adds a field "NAME_url" for each of the space-separated names.
func withLinks(out object, base, names string) object {
	for name := range strings.FieldsSeq(names) {
		out[name+"_url"] = base + "/" + name
	}
	return out
}

func (a *Account) wire() object {
	if a == nil {
		return nil
	}
	login := url.PathEscape(a.Login)
	self := a.sim.URL + apiPrefix + "/users/" + login
	return withLinks(object{
		"login": a.Login, "id": a.ID, "node_id": nodeID("U", a.ID), "type": a.Type, "site_admin": false,
		"gravatar_id": "", "url": self, "html_url": a.sim.URL + "/" + login,
	}, self, "avatar events followers following gists organizations received_events repos starred subscriptions")
}

func (a *Account) wireProfile() object {
	out := a.wire()
	for field := range strings.FieldsSeq("bio blog company email hireable location name") {
		out[field] = nil
	}
	for field := range strings.FieldsSeq("followers following public_gists public_repos") {
		out[field] = 0
	}
	out["created_at"], out["updated_at"] = stamp(founding()), stamp(founding())
	return out
}

// founding is when all accounts, the App and its installations were made.
func founding() time.Time { return time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC) }

func (a *Account) wireOrg() object {
	self := a.sim.URL + apiPrefix + "/orgs/" + a.Login
	return withLinks(object{"login": a.Login, "id": a.ID, "node_id": nodeID("O", a.ID), "url": self, "description": nil},
		self, "repos events hooks issues members public_members avatar")
}

func (r Role) wire() object {
	return object{"admin": r >= Admin, "maintain": r >= Maintain, "push": r >= Write, "triage": r >= Triage, "pull": r >= Read}
}

func (app App) wire() object {
	home := app.Owner.sim.URL + "/github-apps/" + app.Slug
	return object{
		"id": app.ID, "node_id": nodeID("A", app.ID), "slug": app.Slug, "name": app.Slug, "client_id": app.ClientID,
		"owner": app.Owner.wire(), "description": nil, "external_url": home, "html_url": home,
		"permissions": app.Permissions, "events": app.Events, "created_at": stamp(founding()), "updated_at": stamp(founding()),
	}
}

func (in *Installation) wire() object {
	s := in.sim
	out := object{
		"id": in.ID, "app_id": s.app.ID, "app_slug": s.app.Slug, "account": in.Account.wire(),
		"target_id": in.Account.ID, "target_type": in.Account.Type, "repository_selection": in.selection(),
		"access_tokens_url": fmt.Sprint(s.URL, apiPrefix, "/app/installations/", in.ID, "/access_tokens"),
		"repositories_url":  s.URL + apiPrefix + "/installation/repositories",
		"html_url":          fmt.Sprint(s.URL, "/settings/installations/", in.ID),
		"permissions":       in.permissions, "events": s.app.Events, "single_file_name": nil,
		"created_at": stamp(founding()), "updated_at": stamp(founding()), "suspended_by": nil, "suspended_at": nil,
	}
	if in.suspended {
		out["suspended_by"], out["suspended_at"] = in.Account.wire(), stamp(s.now())
	}
	return out
}

func (d *Delivery) wire() object {
	status := "OK"
	switch {
	case d.Status == 0:
		status = "timed out"
	case d.Status >= http.StatusMultipleChoices:
		status = fmt.Sprint("Invalid HTTP Response: ", d.Status)
	}
	return object{
		"id": d.ID, "guid": d.GUID, "delivered_at": stamp(d.Time), "redelivery": d.Redelivery, "duration": d.Duration.Seconds(),
		"status": status, "status_code": d.Status, "event": d.Name, "action": orNull(d.Action),
		"installation_id": orNull(d.installationID), "repository_id": orNull(d.repoID),
	}
}
