package claimcheck

import (
	"cmp"
	"embed"
	"errors"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/console"
	"github.com/plumbgate/plumbgate/app/server/keys"
	"github.com/plumbgate/plumbgate/engine/claims"
	"github.com/plumbgate/plumbgate/ledger/chain"
	"github.com/plumbgate/plumbgate/ledger/store"
)

//go:embed *.html
var viewFiles embed.FS

var views = console.Parse(viewFiles, "*.html")

// listed is how many of the latest claims or incidents a table shows.
const listed = 25

func (d *desk) route(c *console.Console) {
	c.Page("trust", "Agents' trust", console.Members, d.agentsPage)
	c.Handle("GET /trust/{tenant}/{agent}", console.Members, d.agentPage)
	c.Handle("GET /claims/{tenant}/{seq}", console.Members, claimPage)
	c.Handle("POST /trust/{tenant}/incidents", console.Admins, d.takeIncident)
	c.VerdictSection(d.verdictSection)
	for _, section := range reportSections(d.gate.Ledger) {
		c.ReportSection(section)
	}
}

func (d *desk) agentsPage(r *console.Request) error {
	var page struct {
		Ratings      []rating
		Incidents    []store.Entry[Incident]
		Capabilities []string
	}
	careers, err := d.careers(r.Context(), r.Tenant)
	if err != nil {
		return err
	}
	for id, c := range careers {
		for _, rated := range c.ratings(id, r.Sees, d.gate.Now()) {
			page.Ratings, page.Capabilities = append(page.Ratings, rated), append(page.Capabilities, rated.Capability)
		}
	}
	slices.SortFunc(page.Ratings, func(a, b rating) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Capability, b.Capability))
	})
	slices.Sort(page.Capabilities)
	page.Capabilities = slices.Compact(page.Capabilities)
	if page.Incidents, err = store.ListOf[Incident](r.Context(), d.gate.Ledger, latest(r)); err != nil {
		return err
	}
	return r.Show(views, "agents", "Agents' trust", page)
}

func latest(r *console.Request, labels ...chain.Label) store.Query {
	q := r.Query()
	q.Limit, q.Labels = listed, labels
	return q
}

func (d *desk) agentPage(r *console.Request) error {
	careers, err := d.careers(r.Context(), r.Tenant)
	if err != nil {
		return err
	}
	id, now := r.PathValue("agent"), d.gate.Now()
	page := struct {
		Agent, Name     string
		Barred          bool
		Ratings         []rating
		Flagged, Claims []store.Entry[Claim]
		Incidents       []store.Entry[Incident]
	}{Agent: id, Name: careers[id].name, Barred: !claims.MayWork(careers[id].history, id, now), Ratings: careers[id].ratings(id, r.Sees, now)}
	if len(page.Ratings) == 0 {
		return console.ErrNotFound
	}
	all, flagged := latest(r), latest(r, chain.Label{Name: labelOutcome, Value: string(claims.Flagged)})
	all.Actor, flagged.Actor = id, id
	var errs [3]error
	page.Claims, errs[0] = store.ListOf[Claim](r.Context(), d.gate.Ledger, all)
	page.Flagged, errs[1] = store.ListOf[Claim](r.Context(), d.gate.Ledger, flagged)
	page.Incidents, errs[2] = store.ListOf[Incident](r.Context(), d.gate.Ledger, latest(r, chain.Label{Name: labelAgent, Value: id}))
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	return r.Show(views, "agent", page.Name, page)
}

func claimPage(r *console.Request) error {
	event, err := r.Event()
	if err != nil {
		return err
	} else if !event.Is(Claim{}) {
		return console.ErrNotFound
	}
	body, err := chain.Decode[Claim](event)
	if err != nil {
		return err
	}
	return r.Show(views, "claim", "Claim "+r.PathValue("seq"), store.Entry[Claim]{Event: event, Body: body})
}

func (d *desk) verdictSection(r *console.Request, event *chain.Event, _ chain.Verdict) (template.HTML, error) {
	q := latest(r)
	q.Repos, q.PR, q.Commit = []int64{event.Subject.RepoID}, event.Subject.PR, event.Subject.Commit
	if q.PR == 0 {
		return "", nil
	}
	made, err := store.ListOf[Claim](r.Context(), d.gate.Ledger, q)
	if len(made) == 0 {
		return "", err
	}
	return r.Fragment(views, "verdict-claims", made)
}

func (d *desk) takeIncident(r *console.Request) error {
	pull, err := strconv.ParseInt(strings.TrimPrefix(r.Field("pull"), "#"), 10, 32)
	if err != nil {
		return console.Invalid("Give the pull request's number.")
	}
	receipt, err := IncidentReport{
		Tenant: r.Tenant, Repo: r.Field("repo"), Pull: int32(pull), Reference: r.Field("reference"),
		Capability: r.Field("capability"), Severity: claims.Severity(r.Field("severity")),
		Summary: d.gate.Scrubber.Text(r.Field("summary")), By: r.Viewer.Account.Login, At: d.gate.Now(),
	}.Record(r.Context(), &keys.Ring{DB: d.gate.DB, Ledger: d.gate.Ledger})
	if refusal, refused := errors.AsType[keys.Refusal](err); refused {
		return console.Invalid("The incident was not recorded: %s.", refusal)
	} else if err != nil {
		return err
	}
	return r.Redirect(r.Path("trust") + "#incident-" + strconv.FormatInt(receipt.Seq, 10))
}
