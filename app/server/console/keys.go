package console

import (
	"errors"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/keys"
)

// A keyForm is the page's form, and what came of it.
type keyForm struct {
	Name, Repos string
	All         bool
	// Secret is in the answer to the form alone, which no browser caches.
	Secret  string
	Refusal keys.Refusal
}

func (c *Console) showKeys(r *Request, f keyForm) error {
	all, err := c.Keys.List(r.Context(), r.Tenant)
	if err != nil {
		return err
	}
	return r.Show(views, "keys", "Agent keys", struct {
		Form   keyForm
		Keys   []*keys.Key
		Server string
	}{f, all, c.PublicURL})
}

func (c *Console) issue(r *Request) error {
	f := keyForm{Name: strings.TrimSpace(r.PostFormValue("name")), Repos: r.PostFormValue("repos"), All: r.PostFormValue("scope") == "all"}
	repos := strings.Fields(strings.ReplaceAll(f.Repos, ",", " "))
	secret, err := c.Keys.Issue(r.Context(), keys.Order{Tenant: r.Tenant, Name: f.Name, Repos: repos, All: f.All, By: r.Viewer.Account.Login})
	if err == nil {
		f = keyForm{Secret: secret}
	} else if !errors.As(err, &f.Refusal) {
		return err
	}
	return c.showKeys(r, f)
}

func (c *Console) revoke(r *Request) error {
	key, err := c.Keys.Named(r.Context(), r.Tenant, r.PostFormValue("name"))
	if err == nil {
		err = c.Keys.Revoke(r.Context(), key, r.Viewer.Account.Login)
	}
	if _, absent := errors.AsType[keys.Refusal](err); absent {
		return ErrNotFound
	} else if err != nil {
		return err
	}
	return r.Redirect(r.Path("keys"))
}
