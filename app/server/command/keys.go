package command

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/plumbgate/plumbgate/app/server/keys"
)

type keysCommands struct {
	Create createKeyCommand `cmd:"" help:"Issue a key to an agent, and print it. It is shown only once."`
	List   listKeysCommand  `cmd:"" help:"List the keys, without their secrets."`
	Revoke revokeKeyCommand `cmd:"" help:"End a key at once, on every replica."`
}

// namedKey says which key a command is about.
type namedKey struct {
	ledgerFlags `embed:""`

	Tenant string `required:"" help:"The account's tenant: its login when the App was installed."`
	Name   string `arg:"" help:"The key's name, by which the ledger and the policy know the agent."`
}

func (l *openLedger) keyStore() *keys.Store {
	return &keys.Store{DB: l.db, Ledger: l.Ledger, Now: time.Now}
}

type createKeyCommand struct {
	namedKey `embed:""`

	Repo     []string `help:"A repository that the key is for. Repeat it for several."`
	AllRepos bool     `help:"Make the key for all of the tenant's repositories, now and later."`
	Days     int      `default:"90" help:"How many days it lasts, up to 730."`
}

func (c *createKeyCommand) Run(s *Session) error {
	return c.signing(s, func(l *openLedger) error {
		secret, err := l.keyStore().Issue(l.Context, keys.IssueRequest{Tenant: strings.ToLower(c.Tenant), Name: c.Name, Repos: c.Repo, All: c.AllRepos, Days: c.Days, By: operator()})
		if err == nil {
			fmt.Fprintln(l.Out, secret)
			fmt.Fprintf(l.Err, "Keep this key now: it is not stored, and cannot be shown again. It expires on %s.\n", time.Now().UTC().AddDate(0, 0, c.Days).Format(time.DateOnly))
		}
		return err
	})
}

type revokeKeyCommand struct {
	namedKey `embed:""`
}

func (c *revokeKeyCommand) Run(s *Session) error {
	return c.signing(s, func(l *openLedger) error {
		key, err := l.keyStore().Named(l.Context, strings.ToLower(c.Tenant), c.Name)
		if err != nil {
			return err
		}
		if err = l.keyStore().Revoke(l.Context, key, operator()); err == nil {
			fmt.Fprintf(l.Out, "%s is revoked.\n", c.Name)
		}
		return err
	})
}

type listKeysCommand struct {
	ledgerFlags `embed:""`

	Tenant string `help:"Only this tenant's keys."`
}

func (c *listKeysCommand) Run(s *Session) error {
	return c.reading(s, func(l *openLedger) error {
		all, err := l.keyStore().List(l.Context, strings.ToLower(c.Tenant))
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(l.Out, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "TENANT\tNAME\tISSUED\tLAST USED\tREVOKED\tEXPIRES\tREPOSITORIES")
		for _, key := range all {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n",
				key.Tenant, key.Name, moment(&key.IssuedAt), moment(key.UsedAt), moment(key.RevokedAt), moment(key.ExpiresAt), key.Scope())
			if state := key.State(time.Now()); state == keys.StateExpiring || state == keys.StateExpired {
				fmt.Fprintf(l.Err, "The key %s of %s is %s.\n", key.Name, key.Tenant, state)
			}
		}
		return table.Flush()
	})
}

func moment(t *time.Time) string {
	if t == nil {
		return "-"
	}
	return t.UTC().Format(time.RFC3339)
}
