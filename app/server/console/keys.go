package console

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/plumbgate/plumbgate/app/server/keys"
)

type keysPage struct {
	Keys                  []*keys.Key
	Now                   time.Time
	DefaultDays, MostDays int
}

func (c *console) keys(r *request) error {
	all, err := c.Keys.List(r.Context(), r.Tenant)
	if err != nil {
		return err
	}
	return r.show("keys", "Agents' keys", keysPage{all, c.Now(), keys.DefaultDays, keys.MostDays})
}

func (c *console) issue(r *request) (outcome, error) {
	wanted := keys.IssueRequest{Tenant: r.Tenant, Name: r.Field("name"), All: r.Field("scope") == "all", By: r.Viewer.Account.Login}
	wanted.Repos = strings.Fields(strings.ReplaceAll(r.Field("repos"), ",", " "))
	wanted.Days, _ = strconv.Atoi(cmp.Or(r.Field("days"), strconv.Itoa(keys.DefaultDays))) // what is no number is refused as 0
	secret, err := c.Keys.Issue(r.Context(), wanted)
	if err != nil {
		return outcome{}, r.refuseFor(err)
	}
	return outcome{r.Path("keys"), &notice{Tone: good, Title: "The key " + wanted.Name + " is issued.", Secret: secret}}, nil
}

// key is the one that the path's {id} names. A later key of the same name has another id.
func (r *request) key() (*keys.Key, error) {
	all, err := r.console.Keys.List(r.Context(), r.Tenant)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(all, func(key *keys.Key) bool { return strconv.FormatInt(key.ID, 10) == r.PathValue("id") })
	if at < 0 {
		return nil, errNotFound
	}
	return all[at], nil
}

func (c *console) confirmRevoke(r *request) error {
	key, err := r.key()
	if err != nil {
		return err
	}
	return r.show("revoke", "Revoke "+key.Name, key)
}

func (c *console) revoke(r *request) (outcome, error) {
	key, err := r.key()
	if err != nil {
		return outcome{}, err
	}
	if err := c.Keys.Revoke(r.Context(), key, r.Viewer.Account.Login); err != nil {
		return outcome{}, err
	}
	if key.RevokedAt != nil {
		return withNotice(r.Path("keys"), info, "That key was revoked already.", "A later key of the same name is not affected.")
	}
	return withNotice(r.Path("keys"), good, "The key "+key.Name+" is revoked.", "It has stopped working on every replica.")
}
